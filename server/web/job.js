// The job on show: followed while it runs, and then handed to result.js. It can be cancelled, changed or deleted.
import { call, cancel, fieldsOf, hasEnded, jobPath, json, problemNamed, sleep } from "./api.js";
import { ask, dropQuestion } from "./confirm.js";
import { duration, moment, part, setText } from "./dom.js";
import { showFault } from "./download.js";
import { figures, resultView } from "./result.js";

/** @typedef {import("./api.js").Job} Job */

const POLL_MS = 250;
const MOST_INLINE = 2000;

let following = new AbortController();
/** @type {Job | null} */
let shown = null;

/** @type {{ended: () => unknown, deleted: () => unknown, change: (job: Job) => unknown}} */
let listeners;

export const jobOnShow = () => shown;

/**
 * @param {string} id empty for no job
 */
function reset(id) {
  shown = null;
  following.abort();
  following = new AbortController();
  part("job-empty").hidden = id !== "";
  part("progress").hidden = part("job-actions").hidden = true;
  dropQuestion(part("confirm-job"));
  part("job-status").className = "";
  for (const name of ["job-status", "job-note", "job-about", "job-error", "job-body"]) setText(part(name), "");
  setText(part("job-title"), "Result");
}

/** @param {Job} job */
function showState(job) {
  shown = job;
  const running = job.status === "running";
  const time = job.status !== "queued" && job.timing && `${duration(job.timing.run_s)} on ${job.device}`;
  const waiting = job.waiting_for && `waiting for ${job.waiting_for}`;
  const owner = job.owner && `owner ${job.owner}`;
  const label = job.label && `label ${job.label}`;
  const kept = job.expires_at && `kept until ${moment(job.expires_at)}`;
  const facts = [running && `${Math.floor(job.progress * 100)}%`, time, waiting, `job ${job.id}`, kept, owner, label];
  setText(part("job-title"), job.problem);
  setText(part("job-status"), job.status);
  part("job-status").className = `status ${job.status}`;
  setText(part("job-about"), facts.filter(Boolean).join(" · "));
  setText(part("job-error"), job.error?.detail ?? "");
  if (hasEnded(job) && document.activeElement === part("cancel")) part("job").focus();
  part("progress").hidden = part("cancel").hidden = hasEnded(job);
  part("job-actions").hidden = false;
  part("progress").setAttribute("value", String(job.progress));
  part("job-body").replaceChildren(running ? figures(Object.entries(job.live ?? {}), {}, 4) : "");
}

/**
 * @param {string} id empty to show none
 * @param {string} draw the output to draw first; empty for the usual one
 * @param {(job: Job) => unknown} onFound
 */
export async function showJob(id, draw = "", onFound = () => {}) {
  reset(id);
  const { signal } = following;
  try {
    for (let waitMs = 0; id; waitMs = POLL_MS) {
      const pace = sleep(waitMs); // a server that is stopping answers at once
      /** @type {Job} */
      const job = await json(`${jobPath(id)}?wait=${waitMs / 1000}&inline=${MOST_INLINE}`, { signal });
      const schema = job.status === "succeeded" ? fieldsOf((await problemNamed(job.problem)).output) : null;
      if (signal.aborted) return;
      showState(job);
      if (waitMs === 0) onFound(job);
      if (schema) part("job-body").replaceChildren(...resultView(job, schema, draw, signal));
      if (hasEnded(job)) return listeners.ended();
      await pace;
    }
  } catch (fault) {
    if (signal.aborted) return;
    part("progress").hidden = part("job-actions").hidden = true;
    showFault(fault);
  }
}

/** @param {Job} job */
async function remove(job) {
  await call(jobPath(job.id), { method: "DELETE" });
  if (shown?.id !== job.id) return;
  listeners.deleted();
  setText(part("job-note"), `Deleted the ${job.problem} job.`);
}

/** @param {Job} job */
function confirmRemoval(job) {
  const question = "Delete this job, with its input and its result?";
  const wording = { question, yes: "Delete it", no: "Keep it", then: part("job") };
  ask(part("confirm-job"), wording, () => remove(job).catch(showFault));
}

/** @param {typeof listeners} given */
export function attachJob(given) {
  listeners = given;
  part("cancel").addEventListener("click", () => shown && cancel(shown.id).catch(showFault));
  part("delete-job").addEventListener("click", () => shown && confirmRemoval(shown));
  part("change-job").addEventListener("click", () => shown && listeners.change(shown));
}
