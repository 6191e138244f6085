// The HTTP API: its documents, the token, and the retries that outlast a restart of the server.

/**
 * @typedef {{name: string, description: string, required?: boolean, spellings?: string[], forms?: number[],
 *   unit?: string}} Column
 * @typedef {{type?: string | string[], anyOf?: Field[], enum?: string[], default?: unknown, description?: string,
 *   properties?: Record<string, Field>, "x-columns"?: Column[], "x-unit"?: string, "x-main"?: boolean,
 *   "x-href"?: boolean, "x-other-columns"?: boolean, contentMediaType?: string, additionalProperties?: Field,
 *   items?: Field, propertyNames?: object, "x-group"?: string}} Field
 * @typedef {{properties: Record<string, Field>, patternProperties?: Record<string, Field>, required?: string[]}} Schema
 * @typedef {{name: string, summary: string, input: Schema, output: Schema, example: Record<string, unknown>}} Problem
 * @typedef {{shape: number[], dtype: string, main?: boolean, vti?: boolean, animation?: boolean,
 *   same_as?: string}} ArrayLink
 * @typedef {{rows: number, columns: string[], main?: boolean, picture?: boolean, summary?: boolean}} TableLink
 * @typedef {{code: string, detail: string, field: string}} Warning
 * @typedef {{id: string, owner: string | null, label: string | null, problem: string, status: string,
 *   progress: number, device: string | null, created_at: string, expires_at?: string | null,
 *   input: Record<string, any>, timing?: {run_s: number}, live?: Record<string, number | null>,
 *   result?: Record<string, unknown>, arrays?: Record<string, ArrayLink>, tables?: Record<string, TableLink>,
 *   warnings?: Warning[], waiting_for?: string, request_kept?: boolean, error?: {detail: string}}} Job
 * @typedef {{id: string, href: string, bytes: number, expires_at: string | null}} Data
 * @typedef {{id: string, name: string, streams: number, busy: number, memory_total: number,
 *   memory_used: number}} Device
 * @typedef {{owner: string | null, queued: number, running: number, jobs: number, run_s: number,
 *   stored_bytes: number}} Usage
 */

const ROOT = new URL("..", import.meta.url);
const TOKEN_KEY = `warpmill token ${ROOT.pathname}`;
const RETRY_FOR_MS = 300e3;

/** Sends "denied" when a token is needed, and "link", whose `detail` is empty unless the server is out of reach. */
export const events = new EventTarget();

export class Refusal extends Error {
  /** @param {{detail: string, code?: string, field?: string, job?: string}} problem */
  constructor(problem) {
    super(problem.detail);
    this.code = problem.code;
    this.field = problem.field;
    this.job = problem.job;
  }
}

/** A browser may forbid storage; the token then lasts until the page is left. */
function storage() {
  try {
    return sessionStorage;
  } catch {
    return null;
  }
}

let token = storage()?.getItem(TOKEN_KEY) ?? "";

export const hasToken = () => token !== "";

/** @param {string} secret */
export function setToken(secret) {
  token = secret;
  storage()?.setItem(TOKEN_KEY, secret);
}

/** @param {string} path */
export const addressOf = (path) => new URL(path, ROOT).href;

/** @param {string} id */
export const jobPath = (id) => `v1/jobs/${encodeURIComponent(id)}`;

/** The values of the option `owner` that are not names. */
export const [EVERY_OWNER, NO_OWNER] = ["*", ":"];

/** @param {string | null} owner */
export const ownerLabel = (owner) => (owner && owner !== NO_OWNER ? owner : "(no owner)");

/** @param {Job} job */
export const hasEnded = (job) => job.status !== "queued" && job.status !== "running";

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/** @param {unknown} fault */
export const messageOf = (fault) => (fault instanceof Error ? fault.message : String(fault));

/** @param {string} detail */
const tellLink = (detail) => events.dispatchEvent(new CustomEvent("link", { detail }));

/** @param {Response} response */
async function refusalOf(response) {
  const problem = await response.json().catch(() => null);
  return new Refusal(problem?.detail ? problem : { detail: `The server answered with status ${response.status}` });
}

/**
 * The body of a successful reply.
 * @param {string} path @param {RequestInit} init
 * @param {() => Promise<unknown>} diagnose may throw a better reason for a request that got no reply
 */
export async function call(path, init = {}, diagnose = async () => {}) {
  const giveUpAt = Date.now() + RETRY_FOR_MS;
  for (let attempt = 1; ; attempt++) {
    let refusal = new Refusal({ detail: "The server does not answer" });
    let status = 0;
    let pauseMs = Math.min(50 * 2 ** attempt, 2000) * (0.5 + Math.random() / 2);
    const headers = new Headers(init.headers);
    if (token) headers.set("Authorization", `Bearer ${token}`);
    try {
      const response = await fetch(addressOf(path), { ...init, headers, cache: "no-store" });
      if (response.ok) return await response.blob().then((body) => (tellLink(""), body));
      status = response.status;
      refusal = await refusalOf(response);
      pauseMs += 1000 * (Number(response.headers.get("Retry-After")) || 0);
    } catch (fault) {
      if (init.signal?.aborted) throw fault;
      await diagnose();
    }
    if (status === 401) events.dispatchEvent(new Event("denied"));
    const mayPass = [0, 429, 502, 503, 504].includes(status);
    if (!mayPass) tellLink("");
    if (!mayPass || Date.now() + pauseMs > giveUpAt) throw refusal;
    if (attempt > 1) tellLink(`${refusal.message}; still trying.`);
    await sleep(pauseMs);
  }
}

/** @param {Parameters<typeof call>} request @returns {Promise<any>} */
export const json = async (...request) => JSON.parse(await (await call(...request)).text());

/** @type {Map<string, Problem>} */
const problems = new Map();

/** @param {string} name */
export async function problemNamed(name) {
  if (!problems.has(name)) problems.set(name, await json(`v1/problems/${encodeURIComponent(name)}`));
  return /** @type {Problem} */ (problems.get(name));
}

/**
 * The schema of each field. That of a group's members is under the group's name.
 * @param {Schema} schema @returns {Record<string, Field>}
 */
export function fieldsOf({ properties, patternProperties = {} }) {
  const groups = Object.values(patternProperties).map((members) => [members["x-group"], members]);
  return { ...Object.fromEntries(groups), ...properties };
}

/** @param {string} id @returns {Promise<Job>} */
export const cancel = (id) => json(`${jobPath(id)}/cancel?inline=0`, { method: "POST" });
