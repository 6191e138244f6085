// One field of a form, made from its schema. Its value is text as typed, a file, or something that the server has
// already. The server judges each.
import { messageOf } from "./api.js";
import { inputColumns } from "./columns.js";
import { brief, button, element, size } from "./dom.js";
import { Editor } from "./editor.js";
import { sourceOf } from "./stored_names.js";
import { editableText } from "./text_file.js";

/** @typedef {import("./api.js").Field} Field @typedef {import("./sources.js").Source} Source */

const [PREVIEW_LINES, PREVIEW_COLUMNS] = [4, 200];

/** @param {Field} schema @param {string} type */
export const takes = (schema, type) => (schema.anyOf ?? [schema]).some((form) => [form.type].flat().includes(type));

/**
 * Lists within lists, which usually come as a file even where one number may stand for them all.
 * @param {Field} schema
 */
const takesGrid = (schema) => (schema.anyOf ?? [schema]).some((form) => form.items?.items);

/**
 * As tsp's start does.
 * @param {Field} schema
 */
export const takesIndexOrName = (schema) => takes(schema, "integer") && takes(schema, "string");

/** @param {string} text */
export function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/**
 * JSON, with a space after each comma, and with rows on lines of their own.
 * @param {unknown} value @param {string} betweenRows @returns {string}
 */
export function jsonText(value, betweenRows) {
  if (value?.constructor === Object) {
    const members = Object.entries(value).map(([name, item]) => `${JSON.stringify(name)}: ${jsonText(item, ", ")}`);
    return `{${members.join(", ")}}`;
  }
  if (!Array.isArray(value)) return typeof value === "bigint" ? String(value) : JSON.stringify(value);
  const items = value.map((item) => jsonText(item, ", "));
  return `[${items.join(value[0] instanceof Object ? betweenRows : ", ")}]`;
}

/**
 * A name such as "11" keeps its quotes, or it would become an index.
 * @param {unknown} value @param {Field} schema
 */
function exampleText(value, schema) {
  const needsQuotes = typeof value === "string" && takesIndexOrName(schema) && isJson(value);
  return value instanceof Object || needsQuotes ? jsonText(value, ",\n ") : brief(value, 17);
}

/** @param {Field} schema */
function scalarControl(schema) {
  const preset = schema.default === undefined ? "" : brief(schema.default, 17);
  const choices = schema.enum ?? (takes(schema, "boolean") ? ["true", "false"] : null);
  if (takesIndexOrName(schema)) return element("input", { placeholder: "a name or a number" });
  if (!choices) return element("input", { placeholder: preset && `${preset} (default)` });
  const unset = element("option", { value: "" }, preset ? `${preset} (default)` : "(default)");
  return element("select", {}, unset, ...choices.map((choice) => element("option", {}, choice)));
}

export class FormField {
  /** @param {string} name @param {Field} schema @param {boolean} required @param {() => void} onChange */
  constructor(name, schema, required, onChange) {
    this.name = name;
    this.schema = schema;
    this.required = required;
    const takesScalar = ["number", "integer", "string"].some((type) => takes(schema, type));
    this.isArray = takesGrid(schema) || Boolean(schema.propertyNames) || (takes(schema, "array") && !takesScalar);
    const isLongText = schema.contentMediaType === "text/plain";
    this.takesFile = this.isArray || isLongText;
    /** @type {File | null} */
    this.file = null;
    /** @type {Source | null} */
    this.source = null;
    this.isExample = false;
    this.isInvalid = false;
    /** @type {() => Promise<Source[]>} */
    this.listSources = async () => [];
    /** @type {(source: Source) => void} */
    this.onSource = (source) => this.setSource(source);
    /** @type {(file: File) => void} */
    this.onFile = (file) => this.set(file);
    this.onChange = onChange;
    /** @type {FormField[]} those of a group */
    this.members = [];

    const id = `field-${name}`;
    this.control = this.takesFile ? element("textarea", { rows: "1" }) : scalarControl(schema);
    const plain = { id, autocomplete: "off", autocapitalize: "off", spellcheck: "false" };
    this.control.setAttribute("aria-describedby", `${id}-help`);
    for (const [attribute, value] of Object.entries(plain)) this.control.setAttribute(attribute, value);
    this.editor = isLongText ? new Editor(/** @type {HTMLTextAreaElement} */ (this.control)) : null;
    this.control.addEventListener("input", () => {
      this.isExample = false;
      this.changed();
    });
    const notes = [schema["x-unit"], required && "required"].filter(Boolean).join(", ");
    const label = element("label", { for: id }, name, element("span", {}, notes && ` (${notes})`));
    const help = element("p", { id: `${id}-help`, class: "note" }, schema.description ?? "");
    this.chosen = element("div", { class: "row chosen", hidden: "" });
    this.sources = element("div", { class: "sources", role: "group", "aria-label": `Choices for ${name}`, hidden: "" });
    this.opener = button("From the server", () => this.offerSources(this.sources.hidden), {
      "aria-label": `From the server, for ${name}`,
      "aria-expanded": "false",
    });
    const entry = this.editor ? [this.editor.frame, this.chosen, this.editor.message] : [this.control, this.chosen];
    const below = [this.sources, ...entry, help, inputColumns(schema)];
    this.node = this.takesFile
      ? element("div", { class: "field array" }, this.fileHeading(label), ...below)
      : element("div", { class: "field" }, label, this.control, this.chosen, help);
  }

  /** @param {HTMLElement} label */
  fileHeading(label) {
    const picker = element("input", { type: "file", id: `file-${this.name}`, hidden: "" });
    picker.addEventListener("change", () => {
      if (picker.files?.[0]) this.onFile(picker.files[0]);
      picker.value = "";
    });
    const pasted = this.editor ? "text" : this.schema["x-columns"] ? "a table" : "numbers";
    const typed = takes(this.schema, "number") ? "Type one number, drop" : "Drop";
    this.control.setAttribute("placeholder", `${typed} a file, or paste ${pasted}`);
    const choose = button("Choose file", () => picker.click(), { "aria-label": `Choose file for ${this.name}` });
    return element("div", { class: "row" }, label, choose, this.schema["x-href"] ? this.opener : "", picker);
  }

  /** @param {boolean} open */
  async offerSources(open) {
    this.sources.hidden = !open;
    this.opener.setAttribute("aria-expanded", String(open));
    this.sources.replaceChildren();
    if (!open) return;
    const choice = (/** @type {Source} */ source) => {
      const take = button(source.name, () => (this.onSource(source), this.focus()), { class: "link" });
      return element("div", { class: "row" }, take, element("span", { class: "note" }, source.note));
    };
    const nothing = element("p", { class: "note" }, "Store a file, or open a job that has outputs.");
    try {
      const choices = (await this.listSources()).map(choice);
      this.sources.replaceChildren(...(choices.length ? choices : [nothing]));
    } catch (fault) {
      this.sources.replaceChildren(element("p", { class: "error" }, messageOf(fault)));
    }
  }

  /**
   * Empty if the field is left out. Pasted cells keep their leading tab, which may be a table's empty corner, and a
   * long text keeps its blank lines, which a refusal counts.
   */
  get text() {
    if (this.source) return this.source.href;
    return this.takesFile && this.control.value.trim() ? this.control.value : this.control.value.trim();
  }

  /**
   * @param {unknown} value a file, an href, a JSON value, or undefined to leave the field out
   */
  set(value, isExample = false) {
    const source = this.takesFile && typeof value === "string" && sourceOf(value);
    if (source) return void this.setSource(source);
    this.file = value instanceof File ? value : null;
    this.source = null;
    this.isExample = isExample;
    const text = this.file || value === undefined || value === null ? "" : exampleText(value, this.schema);
    if (this.control instanceof HTMLSelectElement && ![...this.control.options].some((each) => each.value === text))
      this.control.append(element("option", {}, text)); // kept, for the server to refuse by name
    this.control.value = text;
    if (this.control instanceof HTMLTextAreaElement) this.control.setSelectionRange(0, 0);
    this.control.scrollTo(0, 0);
    this.showChosen(this.file && { name: this.file.name, note: size(this.file.size) });
    if (this.file) this.preview(this.file);
  }

  /** @param {File} file whose first lines are shown under its name, if it is text */
  async preview(file) {
    const lines = (await editableText(file))?.split("\n", PREVIEW_LINES).map((line) => line.slice(0, PREVIEW_COLUMNS));
    if (lines && file === this.file) this.chosen.append(element("pre", {}, lines.join("\n").trimEnd()));
  }

  /** @param {string} name one in a request */
  owns(name) {
    return name === this.name;
  }

  /** @param {[string, unknown][]} request its names and values, of which this takes its own, or none */
  fill(request, isExample = false) {
    this.set(request.find(([name]) => name === this.name)?.[1], isExample);
  }

  /** @param {Source} source */
  setSource(source) {
    this.set(undefined);
    this.source = source;
    this.showChosen(source);
  }

  /** @param {{name: string, note: string} | null} chosen what takes the place of the text, if anything */
  showChosen(chosen) {
    this.offerSources(false);
    this.control.hidden = chosen !== null;
    this.chosen.hidden = !chosen;
    const remove = () => {
      this.set(undefined);
      this.focus();
    };
    if (chosen)
      this.chosen.replaceChildren(
        element("bdi", { class: "mono" }, chosen.name),
        element("span", { class: "note" }, chosen.note),
        button("Remove", remove, { "aria-label": `Remove the file of ${this.name}` }),
      );
    this.changed();
  }

  changed() {
    this.mark(false);
    if (this.editor) this.editor.refresh();
    else if (this.control instanceof HTMLTextAreaElement) {
      const { value } = this.control;
      this.control.rows = value.split("\n", 6).length;
      this.control.wrap = /^[^[{].*\n/.test(value) ? "off" : "soft"; // JSON wraps, and the rows of a table do not
    }
    this.onChange();
  }

  /** @param {boolean} invalid */
  mark(invalid) {
    this.isInvalid = invalid;
    for (const node of [this.control, this.chosen]) node.setAttribute("aria-invalid", String(invalid));
    if (!invalid) this.editor?.clearRefusal();
  }

  focus() {
    this.node.closest("details")?.setAttribute("open", "");
    (this.chosen.hidden ? this.control : this.chosen.querySelector("button"))?.focus();
  }
}
