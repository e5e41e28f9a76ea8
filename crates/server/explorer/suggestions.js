// What a site would offer around its results: where to start, "did you mean", and related searches.

import { encode, link } from "./address.js";
import { ask, ranking } from "./api.js";
import { find, make } from "./dom.js";
import { fill } from "./progress.js";

/** @import { Hit, Info } from "./api.js" */

const STARTS = 24;
const RELATED = 8;

/**
 * @param {string} id
 * @param {Hit[]} hits
 */
function offer(id, hits) {
  const chip = (/** @type {Hit} */ { key }) => make("li", {}, link({ q: key, kind: "query" }, {}, make("bdi", {}, key)));
  find(`#${id} .chips`, HTMLElement).replaceChildren(...hits.map(chip));
  return hits.length > 0;
}

/**
 * @param {import("./address.js").State} state
 * @param {Info} info
 * @param {AbortSignal} signal
 */
export function showSuggestions({ view, q, kind, after, clicked, user }, info, signal) {
  const start = async () => {
    offer("start", await ranking("complete", "", { k: STARTS, after, clicked, user }, signal));
    const plain = info.kinds.includes("query") ? "Start with a frequent query" : "Start with a search";
    find("#start h2", HTMLElement).textContent = after.length || clicked.length ? "Likely next" : plain;
  };
  const correct = async () => {
    const { corrected } = await ask(`correct?${encode({ q })}`, signal);
    if (!corrected) return false;
    find("#correction p", HTMLElement).replaceChildren("Did you mean ", link({ q: corrected }, {}, make("bdi", {}, corrected)), "?");
  };
  const relate = async () => offer("related", await ranking("related", q, { k: RELATED, after, clicked, user }, signal));
  const isQuery = view === "answers" && kind === "query" && q.trim();
  return [fill("start", view === "answers" && !q.trim(), start), fill("correction", isQuery, correct), fill("related", isQuery, relate)];
}
