// A finished job's warnings, picture, numbers, arrays and tables. Nothing here knows any one problem.
import { call, jobPath } from "./api.js";
import { brief, button, element } from "./dom.js";
import { downloadLink, showFault } from "./download.js";
import { playerView, stillView } from "./picture.js";
import { tableView } from "./table.js";

/** @typedef {import("./api.js").Job} Job @typedef {import("./api.js").Field} Field */

const FEW_REALS = 8;

/**
 * @param {[string, unknown][]} entries
 * @param {Record<string, Field>} schema
 */
export function figures(entries, schema = {}, digits = 10) {
  const tiles = entries.map(([name, value]) => {
    const items = Array.isArray(value) ? value : [value];
    const text = items.map((item) => brief(item, items.length > 1 ? 6 : digits));
    const unit = schema[name]?.["x-unit"];
    const shown = text.flatMap((each, i) => [i ? ", " : "", element("bdi", {}, each)]);
    const attributes = { title: schema[name]?.description ?? "", class: text.join(", ").length > 18 ? "long" : "" };
    const term = element("dt", {}, unit ? `${name} (${unit})` : name);
    return element("div", attributes, term, element("dd", {}, ...shown));
  });
  return element("dl", { class: "figures" }, ...tiles);
}

/**
 * Scalars, and then the vectors that are short enough to read.
 * @param {Job} job
 * @returns {[string, unknown][]}
 */
function readable({ result = {}, arrays = {}, tables = {} }) {
  const entries = Object.entries(result);
  const vectors = entries.filter(([name]) => {
    const about = arrays[name];
    if (about?.shape.length !== 1 || about.same_as) return false;
    return about.shape[0] <= FEW_REALS || !about.dtype.startsWith("float");
  });
  return [...entries.filter(([name]) => !arrays[name] && !tables[name]), ...vectors];
}

/**
 * A job keeps only the size of an array or a long text.
 * @param {Job} job
 * @returns {[string, unknown][]}
 */
function inputOf({ input }) {
  return Object.entries(input).map(([name, value]) => {
    if (value?.lines !== undefined) return [name, `${value.lines} line${value.lines === 1 ? "" : "s"}`];
    return [name, value?.shape?.join(" × ") ?? value];
  });
}

/** @param {Job} job */
function warningList({ warnings = [] }) {
  const items = warnings.map(({ detail }) => element("li", {}, element("strong", {}, "Warning: "), detail));
  return items.length ? element("ul", { class: "warnings", "aria-label": "Warnings" }, ...items) : "";
}

/**
 * For each file, which of its columns became which of ours, and what was not used as data.
 * @param {Job} job
 */
function readings({ input }) {
  return Object.entries(input).flatMap(([name, file]) => {
    const pairs = Object.entries(file?.columns ?? {});
    const columns = pairs.filter(([ours, theirs]) => ours !== theirs).map(
      ([ours, theirs]) => `${ours} from ${theirs ? `“${theirs}”` : "a column with no header"}`,
    );
    const asHeaded = pairs.filter(([ours, theirs]) => ours === theirs).map(([ours]) => ours);
    if (asHeaded.length) columns.push(`as headed: ${asHeaded.join(", ")}`);
    /** @type {[string, string[]][]} */
    const facts = [["Columns", columns], ["Set aside", file?.set_aside ?? []]];
    const entries = facts.filter(([, texts]) => texts.length).flatMap(([term, texts]) => [
      element("dt", {}, term),
      element("dd", {}, ...texts.map((text) => element("div", {}, text))),
    ]);
    const title = `How ${name} was read`;
    const parts = [element("h3", {}, title), element("dl", {}, ...entries)];
    return entries.length ? [element("section", { class: "reading", "aria-label": title }, ...parts)] : [];
  });
}

/**
 * @param {Job} job @param {Record<string, Field>} schema
 * @param {string} preferred the output to draw, if the job has it
 * @param {AbortSignal} signal
 */
export function resultView(job, schema, preferred, signal) {
  const allArrays = Object.entries(job.arrays ?? {});
  const arrays = allArrays.filter(([, about]) => !about.same_as);
  const tables = Object.entries(job.tables ?? {});
  const drawable = [...arrays, ...tables.filter(([, about]) => about.picture)];
  const [figure, rows] = [element("figure"), element("tbody")];
  const results = `${jobPath(job.id)}/result`;
  let wanted = "";
  let onShow = new AbortController(); // ends the animation, if the picture is one
  signal.addEventListener("abort", () => onShow.abort());

  /** @param {string} name */
  async function draw(name) {
    wanted = name;
    arrays.forEach(([each], i) => rows.children[i].classList.toggle("current", each === name && drawable.length > 1));
    const picture = await call(`${results}/${encodeURIComponent(name)}.png`, { signal });
    if (wanted !== name || signal.aborted) return;
    onShow.abort();
    onShow = new AbortController();
    const view = job.arrays?.[name]?.animation ? playerView : stillView;
    const parts = await view(picture, name, onShow.signal);
    const caption = `${name}: ${schema[name.split(".")[0]]?.description ?? ""}`;
    if (wanted === name) figure.replaceChildren(...parts, element("figcaption", { class: "note" }, caption));
  }
  /** @param {string} name */
  const tryDrawing = (name) => draw(name).catch((fault) => signal.aborted || wanted !== name || showFault(fault));
  /** @param {string} name */
  const show = (name) => tryDrawing(name).then(() => figure.scrollIntoView({ block: "nearest" }));

  for (const [name, { shape, dtype, vti }] of arrays) {
    const links = ["npy", "csv", "json", "png", ...(vti ? ["vti"] : [])].map((format) =>
      downloadLink(`${results}/${encodeURIComponent(name)}.${format}`, `${name}.${format}`, format),
    );
    const chooser = button(name, () => show(name), { class: "link", "aria-label": `Draw ${name}` });
    const aliases = allArrays.filter(([, about]) => about.same_as === name).map(([alias]) => ` = ${alias}`);
    rows.append(
      element("tr", {},
        element("td", {}, chooser, ...aliases.map((alias) => element("span", { class: "note" }, alias))),
        element("td", {}, shape.join(" × ")),
        element("td", { class: "wide note" }, dtype),
        element("td", { class: "downloads" }, ...links)),
    );
  }
  const first = drawable.find(([name]) => name === preferred) ?? arrays.find(([, about]) => about.animation) ??
    drawable.find(([, about]) => about.main) ?? drawable[0];
  if (first) tryDrawing(first[0]);

  /** @param {boolean} summary whether to give the tables that hold the answer, or the others */
  const tableViews = (summary) => tables.filter(([, about]) => Boolean(about.summary) === summary)
    .map(([name, about]) => tableView(job, name, about, schema[name], signal, () => show(name)));
  const whole = downloadLink(results, "result.json", "Download the whole result as JSON");
  return [
    warningList(job),
    figure,
    ...tableViews(true),
    figures(readable(job), schema),
    ...readings(job),
    ...(arrays.length ? [element("h3", {}, "Arrays"), element("table", { "aria-label": "Arrays" }, rows)] : []),
    element("p", { class: "note" }, drawable.length > 1 ? "Choose a name to draw it. " : "", whole),
    element("p", { class: "note" }, "To use an output in the next job, press “From the server” beside a field."),
    ...tableViews(false),
    element("details", {}, element("summary", {}, "Input, as the server read it"), figures(inputOf(job))),
  ];
}
