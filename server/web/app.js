// Starts the page, asks for a token if the server wants one, and keeps the problem and the job in the address.
import { Refusal, events, hasToken, json, messageOf, setToken, sleep } from "./api.js";
import { attachData, refreshData, startData } from "./data.js";
import { part, setText } from "./dom.js";
import { attachForm, offer } from "./form.js";
import { jobOnShow, showJob } from "./job.js";
import { attachLabels, forgetLabel } from "./labels.js";
import { attachLists, markJob, refreshLists, relist, tryRefreshing } from "./lists.js";
import { attachOwners, refreshUsage, showOwnJobs, startOwners } from "./owners.js";

const REFRESH_MS = 1500;

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const tokenInput = /** @type {HTMLInputElement} */ (part("token"));
const place = () => new URLSearchParams(location.hash.slice(1));

/** @param {string} name @param {string} value */
function remember(name, value) {
  const changed = place();
  changed.set(name, value);
  history.replaceState(null, "", `#${changed}`);
}

/** @param {string} id */
function openJob(id, isNew = false) {
  remember("job", id);
  if (isNew) showOwnJobs();
  markJob(id, isNew);
  showJob(id, tryRefreshing);
  tryRefreshing();
  part("job").focus({ preventScroll: true });
  const { top } = part("job").getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) part("job").scrollIntoView();
}

/** @param {string} label of the jobs that were deleted */
function forgetJobs(label) {
  if (jobOnShow()?.label === label) {
    remember("job", "");
    showJob("", tryRefreshing);
  }
  markJob(place().get("job") ?? "", true);
  tryRefreshing();
}

async function start() {
  const id = place().get("job") ?? "";
  markJob(id, true);
  try {
    /** @type {{problems: {name: string}[]}} */
    const { problems } = await json("v1/problems");
    forgetLabel();
    startData();
    await startOwners();
    const devices = await refreshLists();
    await offer(problems.map(({ name }) => name), devices.map((device) => device.id), place().get("problem"));
  } catch (fault) {
    if (!(fault instanceof Refusal && fault.code === "unauthorized")) setText(part("link-state"), messageOf(fault));
    return;
  }
  const signedIn = !part("sign-in").hidden;
  main.hidden = false;
  part("sign-in").hidden = true;
  part("forget-token").hidden = !hasToken();
  if (signedIn) part("problem").focus();
  showJob(id, tryRefreshing);
}

function askForToken() {
  main.hidden = part("forget-token").hidden = true;
  part("sign-in").hidden = false;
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
  start();
});
part("forget-token").addEventListener("click", () => {
  setToken("");
  location.reload();
});
addEventListener("hashchange", start);
attachForm((name) => remember("problem", name), (id) => openJob(id, true));
attachLists(openJob);
attachLabels({ filtered: relist, cancelled: tryRefreshing, deleted: forgetJobs });
attachOwners();
attachData();

start().then(async () => {
  for (;;) {
    await sleep(REFRESH_MS);
    if (document.hidden || main.hidden) continue;
    refreshUsage();
    refreshData();
    await tryRefreshing();
  }
});
