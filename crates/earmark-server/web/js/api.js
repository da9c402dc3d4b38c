// Requests to the server, and links within the page.
/** @import { Params } from "./types.js" */

export class Fault extends Error {
  /** @param {{ error: string, code: string }} body */
  constructor({ error, code }) {
    super(error);
    this.code = code;
    if (code === "needs_token") dispatchEvent(new Event("signedout"));
  }
}

export const unreachable = () =>
  new Fault({
    error: "the server does not answer; check your connection, and that `earmark serve` is running",
    code: "unreachable",
  });

/** A proxy's errors are not JSON. @param {number} status @param {string} text */
export function faultOf(status, text) {
  const isOurs = text.startsWith('{"error":');
  return new Fault(isOurs ? JSON.parse(text) : { error: `the server answered ${status}; try again`, code: "other" });
}

/** `path` with those of `params` that have a value. @param {string} path @param {Params[]} params */
function withQuery(path, params) {
  const pairs = params.flatMap((them) => (them instanceof URLSearchParams ? [...them] : Object.entries(them)));
  const filled = pairs.filter(([, value]) => value != null && value !== "");
  const query = String(new URLSearchParams(filled.map(([name, value]) => [name, String(value)])));
  return query ? `${path}?${query}` : path;
}

/** @param {string} path @param {Params[]} params */
export const url = (path, ...params) => withQuery(`api/${path}`, params);

/** @param {string} view @param {Params[]} params */
export const link = (view, ...params) => withQuery(`#/${view}`, params);

/** The path of a recording, in the API and in the page. @param {string} id */
export const recordingPath = (id) => `recordings/${encodeURIComponent(id)}`;

/** @param {string} address @param {RequestInit} options */
export async function request(address, options) {
  const response = await fetch(address, options).catch((error) => {
    throw options.signal?.aborted ? error : unreachable();
  });
  if (!response.ok) throw faultOf(response.status, await response.text());
  return response;
}

/** @template T @param {string} address @param {AbortSignal} [signal] @returns {Promise<T>} */
export const get = async (address, signal) => (await request(address, { signal })).json();

/** @param {string} method @param {string} address @param {unknown} [body] */
export const send = (method, address, body) =>
  request(address, { method, headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });

/** Saves a file. A plain link would save an error in its place. @param {string} address */
export async function download(address) {
  const response = await request(address, {});
  const name = response.headers.get("Content-Disposition")?.split("UTF-8''")[1] ?? "";
  const anchor = Object.assign(document.createElement("a"), {
    href: URL.createObjectURL(await response.blob()),
    download: decodeURIComponent(name),
  });
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60_000);
  return response.headers;
}
