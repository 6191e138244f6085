// The form for a new job: the chosen problem's fields, what fills them, and the buttons below them.
import { Refusal, addressOf, messageOf, problemNamed } from "./api.js";
import { outputColumns } from "./columns.js";
import { button, element, part, setText } from "./dom.js";
import { acceptDrops } from "./drops.js";
import { examples, examplesOf, valuesOf } from "./examples.js";
import { FormField } from "./field.js";
import { arrange } from "./fold.js";
import { GroupField } from "./group.js";
import { inputOf } from "./job_input.js";
import { asCurl, describe, submit } from "./request.js";
import { listSources } from "./sources.js";
import { editableText } from "./text_file.js";

/** @typedef {import("./api.js").Problem} Problem @typedef {import("./examples.js").Example} Example */

const LARGEST_REQUEST_FILE = 1 << 20;
const TABLE_OPTIONS = ["header", "decimal", "rename"];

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
/**
 * The problems whose forms have changed since they were last filled or sent.
 * @type {Set<string>}
 */
const edited = new Set();
/** Counts the choices of a problem, an example or a job, so that a slow one gives way to a later one. */
let turn = 0;
/** @type {{chosen: (problem: string, draw?: string) => void, sent: (id: string) => void}} */
let listeners;

const declaredFields = () => forms.get(problem?.name ?? "") ?? [];
/** With the members of groups, each before its group, since the group's node holds theirs. */
const fields = () => declaredFields().flatMap((field) => [...field.members, field]);
const refold = () => problem && arrange(declaredFields(), problem);

/** @param {string} name */
export const hasUnsentEdits = (name) => edited.has(name);

export const focusFirstField = () => declaredFields().find(({ node }) => part("fields").contains(node))?.focus();

function showCurl() {
  setText(part("curl"), asCurl(describe(problem?.name ?? "", fields(), options)));
  setText(part("copied"), "");
}

function changed() {
  edited.add(problem?.name ?? "");
  showCurl();
}

/** @param {string} text */
const complain = (text) => setText(part("request-error"), text);

/** @param {string} note */
function tell(note) {
  setText(part("form-note"), note);
  complain("");
}

/** @param {[string, unknown][]} values by the fields' names @param {string} note */
function fill(values, note, isExample = false) {
  for (const field of declaredFields()) field.fill(values, isExample);
  edited.delete(problem?.name ?? "");
  refold();
  tell(note);
}

/**
 * Options that were set for the user's own tables would misread the example's.
 * @param {[string, unknown][]} values @param {string} note
 */
function fillWithExample(values, note) {
  for (const option of options) if (TABLE_OPTIONS.includes(option.name)) option.set(undefined);
  fill(values, note, true);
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
  fill(Object.entries(body).filter(([, value]) => !isLeftOut(value)), `Filled from ${file.name}.`);
}

/**
 * The example's values would otherwise be applied, unasked, to the user's own data. An optional table whose columns
 * the user names is no such data: it varies what the other fields say, so they stay.
 * @param {FormField} filled
 */
function clearExamples(filled) {
  const onlyVaries = filled.schema["x-other-columns"] && !filled.required;
  const cleared = onlyVaries ? [] : fields().filter((field) => field.isExample && (field.file || field.text));
  for (const field of cleared) field.set(undefined);
  if (!part("more").hasAttribute("open")) refold();
  tell(cleared.length ? "The example's values were cleared." : "");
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

/** @param {Problem} about */
function exampleButtons(about) {
  /** @param {Example} example */
  const real = (example) => button(example.title, () => {
    listeners.chosen(about.name, example.draw);
    choose(about.name, example).catch(showFault);
  });
  const smallest = button("Smallest example", () => {
    turn++;
    listeners.chosen(about.name);
    fillWithExample(Object.entries(about.example), "A tiny request, which shows the form of each value.");
  });
  return [...examplesOf(about.name).map(real), smallest];
}

/** @param {Problem} about */
function showForm(about) {
  chooser.value = about.name;
  if (about === problem) return;
  problem = about;
  if (!forms.has(about.name)) forms.set(about.name, makeFields(about));
  setText(part("summary"), `${about.summary}.`);
  const page = examplesOf(about.name)[0]?.manual ?? about.name;
  part("problem-manual").setAttribute("href", addressOf(`manual/docs/problems/${page}.md`));
  part("example-buttons").replaceChildren(...exampleButtons(about));
  part("output-tables").replaceChildren(...outputColumns(about.output.properties));
  part("output-box").hidden = !part("output-tables").hasChildNodes();
  part("more").removeAttribute("open");
  refold();
  tell("");
  showCurl();
}

/**
 * A problem's form starts with its first example.
 * @param {string | null} wanted a problem's name; any other text gives that of the gallery's first example
 * @param {Example} [example] to fill the form with
 * @returns {Promise<string>} the problem's name
 */
export async function choose(wanted, example) {
  const name = [...chooser.options].find(({ value }) => value === wanted)?.value ?? examples[0].problem;
  const mine = ++turn;
  if (!forms.has(name)) example ??= examplesOf(name)[0];
  const [about, values] = await Promise.all([problemNamed(name), example && valuesOf(example)]);
  if (mine !== turn) return name;
  showForm(about);
  if (example && values) fillWithExample(values, example.about);
  return name;
}

/**
 * Fills the form with a job's input and options. What the server has not kept is marked.
 * @param {import("./api.js").Job} job
 */
export async function showInput(job) {
  const mine = ++turn;
  try {
    const about = await problemNamed(job.problem);
    const { values, lost } = await inputOf(job, about);
    if (mine !== turn) return;
    showForm(about);
    for (const option of options) option.fill(values);
    part("options-box").toggleAttribute("open", options.some((option) => option.text));
    fill(values, "This is the job's input. Change it, and press Run for a new job.");
    if (lost.length === 0) return;
    for (const field of declaredFields()) field.mark(lost.some((name) => field.owns(name)));
    refold();
    tell(`The job was sent without keep_request, so the server has not kept its ${lost.join(", ")}.`);
  } catch (fault) {
    showFault(fault);
  }
}

/** @param {unknown} fault */
function showFault(fault) {
  const blamed = [...fields(), ...options].find((field) => fault instanceof Refusal && field.name === fault.field);
  complain(blamed?.editor ? "" : messageOf(fault));
  const advisesAnOption = options.some(({ name }) => messageOf(fault).includes(`option ${name}`));
  if (advisesAnOption) part("options-box").setAttribute("open", "");
  blamed?.mark(true);
  blamed?.focus();
  blamed?.editor?.showRefusal(messageOf(fault));
}

export async function runForm() {
  const trigger = part("run");
  if (trigger.getAttribute("aria-disabled") === "true") return;
  trigger.setAttribute("aria-disabled", "true");
  setText(trigger, "Sending…");
  complain("");
  for (const field of [...fields(), ...options]) field.mark(false);
  const name = problem?.name ?? "";
  await submit(name, fields(), options).then((id) => (edited.delete(name), listeners.sent(id)), showFault);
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
 * Call it whenever the token may have changed. It forgets the jobs' inputs that the last user was shown.
 * @param {string[]} names of the problems @param {string[]} devices
 */
export function offer(names, devices) {
  const isEditing = edited.has(problem?.name ?? "");
  for (const name of forms.keys()) if (!edited.has(name)) forms.delete(name);
  problem = undefined;
  if (!isEditing) for (const option of options) option.set(undefined);
  chooser.replaceChildren(...names.map((name) => element("option", {}, name)));
  const [unset] = options[0].control.children;
  options[0].control.replaceChildren(unset, ...devices.map((id) => element("option", {}, id)));
}

/** @param {typeof listeners} given */
export function attachForm(given) {
  listeners = given;
  part("options").append(...options.map((option) => option.node));
  chooser.addEventListener("change", () => {
    listeners.chosen(chooser.value, forms.has(chooser.value) ? "" : examplesOf(chooser.value)[0]?.draw);
    choose(chooser.value).catch(showFault);
  });
  part("more").addEventListener("toggle", () => part("more").hasAttribute("open") || refold());
  part("clear").addEventListener("click", () => fill([], ""));
  part("copy-curl").addEventListener("click", copyCurl);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    runForm();
  });
  form.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    form.requestSubmit();
  });
  acceptDrops({ fields, takeFile, complain });
}
