// Submits a job, polls it, and gives its result. It needs only fetch: Node 20, Deno, or a browser.
//   import { run } from "./poll.mjs";
//   const { tour, length } = await run("tsp", { distances: [[0, 2, 9], [2, 0, 6], [9, 6, 0]] });

const env = globalThis.process?.env ?? {};

const sleep = (seconds) => new Promise((resolve) => setTimeout(resolve, seconds * 1000));

// Tries again while the server is absent or busy, for five minutes.
async function call(address, init) {
  for (const giveUpAt = Date.now() + 300e3; ; ) {
    let fault, retryAfter;
    try {
      const response = await fetch(address, init);
      if (![429, 502, 503, 504].includes(response.status)) return [response.status, await response.json()];
      fault = new Error(`HTTP status ${response.status}: ${await response.text()}`);
      retryAfter = Number(response.headers.get("Retry-After"));
    } catch (cause) {
      if (cause instanceof SyntaxError) throw cause;
      fault = cause;
    }
    if (Date.now() > giveUpAt) throw fault;
    await sleep(retryAfter || 1);
  }
}

// JSON.stringify would write a typed array as an object, and NaN as null, which leaves a field out.
function plain(name, value) {
  if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError(`${name}: ${value} is not finite`);
  return ArrayBuffer.isView(value) ? Array.from(value) : value;
}

/** Throws an Error that has the server's `code` and `field`. The job's warnings go to the console. */
export async function run(problem, fields, { url = env.WARPMILL_URL, token = env.WARPMILL_TOKEN } = {}) {
  const root = (url || "http://localhost:8080").replace(/\/$/, "");
  const headers = token ? { Authorization: `Bearer ${token}` } : {};

  // Under one key, a submission that is sent twice makes one job.
  let [status, body] = await call(`${root}/v1/run/${problem}?wait=0`, {
    method: "POST",
    headers: { ...headers, "Idempotency-Key": crypto.randomUUID() },
    body: JSON.stringify(fields, plain),
  });

  // The server holds each poll until the job ends or the wait does; 409 means that it is not ready.
  const job = `${root}/v1/jobs/${body.id}`;
  while (status === 202 || status === 409) {
    if (status === 409) await sleep(1);
    [status, body] = await call(`${job}/result?wait=25`, { headers });
  }
  if (status !== 200) throw Object.assign(new Error(body.detail), { code: body.code, field: body.field });

  const [, { warnings = [] }] = await call(`${job}?inline=0`, { headers });
  for (const { code, detail } of warnings) console.warn(`warning: ${detail} [${code}]`);
  return body;
}
