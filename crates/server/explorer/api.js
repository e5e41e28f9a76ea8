// Asks the server, and asks the user for the token if the server wants one.

import { encode } from "./address.js";
import { find } from "./dom.js";

/**
 * @typedef {{key: string, kind: string, score: number, title?: string, parts?: Record<string, number>}} Hit
 * @typedef {{name: string, checksum: string, model: string, dim: number, sessions: number, kinds: string[],
 *   items: Record<string, number>, collections: string[]}} Info
 */

const TOKEN = "session2vec token";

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
 * The JSON of a route. A refusal is thrown, with the server's words.
 * @param {string} route
 * @param {AbortSignal | null} signal
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function ask(route, signal, body) {
  const token = sessionStorage.getItem(TOKEN);
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(`v1/${route}`, { signal, headers, ...(body && { method: "POST", body: JSON.stringify(body) }) });
  if (response.status === 401) {
    await (signingIn ??= signIn());
    return ask(route, signal, body);
  }
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error.message);
  return answer;
}

/**
 * @param {string} route
 * @param {string} q
 * @param {Parameters<typeof encode>[0]} parameters
 * @param {AbortSignal | null} signal
 * @returns {Promise<Hit[]>}
 */
export async function ranking(route, q, parameters, signal) {
  return (await ask(`${route}?${new URLSearchParams({ q })}&${encode(parameters)}`, signal)).results;
}
