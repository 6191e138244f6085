// Starts the page, asks for a token if the server wants one, and shows what the address names: the gallery if it has
// no fragment, and otherwise the workspace, with a `problem`, an `example`, a `job` and the output to `draw`.
import { Refusal, events, hasToken, json, messageOf, setToken, sleep } from "./api.js";
import { attachData, refreshData, startData } from "./data.js";
import { part, setText } from "./dom.js";
import { examples } from "./examples.js";
import { attachForm, choose, focusFirstField, hasUnsentEdits, offer, runForm, showInput } from "./form.js";
import { attachGallery } from "./gallery.js";
import { attachJob, jobOnShow, showJob } from "./job.js";
import { attachLabels, forgetLabel } from "./labels.js";
import { attachLists, markJob, refreshLists, relist, tryRefreshing } from "./lists.js";
import { attachOwners, refreshUsage, showOwnJobs, startOwners } from "./owners.js";

/** @typedef {import("./api.js").Job} Job @typedef {import("./examples.js").Example} Example */

const REFRESH_MS = 1500;
const VIEWS = ["gallery", "sign-in", "workspace"];

const tokenInput = /** @type {HTMLInputElement} */ (part("token"));
const place = () => new URLSearchParams(location.hash.slice(1));
const isInGallery = () => location.hash.length <= 1;

let isConnected = false;
let visits = 0;
/** @type {Example | undefined} the card that was clicked last */
let clicked;
let runsClicked = false;

/** @param {string} view one of VIEWS */
function showView(view) {
  for (const each of VIEWS) part(each).hidden = each !== view;
  part("to-gallery").ariaCurrent = view === "gallery" ? "page" : null;
  part("to-workspace").ariaCurrent = view === "gallery" ? null : "page";
  part("forget-token").hidden = !hasToken() || view === "sign-in";
}

/** @param {Record<string, string>} changes an empty value removes its name */
function remember(changes, isNewEntry = false) {
  if (isInGallery()) return;
  const kept = Object.entries({ ...Object.fromEntries(place()), ...changes }).filter(([, value]) => value);
  const address = `#${new URLSearchParams(kept)}`;
  history[isNewEntry ? "pushState" : "replaceState"](null, "", address);
  part("to-workspace").setAttribute("href", address);
  document.title = `${place().get("problem") ?? "Jobs"} · warpmill`;
}

function revealJob() {
  part("job").focus({ preventScroll: true });
  const { top } = part("job").getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) part("job").scrollIntoView();
}

/** @param {Job} job */
async function showInputOf(job) {
  remember({ problem: job.problem });
  await showInput(job);
}

/** @param {Job} job */
const showInputUnlessEdited = (job) => hasUnsentEdits(job.problem) || showInputOf(job);

/** @param {string} id one that the form has just sent, or one from the list */
function openJob(id, isNew = false) {
  const draw = (isNew && place().get("draw")) || "";
  remember({ job: id, example: "", draw }, place().has("job") && place().get("job") !== id);
  if (isNew) showOwnJobs();
  markJob(id, isNew);
  showJob(id, draw, isNew ? undefined : showInputUnlessEdited);
  tryRefreshing();
  revealJob();
}

function forgetJob() {
  remember({ problem: place().get("problem") ?? jobOnShow()?.problem ?? "", job: "" });
  showJob("");
  markJob("", true);
  tryRefreshing();
}

/** @param {string} label of the jobs that were deleted */
function forgetJobs(label) {
  if (jobOnShow()?.label === label) return forgetJob();
  markJob(place().get("job") ?? "", true);
  tryRefreshing();
}

async function connect() {
  /** @type {{problems: {name: string}[]}} */
  const { problems } = await json("v1/problems");
  forgetLabel();
  startData();
  await startOwners();
  const devices = await refreshLists();
  offer(problems.map(({ name }) => name), devices.map((device) => device.id));
  isConnected = true;
}

/** @param {boolean} movesFocus */
function visitGallery(movesFocus) {
  runsClicked = false;
  document.title = "warpmill";
  showJob("");
  showView("gallery");
  if (movesFocus) part(clicked ? `example-${clicked.name}` : "gallery-title").focus();
}

/** @param {boolean} movesFocus */
async function visitWorkspace(movesFocus) {
  const [visit, wanted] = [visits, place()];
  const example = examples.find(({ name }) => name === wanted.get("example"));
  const id = wanted.get("job") ?? "";
  markJob(id, true);
  if (!isConnected) await connect();
  const keepsEdits = example && !runsClicked && hasUnsentEdits(example.problem);
  const problem = await choose(example?.problem ?? wanted.get("problem"), keepsEdits ? undefined : example);
  if (visit !== visits) return;
  const arrives = part("workspace").hidden;
  const namesOnlyAJob = id !== "" && !wanted.has("problem");
  if (!namesOnlyAJob) remember({ problem, ...(example && { draw: example.draw ?? "" }) });
  showView("workspace");
  if (arrives && movesFocus) {
    scrollTo(0, 0);
    part("problem").focus();
  }
  // An address with a job and another problem is that of a chain's next step.
  const isItsForm = (/** @type {Job} */ job) => namesOnlyAJob || job.problem === problem;
  showJob(id, place().get("draw") ?? "", (job) => isItsForm(job) && showInputUnlessEdited(job));
  if (id && arrives) revealJob();
  if (runsClicked && example === clicked) runForm();
  runsClicked = false;
}

/** @param {boolean} movesFocus */
async function visit(movesFocus) {
  visits++;
  if (isInGallery()) return visitGallery(movesFocus);
  await visitWorkspace(movesFocus).catch((fault) => {
    if (!(fault instanceof Refusal && fault.code === "unauthorized")) setText(part("link-state"), messageOf(fault));
  });
}

function askForToken() {
  isConnected = false;
  if (isInGallery()) return;
  showView("sign-in");
  setText(part("token-error"), hasToken() ? "That is not one of this server's tokens." : "");
  tokenInput.select();
  tokenInput.focus();
}

events.addEventListener("denied", askForToken);
events.addEventListener("link", (event) => setText(part("link-state"), /** @type {CustomEvent} */ (event).detail));
part("sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  const secret = tokenInput.value.trim();
  if (!/^[ -~]+$/.test(secret)) return setText(part("token-error"), "A token has only plain ASCII characters.");
  setToken(secret);
  visit(true);
});
part("forget-token").addEventListener("click", () => {
  setToken("");
  location.reload();
});
addEventListener("hashchange", () => visit(true));
attachGallery((example) => ([clicked, runsClicked] = [example, true]));
attachForm({
  chosen: (problem, draw = "") => remember({ problem, example: "", draw }),
  sent: (id) => openJob(id, true),
});
attachJob({ ended: tryRefreshing, deleted: forgetJob, change: (job) => showInputOf(job).then(focusFirstField) });
attachLists(openJob);
attachLabels({ filtered: relist, cancelled: tryRefreshing, deleted: forgetJobs });
attachOwners();
attachData();

visit(false).then(async () => {
  for (;;) {
    await sleep(REFRESH_MS);
    if (document.hidden || part("workspace").hidden) continue;
    refreshUsage();
    refreshData();
    await tryRefreshing();
  }
});
