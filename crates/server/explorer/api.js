// Asks the server, and asks the user for the token if the server wants one.

import { encode } from "./address.js";
import { find } from "./dom.js";

/**
 * @typedef {string | number | boolean | string[]} FieldValue
 * @typedef {{key: string, title?: string, fields?: Record<string, FieldValue>}} Doc
 * @typedef {Doc & {kind: string, score: number, parts?: Record<string, number>}} Hit
 * @typedef {{name: string, checksum: string, model: string, dim: number, sessions: number, kinds: string[],
 *   items: Record<string, number>, collections: string[], fields: {name: string, type: string}[]}} Info
 */

/** One proxy may have several servers behind it, each under its own path. */
const TOKEN = `session2vec token ${location.pathname}`;
/** Seconds to wait for an answer. The server itself gives up after ten. */
const PATIENCE = 15;

/** @type {Promise<void> | undefined} */
let signingIn;

function signIn() {
  const [dialog, input] = [find("#sign-in", HTMLDialogElement), find("#sign-in input", HTMLInputElement)];
  find("#sign-in .note", HTMLElement).textContent = sessionStorage.getItem(TOKEN)
    ? "That token was refused."
    : "It is kept in this tab only, and never in the address.";
  input.value = "";
  dialog.showModal();
  // There is nothing to show without it.
  dialog.onclose = () => signingIn && !dialog.open && dialog.showModal();
  return new Promise((/** @type {(value: void) => void} */ resolve) => {
    dialog.onsubmit = (event) => {
      event.preventDefault();
      sessionStorage.setItem(TOKEN, input.value.trim());
      signingIn = undefined;
      dialog.close();
      resolve();
    };
  });
}

/**
 * A response with its JSON, if it has any. A proxy's own pages have none.
 * @param {string} route
 * @param {AbortSignal} signal
 * @param {object} [body]
 */
async function exchange(route, signal, body) {
  const token = sessionStorage.getItem(TOKEN);
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const deadline = new AbortController();
  const timer = setTimeout(() => deadline.abort(), 1000 * PATIENCE);
  try {
    const post = body && { method: "POST", body: JSON.stringify(body) };
    const response = await fetch(`v1/${route}`, { signal: AbortSignal.any([signal, deadline.signal]), headers, ...post });
    return { response, answer: response.headers.get("content-type") === "application/json" ? await response.json() : undefined };
  } catch (cause) {
    throw new Error(deadline.signal.aborted ? `The server did not answer in ${PATIENCE} seconds.` : "The server does not answer.", { cause });
  } finally {
    clearTimeout(timer);
  }
}

/**
 * The JSON of a route. Any failure is thrown, in words for the user.
 * @param {string} route
 * @param {AbortSignal} signal
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function ask(route, signal, body) {
  const { response, answer } = await exchange(route, signal, body);
  signal.throwIfAborted();
  if (response.ok && answer) return answer;
  if (answer?.error?.code === "invalid_api_key") {
    await (signingIn ??= signIn());
    return ask(route, signal, body);
  }
  if (answer?.error?.message) throw new Error(`The server says: ${answer.error.message}`);
  throw new Error(`The server does not answer: a proxy sent status ${response.status} in its place.`);
}

/**
 * @param {string} route
 * @param {string} q
 * @param {Parameters<typeof encode>[0]} parameters
 * @param {AbortSignal} signal
 * @returns {Promise<Hit[]>}
 */
export async function ranking(route, q, parameters, signal) {
  return (await ask(`${route}?${new URLSearchParams({ q })}&${encode(parameters)}`, signal)).results;
}
