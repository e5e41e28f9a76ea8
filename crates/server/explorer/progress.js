// Keeps old answers from passing for new ones: each part of the page is stale until it is drawn again.

import { find } from "./dom.js";

/** Milliseconds for which stale parts stay in sight, so that quick answers do not make the page flicker. */
const GRACE = 1000;

const main = find("main", HTMLElement);
const waiting = find("#waiting", HTMLElement);
const problem = find("#problem", HTMLElement);
let timer = 0;

/** Marks every part as stale. */
export function begin() {
  main.setAttribute("aria-busy", "true");
  main.querySelectorAll("section").forEach((part) => part.classList.add("stale"));
  timer ||= setTimeout(() => {
    main.classList.add("slow");
    waiting.textContent = "Waiting for the server…";
  }, GRACE);
}

/**
 * Draws a part, if it belongs in this view.
 * @param {string} id
 * @param {unknown} belongs
 * @param {(part: HTMLElement) => Promise<boolean | void> | void} draw Gives `false` if there is nothing to show.
 */
export async function fill(id, belongs, draw) {
  const part = find(`#${id}`, HTMLElement);
  part.hidden = !belongs || (await draw(part)) === false;
  part.classList.remove("stale");
}

/**
 * Takes away the parts that were not drawn, and says why.
 * @param {Error[]} errors
 */
export function end(errors) {
  clearTimeout(timer);
  timer = 0;
  main.querySelectorAll("section").forEach((part) => (part.hidden ||= part.classList.contains("stale")));
  main.classList.remove("slow");
  waiting.textContent = "";
  problem.hidden = !errors.length;
  find("#problem p", HTMLElement).textContent = errors[0]?.message ?? "";
  main.setAttribute("aria-busy", "false");
}
