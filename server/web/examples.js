// The examples of gallery.json. They need no token, so the gallery can show them before anyone has signed in.
import { call, json } from "./api.js";
import { editableText } from "./text_file.js";

/**
 * `fields` has values, as JSON or as a user would type them, and `files` has paths in the project. `draw` is the output
 * to draw first, if not the main one. `manual` names the problem's page, if that is not named after it.
 * @typedef {{name: string, problem: string, title: string, about: string, payload?: string, draw?: string,
 *   manual?: string, fields?: Record<string, unknown>, files?: Record<string, string>}} Example
 * @typedef {{title: string, examples: Example[]}} Section
 */

/** @type {Section[]} */
export const sections = await json("web/gallery.json");
export const examples = sections.flatMap((section) => section.examples);

/** @param {string} problem */
export const examplesOf = (problem) => examples.filter((example) => example.problem === problem);

/**
 * Each field's name and value. A file of text comes as its text, which the user can then edit.
 * @param {Example} example @returns {Promise<[string, unknown][]>}
 */
export async function valuesOf({ fields = {}, files = {} }) {
  /** @param {[string, string]} entry @returns {Promise<[string, unknown]>} */
  const load = async ([name, path]) => {
    const file = new File([await call(`manual/${path}`)], path.replace(/.*\//, ""));
    return [name, /\.(csv|txt)$/.test(path) ? (await editableText(file))?.trimEnd() : file];
  };
  return [...Object.entries(fields), ...(await Promise.all(Object.entries(files).map(load)))];
}
