// For an administrator: who is using what, whose jobs the list shows, and cancelling all of one owner's.
import { EVERY_OWNER, NO_OWNER, Refusal, cancel, hasToken, json, messageOf, ownerLabel } from "./api.js";
import { ask, dropQuestion } from "./confirm.js";
import { button, duration, element, part, setText, size, updateRows } from "./dom.js";
import { listOwner, tryRefreshing } from "./lists.js";

/** @typedef {import("./api.js").Job} Job @typedef {import("./api.js").Usage} Usage */

/** The server reads every job to add them up, so it is asked less often than for the lists. */
const REFRESH_MS = 10e3;
const CANCELS_AT_ONCE = 4;

/** As the option `owner` takes it; empty for the user's own jobs. */
let chosen = "";
let [isAdmin, refreshDue] = [false, 0];

function markChosen() {
  for (const row of part("owner-rows").children) {
    row.classList.toggle("current", row.getAttribute("data-id") === chosen);
  }
}

/** @param {string} owner */
function choose(owner) {
  chosen = owner;
  listOwner(owner);
  markChosen();
  dropQuestion(part("confirm-cancel"));
  part("cancel-all").hidden = owner === "" || owner === EVERY_OWNER;
  part("own-jobs").hidden = owner === "";
  part("all-jobs").hidden = !isAdmin || owner === EVERY_OWNER;
  setText(part("cancelled-count"), "");
}

/** @param {string} owner */
function show(owner) {
  choose(owner);
  part("jobs-title").focus();
  tryRefreshing();
}

/** @param {string} owner */
function makeRow(owner) {
  const label = ownerLabel(owner);
  const open = button(label, () => show(owner), { class: "link", "aria-label": `Show the jobs of ${label}` });
  const figures = ["", "", "wide", "", ""].map((kind) => element("td", { class: kind }));
  return element("tr", {}, element("td", {}, open), ...figures);
}

/** @param {Element} row @param {Usage} usage */
function updateRow(row, { running, queued, jobs, run_s, stored_bytes }) {
  const figures = [running, queued, jobs, duration(run_s), size(stored_bytes)];
  figures.forEach((figure, column) => setText(row.children[column + 1], String(figure)));
}

/** @param {Usage[]} usages */
function showUsage(usages) {
  const ownerOf = (/** @type {Usage} */ usage) => usage.owner ?? NO_OWNER;
  updateRows(part("owner-rows"), usages, ownerOf, (usage) => makeRow(ownerOf(usage)), updateRow);
  markChosen();
}

/** Does nothing until a refresh is due, unless `now`. */
export async function refreshUsage(now = false) {
  if (!isAdmin || (!now && Date.now() < refreshDue)) return;
  refreshDue = Infinity;
  try {
    showUsage((await json("v1/usage")).owners);
    setText(part("owners-error"), "");
  } catch (fault) {
    setText(part("owners-error"), messageOf(fault));
  }
  refreshDue = Date.now() + REFRESH_MS;
}

/** @param {string} owner @param {string} status @returns {Promise<string[]>} */
async function idsOf(owner, status) {
  const ids = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await json(`v1/jobs?${new URLSearchParams({ owner, status, cursor, limit: "1000" })}`);
    ids.push(...page.jobs.map((/** @type {Job} */ job) => job.id));
    cursor = page.next;
  }
  return ids;
}

/**
 * Queued jobs go first, so that none starts in the place of a running one. They are listed again at the end, for a job
 * that went back to the queue meanwhile.
 * @param {string} owner
 */
async function cancelAll(owner) {
  let count = 0;
  /** @param {string[]} ids */
  const drain = async (ids) => {
    for (let id; (id = ids.pop()); ) {
      const job = await cancel(id).catch((fault) => {
        if (!(fault instanceof Refusal && fault.code === "not_found")) throw fault;
      });
      if (job?.status === "cancelled") count++;
      setText(part("cancelled-count"), `Cancelling the jobs of ${ownerLabel(owner)}: ${count} so far.`);
    }
  };
  try {
    for (const status of ["queued", "running", "queued"]) {
      const ids = await idsOf(owner, status);
      await Promise.all(Array.from({ length: CANCELS_AT_ONCE }, () => drain(ids)));
    }
    setText(part("cancelled-count"), `Cancelled ${count} job${count === 1 ? "" : "s"} of ${ownerLabel(owner)}.`);
  } catch (fault) {
    setText(part("cancelled-count"), `Stopped after cancelling ${count}: ${messageOf(fault)}`);
  }
  await Promise.all([tryRefreshing(), refreshUsage(true)]);
}

/** Call it whenever the token may have changed. Only an administrator may list everyone's jobs, so that is the test. */
export async function startOwners() {
  isAdmin = hasToken() && (await json(`v1/jobs?owner=${EVERY_OWNER}&limit=1`).then(() => true, () => false));
  part("owners").hidden = !isAdmin;
  part("owner-rows").replaceChildren();
  choose("");
  refreshUsage(true);
}

export function attachOwners() {
  part("own-jobs").addEventListener("click", () => show(""));
  part("all-jobs").addEventListener("click", () => show(EVERY_OWNER));
  part("cancel-all").addEventListener("click", () => {
    const question = `Cancel every queued and running job of ${ownerLabel(chosen)}?`;
    const wording = { question, yes: "Cancel them", no: "Keep them", then: part("cancel-all") };
    ask(part("confirm-cancel"), wording, () => cancelAll(chosen));
  });
}

/** For a job that the user has just submitted, which another owner's list would not show. */
export function showOwnJobs() {
  if (chosen !== "" && chosen !== EVERY_OWNER) choose("");
}
