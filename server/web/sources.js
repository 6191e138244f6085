// What the server has that may be a field's value: the outputs of the job on show, and stored data.
import { hasEnded, jobPath } from "./api.js";
import { listData } from "./data.js";
import { size } from "./dom.js";
import { jobOnShow } from "./job.js";
import { nameOf } from "./stored_names.js";

/** @typedef {{href: string, name: string, note: string}} Source */

/**
 * Which outputs a job has depends on its input, so until it ends only the main one is certain.
 * @param {import("./api.js").Job} job @returns {Source[]}
 */
function outputsOf(job) {
  const [results, of] = [`/${jobPath(job.id)}/result`, `of ${job.problem} job ${job.id}`];
  if (!hasEnded(job)) return [{ href: results, name: `main output ${of}`, note: "once it ends" }];
  const notes = [
    ...Object.entries(job.arrays ?? {}).map(([name, { shape }]) => [name, shape.join(" × ")]),
    ...Object.entries(job.tables ?? {}).map(([name, { rows }]) => [name, `table of ${rows} rows`]),
  ];
  return notes.map(([name, note]) => ({ href: `${results}/${name}`, name: `${name} ${of}`, note }));
}

/** @returns {Promise<Source[]>} */
export async function listSources() {
  const stored = (await listData()).map(({ id, href, bytes }) => ({ href, name: nameOf(id), note: size(bytes) }));
  const job = jobOnShow();
  return [...(job ? outputsOf(job) : []), ...stored.sort((a, b) => a.name.localeCompare(b.name))];
}
