// A table of a result: its first rows, and its downloads.
import { jobPath, json } from "./api.js";
import { brief, button, element } from "./dom.js";
import { downloadLink, showFault } from "./download.js";

/**
 * @typedef {import("./api.js").Job} Job @typedef {import("./api.js").Field} Field
 * @typedef {Record<string, (string | number | null)[]>} Cells
 */

const SHOWN_ROWS = 10;
const SHOWN_SUMMARY_ROWS = 2000;

/** The server sends a table only whole, so a larger one waits to be asked for. */
const MOST_CELLS_UNASKED = 100_000;

/** @param {string} name @param {Cells} cells @param {number} most @param {Field | undefined} schema */
function firstRows(name, cells, most, schema) {
  const columns = Object.entries(cells).map(([column, values]) => {
    const shown = values.slice(0, most);
    const kind = shown.some((value) => typeof value === "string") ? "text" : "number";
    return { column, shown, kind, about: schema?.properties?.[column] };
  });
  const headings = columns.map(({ column, kind, about }) => {
    const text = about?.["x-unit"] ? `${column} (${about["x-unit"]})` : column;
    return element("th", { class: kind, title: about?.description ?? "" }, text);
  });
  const rows = columns[0].shown.map((_, row) => {
    const texts = columns.map(({ shown }) => element("bdi", {}, brief(shown[row] ?? "–", 7)));
    return element("tr", {}, ...texts.map((text, i) => element("td", { class: columns[i].kind }, text)));
  });
  const parts = [element("thead", {}, element("tr", {}, ...headings)), element("tbody", {}, ...rows)];
  return element("table", { "aria-label": `First rows of ${name}` }, ...parts);
}

/**
 * @param {Job} job @param {string} name @param {import("./api.js").TableLink} about
 * @param {Field | undefined} schema @param {AbortSignal} signal @param {() => unknown} draw shows its picture
 */
export function tableView(job, name, { rows, columns, picture, summary }, schema, signal, draw) {
  const most = summary ? SHOWN_SUMMARY_ROWS : SHOWN_ROWS;
  const path = `${jobPath(job.id)}/result/${encodeURIComponent(name)}`;
  const preview = element("div", { class: "preview" });
  const show = (/** @type {Cells} */ cells) => preview.replaceChildren(firstRows(name, cells, most, schema));
  const load = () => json(`${path}.json`, { signal }).then(show, (fault) => signal.aborted || showFault(fault));
  const inline = /** @type {Cells | undefined} */ (job.result?.[name]);
  if (inline) show(inline);
  else if (rows * columns.length <= MOST_CELLS_UNASKED) load();
  else preview.append(button("Fetch it, and show the first rows", load));

  const formats = ["csv", "json"];
  if (columns.includes("lat") && columns.includes("lon")) formats.push("geojson");
  if (picture) formats.push("png");
  const links = formats.map((format) => downloadLink(`${path}.${format}`, `${name}.${format}`, format));
  const count = rows > most ? `the first ${most} of ${rows} rows` : `${rows} row${rows === 1 ? "" : "s"}`;
  const heading = element("div", { class: "row table-heading" },
    element("h3", { title: schema?.description ?? "" }, name),
    element("span", { class: "note" }, count),
    picture ? button("Draw", draw, { class: "link", "aria-label": `Draw ${name}` }) : "",
    element("span", { class: "downloads" }, ...links));
  return element("section", { "aria-label": `Table ${name}` }, heading, preview);
}
