// Which of a problem's fields are on show, and which are folded away. A field is rare if it is not required, is not the
// main input, and no example uses it. A rare field that has a value or an error is on show like any other.
import { part, setText } from "./dom.js";
import { examplesOf } from "./examples.js";

/** @typedef {import("./field.js").FormField} FormField @typedef {import("./api.js").Problem} Problem */

/** @param {FormField} field @param {Problem} problem */
function isOnShow(field, problem) {
  const used = examplesOf(problem.name).flatMap(({ fields, files }) => Object.keys({ ...fields, ...files }));
  const isCommon = field.required || field.schema["x-main"] || used.some((name) => field.owns(name));
  return isCommon || field.file || field.text || field.members.length > 0 || field.isInvalid;
}

/**
 * Moves only the nodes that are out of place, since a node that moves loses the keyboard's focus.
 * @param {HTMLElement} parent @param {FormField[]} fields
 */
function place(parent, fields) {
  for (const child of [...parent.children]) if (!fields.some(({ node }) => node === child)) child.remove();
  fields.forEach(({ node }, i) => parent.children[i] === node || parent.insertBefore(node, parent.children[i] ?? null));
}

/** @param {FormField[]} fields @param {Problem} problem */
export function arrange(fields, problem) {
  const shown = fields.filter((field) => isOnShow(field, problem));
  const folded = fields.filter((field) => !shown.includes(field));
  place(part("fields"), shown);
  place(part("rare-fields"), folded);
  setText(part("rare-names"), folded.map(({ name }) => name).join(", "));
  part("more").hidden = folded.length === 0;
}
