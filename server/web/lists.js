// The job list and the devices.
import { EVERY_OWNER, cancel, hasEnded, json, messageOf, ownerLabel } from "./api.js";
import { button, duration, element, moment, part, setText, size, updateRows } from "./dom.js";
import { listLabel, listedLabel, offerLabelActions } from "./labels.js";

/** @typedef {import("./api.js").Job} Job @typedef {import("./api.js").Device} Device */

const PAGE = 10;
const MOST_STREAMS_DRAWN = 128;

/** The cursor of each page on the way to this one, and of the next. */
let cursors = [""];
let nextCursor = "";
/** Whose jobs are listed, as the option `owner` takes it; empty for the user's own. */
let listedOwner = "";
let [asked, shownJob] = [0, ""];
/** @type {(id: string) => void} */
let onOpen;

/** @param {Job} job */
function makeRow({ id, owner, label, problem, created_at }) {
  const about = `${problem} job of ${moment(created_at)}`;
  const open = button(problem, () => onOpen(id), { class: "link", "aria-label": `Show ${about}` });
  const filter = () => listLabel(label ?? "");
  const tag = label && button(label, filter, { class: "link label", "aria-label": `List the jobs labelled ${label}` });
  const stop = async () => {
    try {
      await cancel(id);
      open.focus();
      await refreshLists();
    } catch (fault) {
      setText(part("jobs-error"), messageOf(fault));
    }
  };
  return element("tr", {},
    element("td", {}, open, tag ?? ""),
    element("td", { class: "owner" }, ownerLabel(owner)),
    element("td", {}, element("span"), element("p", { class: "note waiting" })),
    element("td", { class: "wide" }),
    element("td", { class: "wide" }),
    element("td", {}, moment(created_at)),
    element("td", {}, button("Cancel", stop, { "aria-label": `Cancel ${about}` })));
}

/** @param {Element} row @param {Job} job */
function updateRow(row, job) {
  const [, , status, device, time, , action] = row.children;
  setText(status.children[0], job.status === "running" ? `running ${Math.floor(job.progress * 100)}%` : job.status);
  status.children[0].className = `status ${job.status}`;
  setText(status.children[1], job.waiting_for ? `waiting for ${job.waiting_for}` : "");
  setText(device, job.device ?? "");
  setText(time, job.timing ? duration(job.timing.run_s) : "");
  action.children[0].toggleAttribute("hidden", hasEnded(job));
  row.classList.toggle("current", job.id === shownJob);
}

/** @param {Job[]} jobs */
function showJobs(jobs) {
  updateRows(part("job-rows"), jobs, ({ id }) => id, makeRow, updateRow);
  part("jobs").hidden = jobs.length === 0;
  part("jobs-empty").hidden = jobs.length > 0;
  setText(part("jobs-empty"), listedLabel() ? "No jobs have this label." : "No jobs yet.");
  part("newer-jobs").hidden = cursors.length === 1;
  part("older-jobs").hidden = !nextCursor;
}

/** @param {Device} device */
function deviceItem({ id, name, streams, busy, memory_total, memory_used }) {
  const lamps = Array.from({ length: Math.min(streams, MOST_STREAMS_DRAWN) }, (_, i) =>
    element("i", { class: i < busy ? "busy" : "" }),
  );
  const load = `${busy} running on ${streams} ${id === "cpu" ? "thread" : "stream"}${streams === 1 ? "" : "s"}`;
  return element("li", {},
    element("strong", {}, id), ` ${name}`,
    element("div", { class: "streams", "aria-hidden": "true" }, ...lamps),
    element("p", { class: "note" }, `${load} · ${size(memory_used)} of ${size(memory_total)} in use`));
}

/** @returns {Promise<Device[]>} */
export async function refreshLists() {
  const turn = ++asked;
  const cursor = cursors[cursors.length - 1];
  const query = new URLSearchParams({ limit: String(PAGE), owner: listedOwner, label: listedLabel(), cursor });
  const [page, { devices }] = await Promise.all([
    json(`v1/jobs?${query}`),
    json("v1/devices"),
  ]);
  if (turn === asked) {
    nextCursor = page.next ?? "";
    showJobs(page.jobs);
    part("devices").replaceChildren(...devices.map(deviceItem));
    setText(part("jobs-error"), "");
  }
  return devices;
}

export const tryRefreshing = () => refreshLists().catch((fault) => setText(part("jobs-error"), messageOf(fault)));

/**
 * @param {string} id
 * @param {boolean} isNew and so on the first page
 */
export function markJob(id, isNew) {
  shownJob = id;
  if (isNew) cursors = [""];
}

/** Goes back to the first page, for a label that has changed. */
export function relist() {
  [cursors, nextCursor] = [[""], ""];
  offerLabelActions(listedOwner === "");
  tryRefreshing();
}

/**
 * Empties the list, which the next refresh fills with this owner's jobs.
 * @param {string} owner as the option takes it; empty for the user's own
 */
export function listOwner(owner) {
  [listedOwner, cursors, nextCursor] = [owner, [""], ""];
  asked++;
  offerLabelActions(owner === "");
  showJobs([]);
  part("jobs-empty").hidden = true;
  part("jobs").classList.toggle("of-all", owner === EVERY_OWNER);
  setText(part("jobs-title"), owner === EVERY_OWNER ? "All jobs" : owner ? `Jobs of ${ownerLabel(owner)}` : "Jobs");
}

/** @param {(id: string) => void} open */
export function attachLists(open) {
  onOpen = open;
  part("older-jobs").addEventListener("click", () => {
    if (nextCursor && !cursors.includes(nextCursor)) cursors.push(nextCursor);
    tryRefreshing();
  });
  part("newer-jobs").addEventListener("click", () => {
    if (cursors.length > 1) cursors.pop();
    tryRefreshing();
  });
}
