// A job's input as values for the form: all of it if the server has kept its request, and otherwise its scalars.
import { fieldsOf, jobPath, json } from "./api.js";
import { isJson, takesIndexOrName } from "./field.js";
import { sourceOf } from "./stored_names.js";
import { editableText } from "./text_file.js";

/**
 * @typedef {import("./api.js").Job} Job @typedef {import("./api.js").Field} Field
 * @typedef {{values: [string, unknown][], lost: string[]}} Input `values` has job options too
 */

const HEADER_WITHOUT_FILE_NAME = /\r\nContent-Disposition: form-data; name="[^"]*"(?=\r\n)/gi;
const UNNAMED = "(no name)";

/**
 * A whole number keeps all its digits, which a double would not past 2^53.
 * @param {string} text
 */
function parseExactly(text) {
  /** @param {string} _name @param {unknown} value */
  const exact = (_name, value, { source } = { source: "" }) => (/^-?\d{16,}$/.test(source) ? BigInt(source) : value);
  return JSON.parse(text, exact);
}

/** @param {string} text with a character for each byte */
const blobOf = (text) => new Blob([Uint8Array.from(text, (character) => character.charCodeAt(0))]);

/**
 * The server takes a file in a part that has no file name, and a browser would decode such a part as text. So each
 * gets a name first, and becomes a text again only if it is one.
 * @param {Blob} body @param {string} type @returns {Promise<[string, unknown][]>}
 */
async function partsOf(body, type) {
  const bytes = Array.from(new Uint8Array(await body.arrayBuffer()), (byte) => String.fromCharCode(byte)).join("");
  const named = bytes.replace(HEADER_WITHOUT_FILE_NAME, `$&; filename="${UNNAMED}"`);
  const parts = await new Response(blobOf(named), { headers: { "Content-Type": type } }).formData();
  return Promise.all([...parts].map(async ([name, part]) => {
    const isUnnamed = part instanceof File && part.name === UNNAMED;
    return [name, isUnnamed ? (await editableText(part)) ?? new File([part], name) : part];
  }));
}

/**
 * The body is a form, a JSON object of fields, or the main input by itself: an href or a file.
 * @param {Blob} body @param {string} type @param {Record<string, Field>} fields @returns {Promise<[string, unknown][]>}
 */
async function valuesInBody(body, type, fields) {
  if (/^multipart\//i.test(type)) return partsOf(body, type);
  const text = (await body.text()).trim();
  if (!text) return [];
  const members = text.startsWith("{") && isJson(text) ? Object.entries(parseExactly(text)) : null;
  if (members?.every(([name]) => name.split(".")[0] in fields)) {
    // In a query or a form, such a field's name or index is JSON too.
    return members.map(([name, value]) => [name, isIndexOrName(fields[name]) ? JSON.stringify(value) : value]);
  }
  const main = Object.keys(fields).find((name) => fields[name]["x-main"]) ?? "";
  return [[main, sourceOf(text) ? text : new File([body], main, { type })]];
}

/** @param {Field | undefined} schema */
const isIndexOrName = (schema) => schema && takesIndexOrName(schema);

/**
 * A name loses the quotes that it was sent in, and a model that was sent as a file opens in the editor.
 * @param {string} name @param {unknown} value @param {Field | undefined} schema @returns {Promise<[string, unknown]>}
 */
async function entryFor(name, value, schema) {
  if (value instanceof File && schema?.contentMediaType) return [name, (await editableText(value)) ?? value];
  return [name, isIndexOrName(schema) && typeof value === "string" && isJson(value) ? JSON.parse(value) : value];
}

/** @param {Job} job @param {Record<string, Field>} fields @returns {Promise<Input>} */
async function fromKeptRequest(job, fields) {
  /** @type {{query: string, content_type: string | null, content_encoding: string | null, body: string}} */
  const kept = await json(`${jobPath(job.id)}/request`);
  let body = blobOf(atob(kept.body));
  const { DecompressionStream } = /** @type {any} */ (globalThis); // Debian's TypeScript does not know it
  if (/gzip/i.test(kept.content_encoding ?? ""))
    body = await new Response(body.stream().pipeThrough(new DecompressionStream("gzip"))).blob();
  const sent = [...new URLSearchParams(kept.query), ...(await valuesInBody(body, kept.content_type ?? "", fields))];
  return { values: await Promise.all(sent.map(([name, value]) => entryFor(name, value, fields[name]))), lost: [] };
}

/**
 * A job's `input` has only the size of an array or a long text. It also has defaults, which are left out here because
 * a field that is given may exclude another.
 * @param {Job} job @param {Record<string, Field>} fields @returns {Input}
 */
function fromSummary({ input, label }, fields) {
  const given = Object.entries(input).filter(([name, value]) => value !== fields[name]?.default);
  const lost = given.filter(([, value]) => value?.constructor === Object).map(([name]) => name);
  return { values: [...given.filter(([name]) => !lost.includes(name)), ["label", label]], lost };
}

/** @param {Job} job @param {import("./api.js").Problem} problem */
export async function inputOf(job, problem) {
  return (job.request_kept ? fromKeptRequest : fromSummary)(job, fieldsOf(problem.input));
}
