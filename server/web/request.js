// A form's values as one request, which the page both sends and writes out as curl.
import { Refusal, addressOf, hasToken, json } from "./api.js";
import { isJson, takes, takesIndexOrName } from "./field.js";
import { rememberName } from "./stored_names.js";

/**
 * @typedef {import("./field.js").FormField} FormField
 * @typedef {{problem: string, query: [string, string][], bare?: File | string,
 *   parts: [string, File | string][]}} Request
 */

/** The server keeps a request of up to 64 KiB with its job. This leaves room for the query's fixed part. */
const LARGEST_KEPT_BYTES = 63 << 10;
const PART_HEADER_BYTES = 400;

/**
 * Keeps the digits as they were typed. Null if only the server can read it.
 * @param {FormField} field
 */
function jsonOf(field) {
  if (field.source || field.editor) return JSON.stringify(field.text);
  const text = field.text.trim();
  if (!takes(field.schema, "string")) return isJson(text) ? text.replace(/\s*\n\s*/g, " ") : null;
  const isIndexOrQuoted = takesIndexOrName(field.schema) && /^[\d"]/.test(text);
  const isList = takes(field.schema, "array") && text.startsWith("[");
  return (isIndexOrQuoted || isList) && isJson(text) ? text : JSON.stringify(text);
}

/**
 * For a query or a form. A name goes in quotes, so that one such as [depot] is not itself read as JSON.
 * @param {FormField} field
 */
const textOf = (field) => (takesIndexOrName(field.schema) && jsonOf(field)) || field.text;

/**
 * The main input's file or href goes bare where it can, so that the server may tell points from distances. It cannot
 * beside a long text, which would not fit in the query.
 * @param {string} problem @param {FormField[]} fields @param {FormField[]} options @returns {Request}
 */
export function describe(problem, fields, options) {
  /** @type {(field: FormField) => [string, string]} */
  const pair = (field) => [field.name, textOf(field)];
  const query = options.filter((option) => option.text).map(pair);
  const given = fields.filter((field) => field.file || field.text);
  const [only, ...others] = given.filter((field) => field.takesFile);
  const bare = only?.isArray && !others.length && only.schema["x-main"] && (only.file ?? only.source?.href);
  if (bare) {
    query.unshift(...given.filter((field) => !field.isArray).map(pair));
    return { problem, query, parts: [], bare };
  }
  if (given.every((field) => !field.file && jsonOf(field) !== null)) {
    const members = given.map((field) => `"${field.name}": ${jsonOf(field)}`);
    return { problem, query, parts: [], bare: `{${members.join(", ")}}` };
  }
  return { problem, query, parts: given.map((field) => [field.name, field.file ?? textOf(field)]) };
}

/** @param {Request} request @param {[string, string][]} more */
const pathOf = ({ problem, query }, more) =>
  `v1/run/${encodeURIComponent(problem)}?${new URLSearchParams([...query, ...more])}`;

/**
 * A browser will not read a file that has changed since it was chosen.
 * @param {File} file
 */
async function checkReadable(file) {
  await new Response(file.slice(0, 1)).arrayBuffer().catch(() => {
    throw new Refusal({ detail: `${file.name} has changed, or cannot be read. Choose it again.` });
  });
}

/** @param {Request} request */
async function checkFiles({ bare, parts }) {
  for (const value of [bare, ...parts.map(([, each]) => each)]) if (value instanceof File) await checkReadable(value);
}

/** @param {File} file @returns {Promise<string>} its href */
export async function storeFile(file) {
  const init = { method: "POST", body: file, headers: { "Content-Type": "application/octet-stream" } };
  const { id, href } = await json("v1/data", init, () => checkReadable(file));
  rememberName(id, file.name);
  return href;
}

/**
 * The most that the field adds to a request, where a text may be escaped as JSON or for a query.
 * @param {FormField} field
 */
function bytesOf({ file, text, takesFile }) {
  if (!file && !text) return 0;
  return PART_HEADER_BYTES + (file?.size ?? new Blob([JSON.stringify(text)]).size * (takesFile ? 1 : 3));
}

/** @param {FormField[]} fields */
const isSmall = (fields) => fields.reduce((sum, field) => sum + bytesOf(field), 0) <= LARGEST_KEPT_BYTES;

/**
 * Stores the largest inputs until the request is small enough to keep. Each such field is replaced by a view of it that
 * has the href, so the form stays as it is.
 * @param {FormField[]} fields @param {FormField[]} options
 */
async function withLargeInputsStored(fields, options) {
  const storable = fields.filter((field) => field.takesFile && !field.source && bytesOf(field) > 0);
  for (const field of storable.sort((a, b) => bytesOf(b) - bytesOf(a))) {
    if (isSmall([...fields, ...options])) break;
    const href = await storeFile(field.file ?? new File([field.text], field.name));
    const view = Object.assign(Object.create(field), { file: null, source: { href } });
    fields = fields.map((each) => (each === field ? view : each));
  }
  return fields;
}

/**
 * @param {string} problem @param {FormField[]} fields @param {FormField[]} options
 * @returns {Promise<string>} the job's id
 */
export async function submit(problem, fields, options) {
  const sent = await withLargeInputsStored(fields, options);
  const request = describe(problem, sent, options);
  const form = new FormData();
  for (const [name, value] of request.parts) form.append(name, value);
  const key = Array.from(crypto.getRandomValues(new Uint32Array(4)), (word) => word.toString(16)).join("-");
  const init = { method: "POST", body: request.bare ?? form, headers: { "Idempotency-Key": key } };
  const keeps = isSmall([...sent, ...options]);
  const path = pathOf(request, [["wait", "0"], ["inline", "0"], ["keep_request", String(keeps)]]);
  return (await json(path, init, () => checkFiles(request))).id;
}

/**
 * For a POSIX shell.
 * @param {string} text
 */
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/**
 * curl reads semicolons and commas in a form's file name, unless that is in double quotes.
 * @param {File} file
 */
const formFile = ({ name }) => (/^[\w.]+$/.test(name) ? name : `"./${name.replace(/["\\]/g, "\\$&")}"`);

/**
 * The token is named and never written out.
 * @param {Request} request
 */
export function asCurl(request) {
  const { bare, parts } = request;
  const lines = [`curl ${quoted(addressOf(pathOf(request, [["wait", "300"]])))}`];
  if (hasToken()) lines.push('-H "Authorization: Bearer $WARPMILL_TOKEN"');
  if (bare instanceof File) lines.push(`--data-binary ${quoted(`@${bare.name === "-" ? "./-" : bare.name}`)}`);
  else if (bare) lines.push(`-d ${quoted(bare)}`);
  for (const [name, value] of parts) {
    if (value instanceof File) lines.push(`-F ${quoted(`${name}=@${formFile(value)}`)}`);
    else lines.push(`--form-string ${quoted(`${name}=${value}`)}`);
  }
  return lines.join(" \\\n  ");
}
