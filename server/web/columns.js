// Help on the columns of a table, for a field that may be one and for an output that is one.
import { element } from "./dom.js";

/** @typedef {import("./api.js").Column} Column @typedef {import("./api.js").Field} Field */

/** @param {string} summary @param {Column[]} columns @param {string} [others] what any other columns are */
function columnList(summary, columns, others) {
  const entries = columns.flatMap(({ name, description, unit, spellings }) => {
    const notes = `${unit ? ` (in ${unit})` : ""}${spellings ? `; also headed ${spellings.join(", ")}` : ""}`;
    return [element("dt", { class: "mono" }, name), element("dd", {}, description + notes)];
  });
  if (others) entries.push(element("dt", {}, columns.length ? "others" : "columns"), element("dd", {}, others));
  return element("details", { class: "columns note" }, element("summary", {}, summary), element("dl", {}, ...entries));
}

/**
 * A table may have several forms, such as lat and lon, or x and y. A column that lists no forms is in all of them.
 * @param {Field} schema
 */
export function inputColumns(schema) {
  const columns = schema["x-columns"];
  if (!columns) return "";
  const others = schema["x-other-columns"] ? "numbers, under headers that you choose" : "";
  const forms = [...new Set(columns.flatMap((column) => column.forms ?? [1]))].sort((a, b) => a - b);
  const needs = forms.map((form) =>
    columns.filter((column) => column.required && (column.forms ?? forms).includes(form)).map(({ name }) => name),
  );
  const needed = needs.map((names) => names.join(", ")).filter(Boolean).join("; or ");
  const plain = others ? "It is a table whose columns you name" : "It may be a table";
  return columnList(needed ? `As a table it needs ${needed}` : plain, columns, others);
}

/** @param {Record<string, Field>} outputs */
export function outputColumns(outputs) {
  return Object.entries(outputs).flatMap(([table, schema]) => {
    const { properties } = schema;
    const columns = Object.entries(properties ?? {}).map(([name, about]) => ({
      name,
      description: about.description ?? "",
      unit: about["x-unit"],
    }));
    const others = schema.additionalProperties?.description;
    return properties ? [columnList(`The result has the table ${table}`, columns, others)] : [];
  });
}
