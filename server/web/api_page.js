// The API description as a page, made from the OpenAPI document that the server gives.
import { addressOf, json, messageOf } from "./api.js";
import { inputColumns } from "./columns.js";
import { element, part } from "./dom.js";
import { jsonText } from "./field.js";

/** @typedef {Record<string, any>} Part any object of the document */

const METHODS = ["get", "post", "delete"];
const page = part("document");

/** @type {Part} */
let description = {};

/** @param {Part} each which may be a reference @returns {Part} */
function resolved(each) {
  const [, , kind, name] = each.$ref?.split("/") ?? [];
  return name ? description.components[kind][name] : each;
}

/** Text in which backquotes mark code. */
const prose = (text = "") => text.split("`").map((piece, i) => (i % 2 ? element("code", {}, piece) : piece));

/** @param {(Node | string)[][]} pieces @param {string} between */
const joined = (pieces, between) => pieces.flatMap((piece, i) => (i ? [between, ...piece] : piece));

/** @param {string} text */
const note = (text) => element("span", { class: "note" }, text);

/** @param {string} name */
const schemaLink = (name) => element("a", { href: `#${name}` }, name);

/** @param {Part} schema @returns {(Node | string)[]} */
function typeOf(schema) {
  if (schema.$ref) return [schemaLink(schema.$ref.split("/").at(-1))];
  if (schema.anyOf) return joined(schema.anyOf.map(typeOf), " | ");
  if (schema.enum) return [schema.enum.join(" | ")];
  if (schema.format === "binary") return ["file"];
  /** @param {string} type */
  const one = (type) => {
    if (type === "array") return ["[", ...typeOf(schema.items ?? {}), "]"];
    return schema.additionalProperties?.$ref ? ["{name: ", ...typeOf(schema.additionalProperties), "}"] : [type];
  };
  return joined([schema.type ?? "any"].flat().map(one), " | ");
}

/** @param {Part} schema */
function limitsOf(schema) {
  const { minimum, exclusiveMinimum, maximum, exclusiveMaximum } = schema.anyOf?.[0] ?? schema;
  const facts = {
    in: schema["x-unit"],
    "at least": minimum,
    above: exclusiveMinimum,
    "at most": maximum,
    below: exclusiveMaximum,
    default: schema.default ?? schema["x-default"],
  };
  return Object.entries(facts).filter(([, value]) => value !== undefined).map((fact) => fact.join(" ")).join(", ");
}

/** @param {{name: string, schema: Part, description?: string, required?: boolean, in?: string}} member */
function memberEntry({ name, schema, required, in: where, description: text = schema.description }) {
  const notes = [required && "required", where !== "query" && where].filter(Boolean).join(", ");
  return [
    element("dt", {}, element("code", {}, name), " ", note(notes)),
    element("dd", {},
      element("p", {}, element("code", { class: "type" }, ...typeOf(schema)), " ", note(limitsOf(schema))),
      element("p", {}, ...prose(text)),
      inputColumns(schema),
      ...membersOf(schema.items ?? schema)),
  ];
}

/** @param {(Node | string)[][]} entries */
const entryList = (entries) => (entries.length ? [element("dl", { class: "members" }, ...entries.flat())] : []);

/** @param {Part} schema @returns {HTMLElement[]} */
function membersOf({ properties = {}, patternProperties = {}, required = [] }) {
  const groups = Object.values(patternProperties).map((schema) => [`${schema["x-group"]}.NAME`, schema]);
  const members = [...Object.entries(properties), ...groups];
  return entryList(members.map(([name, schema]) => memberEntry({ name, schema, required: required.includes(name) })));
}

/** @param {Part} content by media type */
const formsOf = (content = {}) =>
  Object.entries(content).map(([type, { schema }]) =>
    element("p", { class: "note" }, `${type}: `, element("code", { class: "type" }, ...typeOf(schema))));

/** @param {string} title @param {(Node | string)[]} parts */
const titled = (title, parts) => (parts.length ? [element("h3", {}, title), ...parts] : []);

/** @param {string} id @param {(Node | string)[]} summary @param {() => (Node | string)[]} makeParts */
function folded(id, summary, makeParts) {
  const details = element("details", { id, class: "item" }, element("summary", {}, ...summary));
  details.addEventListener("toggle", () => details.append(...makeParts()), { once: true });
  return details;
}

/**
 * A problem's fields are listed once, with the body, though most may be in the query instead.
 * @param {Part} operation @param {Part[]} shared the parameters of its path
 */
function operationParts({ description: text, parameters = [], requestBody, responses }, shared) {
  const { schema: body = {}, example } = requestBody?.content["application/json"] ?? {};
  const fields = resolved(body);
  const others = [...shared, ...parameters].map(resolved).filter(({ name }) => !fields.properties?.[name]);
  const output = body.$ref?.match(/(\w+)Input$/)?.[1];
  const replies = Object.entries(responses).map(([status, reply]) => [
    element("dt", {}, element("code", {}, status === "default" ? "others" : status)),
    element("dd", {}, element("p", {}, ...prose(resolved(reply).description)), ...formsOf(resolved(reply).content)),
  ]);
  return [
    element("p", {}, ...prose(text)),
    ...titled("Example", example ? [element("pre", {}, jsonText(example, ", "))] : []),
    ...titled("Body", [...formsOf(requestBody?.content), ...membersOf(fields)]),
    fields.properties ? element("p", { class: "note" }, "A scalar or an href may be in the query instead.") : "",
    ...titled("Parameters", entryList(others.map((each) => memberEntry(/** @type {any} */ (each))))),
    ...titled("Replies", entryList(replies)),
    output ? element("p", {}, ...prose("The job's `result` has the schema "), schemaLink(`${output}Output`), ".") : "",
  ];
}

/** @param {string} tag */
const operationsOf = (tag) =>
  Object.entries(description.paths).flatMap(([path, item]) =>
    METHODS.filter((method) => item[method]?.tags.includes(tag)).map((method) => {
      const summary = [
        element("code", {}, element("span", { class: `method ${method}` }, method.toUpperCase()), ` ${path}`),
        note(item[method].summary),
      ];
      return folded(item[method].operationId, summary, () => operationParts(item[method], item.parameters ?? []));
    }));

/** @param {[string, Part]} entry */
const schemaItem = ([name, schema]) =>
  folded(name, [element("code", {}, name)], () => [
    element("p", {}, ...prose(schema.description)),
    ...membersOf(schema),
  ]);

/** @param {string} id */
function reveal(id) {
  const item = document.getElementById(id);
  item?.setAttribute("open", "");
  item?.querySelector("summary")?.focus({ preventScroll: true });
  item?.scrollIntoView();
}

function pageParts() {
  const { info, tags, components } = description;
  const { token } = components.securitySchemes;
  const file = (/** @type {string} */ name) => element("a", { href: addressOf(name) }, name);
  return [
    element("h1", {}, "The HTTP API"),
    element("p", {}, info.description),
    element("p", {}, ...prose("A token goes in the header `Authorization: Bearer`. "), token.description),
    element("p", {}, "For programs, this description is ", file("openapi.yaml"), " or ", file("openapi.json"), "."),
    ...tags.flatMap((/** @type {Part} */ tag) => [element("h2", {}, tag.description), ...operationsOf(tag.name)]),
    element("h2", {}, "Schemas"),
    element("div", { class: "schemas" }, ...Object.entries(components.schemas).map(schemaItem)),
  ];
}

document.title = "The HTTP API · warpmill";
part("to-api").ariaCurrent = "page";
try {
  description = await json("openapi.json");
  page.replaceChildren(...pageParts());
  reveal(location.hash.slice(1));
} catch (fault) {
  page.replaceChildren(element("p", { class: "error", role: "alert" }, messageOf(fault)));
}
addEventListener("hashchange", () => reveal(location.hash.slice(1)));
