// The server knows a stored file only by its digest, so this browser remembers the names of those that it sent.

const KEY = "warpmill file names";
const MOST_NAMES = 1000;
const SHOWN_DIGITS = 8;

/**
 * A browser may forbid storage; the names then last until the page is left.
 * @returns {Map<string, string> | null}
 */
function load() {
  try {
    return new Map(JSON.parse(localStorage.getItem(KEY) ?? "[]"));
  } catch {
    return null;
  }
}

let names = load() ?? new Map();

/** @param {string} id @param {string | null} name null to forget it */
export function rememberName(id, name) {
  names = load() ?? names; // another tab may have added some
  names.delete(id);
  if (name !== null) names.set(id, name);
  try {
    localStorage.setItem(KEY, JSON.stringify([...names].slice(-MOST_NAMES)));
  } catch {
    // They are still in `names`.
  }
}

/**
 * With the start of the id, since two versions of a file have one name.
 * @param {string} id
 */
export function nameOf(id) {
  const digits = id.slice(0, SHOWN_DIGITS);
  return names.has(id) ? `${names.get(id)} (${digits})` : digits;
}

/**
 * What an href stands for; null if the text is none.
 * @param {string} href @returns {import("./sources.js").Source | null}
 */
export function sourceOf(href) {
  const [, data, job, output] = /^(?:\/\S+)?\/v1\/(?:data\/(\w+)|jobs\/(\w+)\/result(?:\/(\S+))?)$/.exec(href) ?? [];
  if (data) return { href, name: nameOf(data), note: "stored data" };
  return job ? { href, name: `${output ?? "main output"} of job ${job}`, note: "" } : null;
}
