// The user's stored data: storing files, listing them and deleting them.
import { call, json, messageOf } from "./api.js";
import { ask, dropQuestion } from "./confirm.js";
import { button, element, moment, part, setText, size, updateRows } from "./dom.js";
import { storeFile } from "./request.js";
import { nameOf, rememberName } from "./stored_names.js";

/** @typedef {import("./api.js").Data} Data */

const REFRESH_MS = 10e3;
const MOST_LISTED = 1000;

let [asked, refreshDue] = [0, 0];

/** @param {unknown} fault */
const showFault = (fault) => setText(part("data-error"), messageOf(fault));

/** @param {string} text */
function tell(text) {
  setText(part("data-note"), text);
  setText(part("data-error"), "");
}

/** @param {string} id @param {string} name */
async function remove(id, name) {
  await call(`v1/data/${id}`, { method: "DELETE" }).then(() => {
    rememberName(id, null);
    tell(`Deleted ${name}.`);
  }, showFault);
  await refreshData(true);
}

/** @param {Data} data */
function makeRow({ id, href, bytes }) {
  const confirm = () => {
    const [name, then] = [nameOf(id), part("data-title")];
    const question = `Delete ${name} from the server?`;
    ask(part("confirm-data"), { question, yes: "Delete it", no: "Keep it", then }, () => remove(id, name));
  };
  return element("tr", {},
    element("td", { class: "name" }, element("bdi", { class: "mono", title: href })),
    element("td", { class: "wide" }, size(bytes)),
    element("td"),
    element("td", {}, button("Delete…", confirm)));
}

/** @param {Element} row @param {Data} data */
function updateRow(row, data) {
  const [name, , expiry, action] = row.children;
  setText(name.children[0], nameOf(data.id));
  setText(expiry, data.expires_at ? moment(data.expires_at) : "");
  action.children[0].setAttribute("aria-label", `Delete ${nameOf(data.id)}`);
}

/** @param {Data[]} list */
function showData(list) {
  updateRows(part("data-rows"), list, ({ id }) => id, makeRow, updateRow);
  part("data").hidden = list.length === 0;
  part("data-empty").hidden = list.length > 0;
}

/**
 * In order of id. It is also put on show.
 * @returns {Promise<Data[]>}
 */
export async function listData() {
  const turn = ++asked;
  const page = await json(`v1/data?limit=${MOST_LISTED}`);
  if (turn === asked) {
    showData(page.data);
    setText(part("data-more"), page.next ? `There is more data than the ${MOST_LISTED} files listed here.` : "");
  }
  return page.data;
}

/** Does nothing until a refresh is due, unless `now`. */
export async function refreshData(now = false) {
  if (!now && Date.now() < refreshDue) return;
  refreshDue = Infinity;
  await listData().catch(showFault);
  refreshDue = Date.now() + REFRESH_MS;
}

/** @param {File[]} files */
async function store(files) {
  for (const file of files) {
    tell(`Storing ${file.name}…`);
    try {
      await storeFile(file);
      tell(`Stored ${file.name}.`);
    } catch (fault) {
      tell("");
      return showFault(`${file.name} was not stored: ${messageOf(fault)}`);
    }
    await refreshData(true);
  }
}

/** Call it whenever the token may have changed. */
export function startData() {
  showData([]);
  dropQuestion(part("confirm-data"));
  tell("");
  refreshData(true);
}

export function attachData() {
  const picker = /** @type {HTMLInputElement} */ (part("data-file"));
  part("store-file").addEventListener("click", () => picker.click());
  picker.addEventListener("change", () => {
    store([...(picker.files ?? [])]);
    picker.value = "";
  });
}
