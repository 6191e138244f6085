// Where a dropped file goes: to the field that it is dropped on, and from anywhere else to the main input, or one
// beside it.
import { part, setText } from "./dom.js";
import { ARCHIVE_ENDING, GroupField } from "./group.js";
import { editableText } from "./text_file.js";

/** @typedef {import("./field.js").FormField} FormField */

const TABLE_ENDING = /\.(csv|tsv|npz)(\.gz)?$/i;
const IMAGE_ENDING = /\.(png|tiff?)(\.gz)?$/i;
const NO_PROBLEM_YET = "First choose the example that is most like your problem, and then drop your file.";

/**
 * @type {{fields: () => FormField[], takeFile: (file: File, target: FormField | undefined) => Promise<void>,
 *   complain: (text: string) => void}}
 */
let form;

const mainField = () => form.fields().find((field) => field.schema["x-main"]);

/**
 * A table or a grid is never meant to replace the text in an editor, so it goes to a field that takes one.
 * @param {File} file @param {FormField | undefined} aimedAt
 */
function fieldFor(file, aimedAt) {
  if (!aimedAt?.editor) return aimedAt;
  const table = TABLE_ENDING.test(file.name) && form.fields().find((field) => field.schema["x-columns"]);
  const isGrid = [TABLE_ENDING, IMAGE_ENDING, /\.npy(\.gz)?$/i].some((ending) => ending.test(file.name));
  return table || (isGrid && mainField()) || aimedAt;
}

/**
 * Where the main input is a grid and another field is a long text, a file that is dropped on no field goes to that if
 * it has an equals sign, as no grid does. An NPZ file goes to a group.
 * @param {File} file
 */
async function textOrGroupBesideGrid(file) {
  const editor = form.fields().find((field) => field.editor);
  const group = form.fields().find((field) => field instanceof GroupField);
  if (group && ARCHIVE_ENDING.test(file.name)) return group;
  return editor && editor !== mainField() && (await editableText(file))?.includes("=") ? editor : undefined;
}

/** @param {File} file @param {FormField | undefined} under the field that it was dropped on */
async function takeDropped(file, under) {
  const aimedAt = under ?? (await textOrGroupBesideGrid(file)) ?? tableBesideGrid(file) ?? mainField();
  await form.takeFile(file, fieldFor(file, aimedAt));
}

/**
 * Where the main input is a grid and other fields are tables, a table that is dropped on no field goes to the one that
 * it is named after. Nor does it replace an image: it goes to the first table.
 * @param {File} file
 */
function tableBesideGrid(file) {
  const main = mainField();
  if (!main || main.editor || main.schema["x-columns"] || !TABLE_ENDING.test(file.name)) return undefined;
  const tables = form.fields().filter((field) => field.schema["x-columns"]);
  const named = tables.find((field) => file.name.toLowerCase().includes(field.name));
  if (named || !IMAGE_ENDING.test(main.file?.name ?? "")) return named;
  return tables[0];
}

/** @param {typeof form} given */
export function acceptDrops(given) {
  form = given;
  /** @param {DragEvent} event */
  const aim = (event) => {
    const node = /** @type {Node} */ (event.target);
    const under = form.fields().find((field) => field.takesFile && field.node.contains(node));
    const target = under ?? mainField();
    for (const field of form.fields())
      field.node.classList.toggle("target", event.type === "dragover" && field === target);
    return under;
  };
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"]))
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      const [under, files] = [aim(event), event.dataTransfer.files];
      setText(part("gallery-error"), type === "drop" && !part("gallery").hidden ? NO_PROBLEM_YET : "");
      if (type !== "drop" || part("workspace").hidden) return;
      if (under instanceof GroupField) for (const file of files) form.takeFile(file, under);
      else if (files.length > 1) form.complain("Drop one file at a time, each on its own field.");
      else takeDropped(files[0], under);
    });
}
