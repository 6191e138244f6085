// Listing the jobs of one label, and cancelling or deleting them together.
import { json, messageOf } from "./api.js";
import { ask, dropQuestion } from "./confirm.js";
import { part, setText } from "./dom.js";

const filter = /** @type {HTMLInputElement} */ (part("label-filter"));

/** @type {() => void} */
let onFilter;

/** Empty for any label. */
export const listedLabel = () => filter.value;

/**
 * The server acts only on the caller's jobs, so the buttons are hidden while an administrator lists those of others.
 * @param {boolean} areOwn
 */
export function offerLabelActions(areOwn) {
  part("cancel-label").hidden = part("delete-label").hidden = !areOwn || !listedLabel();
  part("any-label").hidden = !listedLabel();
  dropQuestion(part("confirm-label"));
  setText(part("label-note"), "");
}

/** Call it whenever the token may have changed. */
export function forgetLabel() {
  filter.value = "";
}

/** @param {string} label */
export function listLabel(label) {
  filter.value = label;
  onFilter();
}

/**
 * @param {{verb: string, done: string, which: string, method: string, path: string}} action
 * @param {(label: string) => void} onDone
 */
function confirm({ verb, done, which, method, path }, onDone) {
  const label = listedLabel();
  const act = async () => {
    setText(part("label-note"), "Waiting for the jobs to stop…");
    try {
      const { count } = await json(`${path}?${new URLSearchParams({ label })}`, { method });
      setText(part("label-note"), `${done} ${count} job${count === 1 ? "" : "s"} labelled “${label}”.`);
      onDone(label);
    } catch (fault) {
      setText(part("label-note"), `Not all were ${done.toLowerCase()}: ${messageOf(fault)}`);
    }
  };
  const question = `${verb} all your ${which} labelled “${label}”?`;
  ask(part("confirm-label"), { question, yes: `${verb} them`, no: "Keep them", then: filter }, act);
}

/** @param {{filtered: () => void, cancelled: () => void, deleted: (label: string) => void}} on */
export function attachLabels(on) {
  onFilter = on.filtered;
  filter.addEventListener("input", onFilter);
  part("any-label").addEventListener("click", () => {
    listLabel("");
    filter.focus();
  });
  const cancelling = { verb: "Cancel", done: "Cancelled", which: "queued and running jobs" };
  const deleting = { verb: "Delete", done: "Deleted", which: "jobs and results" };
  part("cancel-label").addEventListener("click", () =>
    confirm({ ...cancelling, method: "POST", path: "v1/jobs/cancel" }, on.cancelled),
  );
  part("delete-label").addEventListener("click", () =>
    confirm({ ...deleting, method: "DELETE", path: "v1/jobs" }, on.deleted),
  );
}
