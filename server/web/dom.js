// Making elements and wording numbers. Text reaches the page only as text nodes, never as HTML.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/** @param {string} label @param {() => unknown} action @param {Record<string, string>} attributes */
export function button(label, action, attributes = {}) {
  const made = element("button", { type: "button", ...attributes }, label);
  made.addEventListener("click", action);
  return made;
}

/** @param {string} id */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Leaves equal text alone, so that a selection lasts and a screen reader does not repeat it.
 * @param {Element} node @param {string} text
 */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/**
 * Gives `body` a row for each item, in order. Rows that it has stay in place, so that the keyboard's focus outlasts a
 * refresh.
 * @template Item
 * @param {Element} body @param {Item[]} items @param {(item: Item) => string} idOf
 * @param {(item: Item) => Element} makeRow @param {(row: Element, item: Item) => void} updateRow
 */
export function updateRows(body, items, idOf, makeRow, updateRow) {
  const ids = new Set(items.map(idOf));
  for (const row of [...body.children]) if (!ids.has(row.getAttribute("data-id") ?? "")) row.remove();
  items.forEach((item, i) => {
    const next = body.children[i] ?? null;
    const row = next?.getAttribute("data-id") === idOf(item) ? next : body.insertBefore(makeRow(item), next);
    row.setAttribute("data-id", idOf(item));
    updateRow(row, item);
  });
}

/** @param {unknown} value @param {number} digits @returns {string} */
export function brief(value, digits = 10) {
  if (typeof value !== "number") return String(value);
  if (Number.isSafeInteger(value)) return String(value);
  const rounded = Number(value.toPrecision(digits));
  return Math.abs(rounded) < 1e-3 ? rounded.toExponential() : String(rounded);
}

/** @param {number} seconds */
export function duration(seconds) {
  if (seconds < 0.9995) return `${Number((seconds * 1e3).toPrecision(3))} ms`;
  if (seconds < 120) return `${seconds.toFixed(1)} s`;
  return seconds < 7200 ? `${(seconds / 60).toFixed(1)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** @param {string} date */
export function moment(date) {
  const when = new Date(date);
  const today = when.toDateString() === new Date().toDateString();
  return today ? when.toLocaleTimeString() : when.toLocaleString([], { dateStyle: "short", timeStyle: "short" });
}

/** @param {number} bytes */
export function size(bytes) {
  const step = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  return `${Number((bytes / 1024 ** step).toFixed(1))} ${["B", "KiB", "MiB", "GiB", "TiB"][step]}`;
}
