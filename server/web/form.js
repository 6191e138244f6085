// The form for a new job: the chosen problem's fields, dropped files, and the buttons below them.
import { Refusal, messageOf, problemNamed } from "./api.js";
import { outputColumns } from "./columns.js";
import { element, part, setText } from "./dom.js";
import { FormField } from "./field.js";
import { ARCHIVE_ENDING, GroupField } from "./group.js";
import { asCurl, describe, submit } from "./request.js";
import { listSources } from "./sources.js";
import { editableText } from "./text_file.js";

/** @typedef {import("./api.js").Problem} Problem */

const LARGEST_REQUEST_FILE = 1 << 20;
const TABLE_ENDING = /\.(csv|tsv|npz)(\.gz)?$/i;
const IMAGE_ENDING = /\.(png|tiff?)(\.gz)?$/i;

/** @type {Record<string, import("./api.js").Field>} */
const JOB_OPTIONS = {
  device: { type: "string", enum: [], default: "auto", description: "where the job runs" },
  priority: { type: "integer", default: 0, description: "from -100 to 100; higher runs first" },
  timeout: { type: "number", "x-unit": "s", description: "running time after which the job fails" },
  label: { type: "string", description: "up to 200 bytes, by which jobs are listed, cancelled and deleted together" },
  keep_for: {
    type: "number",
    "x-unit": "s",
    description: "how long the job is kept once it has ended; by default as long as the server allows",
  },
  header: { type: "boolean", description: "whether CSV files begin with a header row; by default told from each file" },
  decimal: {
    type: "string",
    enum: ["point", "comma"],
    description: "the decimal mark of CSV files; by default told from each file",
  },
  rename: {
    type: "string",
    description: "what a table's columns are, as in Breite:lat,Ort:name; nothing after a colon sets that column aside",
  },
};

const form = /** @type {HTMLFormElement} */ (part("request"));
const chooser = /** @type {HTMLSelectElement} */ (part("problem"));
const options = Object.entries(JOB_OPTIONS).map(([name, schema]) => new FormField(name, schema, false, changed));

/**
 * What was typed for each problem is kept while another is looked at.
 * @type {Map<string, FormField[]>}
 */
const forms = new Map();
/** @type {Problem | undefined} */
let problem;

const declaredFields = () => forms.get(problem?.name ?? "") ?? [];
/** With the members of groups, each before its group, since the group's node holds theirs. */
const fields = () => declaredFields().flatMap((field) => [...field.members, field]);
const mainField = () => fields().find((field) => field.schema["x-main"]);
const request = () => describe(problem?.name ?? "", fields(), options);

function changed() {
  setText(part("curl"), asCurl(request()));
  setText(part("copied"), "");
}

/** @param {string} text */
const complain = (text) => setText(part("request-error"), text);

/** @param {string} note */
function tell(note) {
  setText(part("form-note"), note);
  complain("");
}

function loadExample() {
  for (const field of declaredFields()) field.fill(Object.entries(problem?.example ?? {}), true);
  tell(mainField() ? "Edit the example, or drop a file." : "Edit the example.");
}

/**
 * @param {File} file
 * @returns {Promise<Record<string, unknown> | null>} the fields, if it is a whole request
 */
async function readAsRequest(file) {
  try {
    const body = file.size <= LARGEST_REQUEST_FILE ? JSON.parse(await file.text()) : null;
    return body?.constructor === Object ? body : null;
  } catch {
    return null;
  }
}

/** @param {Record<string, unknown>} body */
const unknownIn = (body) => Object.keys(body).filter((name) => !declaredFields().some((field) => field.owns(name)));

/**
 * R writes a value that is left out as {}, and a job's `input` has only the size of an array or a long text.
 * @param {any} value
 */
const isLeftOut = (value) =>
  value?.constructor === Object && ("shape" in value || typeof value.lines === "number" || !Object.keys(value).length);

/** @param {File} file @param {Record<string, unknown>} body */
function fillFrom(file, body) {
  const unknown = unknownIn(body);
  if (unknown.length) return complain(`${file.name}: ${problem?.name} has no field ${unknown[0]}.`);
  const given = Object.entries(body).filter(([, value]) => !isLeftOut(value));
  for (const field of declaredFields()) field.fill(given);
  tell(`Filled from ${file.name}.`);
}

/**
 * The example's values would otherwise be applied, unasked, to the user's own data. An optional table whose columns
 * the user names is no such data: it varies what the other fields say, so they stay.
 * @param {FormField} filled
 */
function clearExamples(filled) {
  const onlyVaries = filled.schema["x-other-columns"] && !filled.required;
  const examples = onlyVaries ? [] : fields().filter((field) => field.isExample && field.text);
  for (const field of examples) field.set(undefined);
  tell(examples.length ? "The example's values were cleared." : "");
}

/** @param {File} file @param {FormField | undefined} target */
async function takeFile(file, target) {
  const [owner, body] = [problem, await readAsRequest(file)];
  const text = target?.editor ? await editableText(file) : null;
  if (owner !== problem) return;
  // GeoJSON, a router's reply and a table by columns are JSON objects too.
  const mayBeTable = body && target?.schema["x-columns"] && unknownIn(body).length > 0;
  if (body && !mayBeTable) return fillFrom(file, body);
  if (!target) return complain(`${problem?.name} takes no array; drop a JSON file of its fields.`);
  if (file.size === 0) return complain(`${file.name} is empty.`);
  const filled = target instanceof GroupField ? target.fieldFor(file) : target;
  filled.set(text ?? file);
  clearExamples(filled);
  if (text !== null) tell(`Opened ${file.name}. ${part("form-note").textContent}`);
}

/** @param {string} name @param {import("./api.js").Field} schema @returns {FormField} */
function makeField(name, schema, required = false) {
  const field = schema.propertyNames
    ? new GroupField(name, schema, changed, makeField)
    : new FormField(name, schema, required, changed);
  field.onFile = (file) => takeFile(file, field);
  field.listSources = listSources;
  field.onSource = (source) => {
    field.setSource(source);
    clearExamples(field);
  };
  return field;
}

/** @param {Problem} about */
function makeFields({ input }) {
  const declared = Object.entries(input.properties);
  return declared.map(([name, schema]) => makeField(name, schema, input.required?.includes(name)));
}

/** @param {string} name */
async function choose(name) {
  chooser.value = name;
  const about = await problemNamed(name);
  if (chooser.value !== name) return;
  problem = about;
  tell("");
  if (!forms.has(name)) {
    forms.set(name, makeFields(about));
    loadExample();
  }
  setText(part("summary"), about.summary);
  part("fields").replaceChildren(...declaredFields().map((field) => field.node));
  part("output-tables").replaceChildren(...outputColumns(about.output.properties));
  changed();
}

/** @param {unknown} fault */
function showFault(fault) {
  const blamed = [...fields(), ...options].find((field) => fault instanceof Refusal && field.name === fault.field);
  complain(blamed?.editor ? "" : messageOf(fault));
  const advisesAnOption = options.some(({ name }) => messageOf(fault).includes(`option ${name}`));
  if (advisesAnOption) part("options").closest("details")?.setAttribute("open", "");
  blamed?.mark(true);
  blamed?.focus();
  blamed?.editor?.showRefusal(messageOf(fault));
}

/** @param {(id: string) => void} onJob */
async function run(onJob) {
  const trigger = part("run");
  if (trigger.getAttribute("aria-disabled") === "true") return;
  trigger.setAttribute("aria-disabled", "true");
  setText(trigger, "Sending…");
  complain("");
  for (const field of [...fields(), ...options]) field.mark(false);
  await submit(request()).then(onJob, showFault);
  trigger.removeAttribute("aria-disabled");
  setText(trigger, "Run");
}

/** Only a page from HTTPS or this machine has the clipboard's API. */
async function copyCurl() {
  part("curl-box").setAttribute("open", "");
  part("curl-box").scrollIntoView({ block: "nearest" });
  try {
    await navigator.clipboard.writeText(part("curl").textContent ?? "");
    setText(part("copied"), "Copied");
  } catch {
    getSelection()?.selectAllChildren(part("curl"));
    setText(part("copied"), document.execCommand("copy") ? "Copied" : "Selected; press Ctrl+C");
  }
}

/**
 * A table or a grid is never meant to replace the text in an editor, so it goes to a field that takes one.
 * @param {File} file @param {FormField | undefined} aimedAt
 */
function fieldFor(file, aimedAt) {
  if (!aimedAt?.editor) return aimedAt;
  const table = TABLE_ENDING.test(file.name) && fields().find((field) => field.schema["x-columns"]);
  const isGrid = [TABLE_ENDING, IMAGE_ENDING, /\.npy(\.gz)?$/i].some((ending) => ending.test(file.name));
  return table || (isGrid && mainField()) || aimedAt;
}

/**
 * Where the main input is a grid and another field is a long text, a file that is dropped on no field goes to that if
 * it has an equals sign, as no grid does. An NPZ file goes to a group.
 * @param {File} file
 */
async function textOrGroupBesideGrid(file) {
  const editor = fields().find((field) => field.editor);
  const group = fields().find((field) => field instanceof GroupField);
  if (group && ARCHIVE_ENDING.test(file.name)) return group;
  return editor && editor !== mainField() && (await editableText(file))?.includes("=") ? editor : undefined;
}

/** @param {File} file @param {FormField | undefined} under the field that it was dropped on */
async function takeDropped(file, under) {
  const aimedAt = under ?? (await textOrGroupBesideGrid(file)) ?? tableBesideGrid(file) ?? mainField();
  await takeFile(file, fieldFor(file, aimedAt));
}

/**
 * Where the main input is a grid and other fields are tables, a table that is dropped on no field goes to the one that
 * it is named after. Nor does it replace an image: it goes to the first table.
 * @param {File} file
 */
function tableBesideGrid(file) {
  const main = mainField();
  if (!main || main.editor || main.schema["x-columns"] || !TABLE_ENDING.test(file.name)) return undefined;
  const tables = fields().filter((field) => field.schema["x-columns"]);
  const named = tables.find((field) => file.name.toLowerCase().includes(field.name));
  if (named || !IMAGE_ENDING.test(main.file?.name ?? "")) return named;
  return tables[0];
}

/** A file goes to the field that it is dropped on. From anywhere else it goes to the main input, or one beside it. */
function acceptDrops() {
  /** @param {DragEvent} event */
  const aim = (event) => {
    const under = fields().find((field) => field.takesFile && field.node.contains(/** @type {Node} */ (event.target)));
    const target = under ?? mainField();
    for (const field of fields()) field.node.classList.toggle("target", event.type === "dragover" && field === target);
    return under;
  };
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"]))
    document.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      const [under, files] = [aim(event), event.dataTransfer.files];
      if (type !== "drop" || !problem) return;
      if (under instanceof GroupField) for (const file of files) takeFile(file, under);
      else if (files.length > 1) complain("Drop one file at a time, each on its own field.");
      else takeDropped(files[0], under);
    });
}

/** @param {string[]} names @param {string[]} devices @param {string | null} wanted */
export async function offer(names, devices, wanted) {
  chooser.replaceChildren(...names.map((name) => element("option", {}, name)));
  const [unset] = options[0].control.children;
  options[0].control.replaceChildren(unset, ...devices.map((id) => element("option", {}, id)));
  await choose(wanted !== null && names.includes(wanted) ? wanted : names[0]);
}

/** @param {(name: string) => void} onProblem @param {(id: string) => void} onJob */
export function attachForm(onProblem, onJob) {
  part("options").append(...options.map((option) => option.node));
  chooser.addEventListener("change", () => {
    onProblem(chooser.value);
    choose(chooser.value).catch(showFault);
  });
  part("load-example").addEventListener("click", loadExample);
  part("clear").addEventListener("click", () => {
    for (const field of declaredFields()) field.fill([]);
    tell("");
  });
  part("copy-curl").addEventListener("click", copyCurl);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    run(onJob);
  });
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  });
  acceptDrops();
}
