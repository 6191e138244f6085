// The job on show: followed while it runs, and then handed to result.js.
import { cancel, fieldsOf, hasEnded, jobPath, json, messageOf, problemNamed, sleep } from "./api.js";
import { duration, moment, part, setText } from "./dom.js";
import { figures, resultView } from "./result.js";

/** @typedef {import("./api.js").Job} Job */

const POLL_MS = 250;
const MOST_INLINE = 2000;

let following = new AbortController();
/** @type {Job | null} */
let shown = null;

export const jobOnShow = () => shown;

/**
 * @param {string} id empty for no job
 */
function reset(id) {
  shown = null;
  following.abort();
  following = new AbortController();
  part("job-empty").hidden = id !== "";
  part("progress").hidden = part("cancel").hidden = true;
  part("job-status").className = "";
  for (const name of ["job-status", "job-about", "job-error", "job-body"]) setText(part(name), "");
  setText(part("job-title"), "Result");
  part("cancel").onclick = () => cancel(id).catch((fault) => setText(part("job-error"), messageOf(fault)));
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
  part("progress").setAttribute("value", String(job.progress));
  part("job-body").replaceChildren(running ? figures(Object.entries(job.live ?? {}), {}, 4) : "");
}

/**
 * @param {string} id empty to show none
 * @param {() => void} onEnd
 */
export async function showJob(id, onEnd) {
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
      if (schema) part("job-body").replaceChildren(...resultView(job, schema, signal));
      if (hasEnded(job)) return onEnd();
      await pace;
    }
  } catch (fault) {
    if (signal.aborted) return;
    part("progress").hidden = part("cancel").hidden = true;
    setText(part("job-error"), messageOf(fault));
  }
}
