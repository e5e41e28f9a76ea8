// The session so far: the queries and clicks that steer the answers.

import { current, go } from "./address.js";
import { nameOf } from "./documents.js";
import { find, iconButton, make } from "./dom.js";

/** The server takes no more of either sort. */
const MOST_STEPS = 50;

/**
 * The change of state that adds a query or a document to the session.
 * @param {string} kind
 * @param {string} key
 */
export function withStep(kind, key) {
  const list = kind === "doc" ? "clicked" : "after";
  return { [list]: [...current()[list].filter((other) => other !== key), key].slice(-MOST_STEPS) };
}

/** @param {import("./address.js").State} state */
export function showSession(state) {
  const steps = (/** @type {"after" | "clicked"} */ list, /** @type {string} */ verb) =>
    state[list].map((key, at) => {
      const name = nameOf(list === "clicked" ? "doc" : "query", key);
      const remove = () => go({ [list]: state[list].filter((_, other) => other !== at) });
      return make("li", { class: "step" }, make("small", {}, verb), make("bdi", {}, name), iconButton("×", `Remove ${name}`, remove));
    });
  const all = [...steps("after", "searched"), ...steps("clicked", "clicked")];
  const hint = make("li", { class: "note" }, "Empty. Add a query, or a result with +, and watch the answers shift.");
  find("#session", HTMLElement).replaceChildren(...(all.length ? all : [hint]));
}
