// The rankings for a text, side by side.

import { go, link } from "./address.js";
import { ranking } from "./api.js";
import { fieldText, keepTitles } from "./documents.js";
import { bar, find, iconButton, make, score } from "./dom.js";
import { filteredFields } from "./filters.js";
import { fill } from "./progress.js";
import { explanation, legend, shift } from "./scores.js";
import { withStep } from "./session.js";

/** @import { Hit, Info } from "./api.js" */

const LENGTHS = { doc: 10, query: 6, term: 9, site: 4, collection: 4 };
/** How deep a result is looked for in the ranking without the session. Deeper ones take a second round of candidates. */
const BASELINE_LENGTH = 49;

/** @param {Hit} hit */
function name({ key, kind, title }) {
  const shown = [make("bdi", {}, title ?? key), " ", title !== undefined && make("small", {}, key)];
  return kind === "collection" ? make("span", { class: "name" }, ...shown) : link({ q: key, kind }, { class: "name" }, ...shown);
}

/**
 * @param {Hit[]} hits
 * @param {Hit[] | false} before The ranking without the session.
 */
function explained(hits, before) {
  const row = (/** @type {Hit} */ hit, /** @type {number} */ at) => {
    const add = iconButton("+", `Add ${hit.title ?? hit.key} to the session`, () => go(withStep(hit.kind, hit.key)));
    const fields = Object.entries(hit.fields ?? {}).map(([field, value]) => `${field}: ${fieldText(value)}`);
    return make(
      "li",
      { class: "hit" },
      make("div", { class: "line" }, name(hit), before && shift(at, before.findIndex(({ key }) => key === hit.key)), add),
      fields.length > 0 && make("p", { class: "note fields-shown" }, fields.join(" · ")),
      explanation(hit, hits),
    );
  };
  return make("ol", {}, ...hits.map(row));
}

/** @param {Hit[]} hits */
function brief(hits) {
  const row = (/** @type {Hit} */ hit) => {
    // A collection's score is a margin, which mostly lies from -1 to 1.
    const share = hit.kind === "collection" ? (hit.score + 1) / 2 : hit.score;
    return make("li", { class: "brief" }, name(hit), bar([[hit.score > 0 ? "vector" : "plain", share]]), score(hit.score));
  };
  return make("ol", {}, ...hits.map(row));
}

/** @param {Hit[]} hits */
function chips(hits) {
  const chip = (/** @type {Hit} */ { key, kind, score }) =>
    make("li", {}, link({ q: key, kind }, {}, make("bdi", {}, key), " ", make("small", {}, score.toFixed(2))));
  return make("ol", { class: "chips" }, ...hits.map(chip));
}

/**
 * @param {import("./address.js").State} state
 * @param {Info} info
 * @param {AbortSignal} signal
 */
export function showAnswers({ view, q, kind, after, clicked, user, vectors_only, filter }, info, signal) {
  const steering = [after.length + clicked.length > 0 && "the session", user && "the user's profile"].filter(Boolean).join(" and ");
  const draw = async (/** @type {string} */ to, /** @type {number} */ k, /** @type {HTMLElement} */ panel) => {
    const plain = { kind, to, vectors_only, filter: to === "doc" && filter };
    const isExplained = to === "doc" || to === "query";
    const show = to === "doc" && filteredFields(filter);
    const [hits, before] = await Promise.all([
      to === "collection"
        ? ranking("classify", q, { k }, signal)
        : ranking("similar", q, { ...plain, k, after, clicked, user, show, explain: true }, signal),
      isExplained && steering !== "" && ranking("similar", q, { ...plain, k: BASELINE_LENGTH }, signal),
    ]);
    const results = find(`#${to} .results`, HTMLElement);
    panel.classList.toggle("empty", !hits.length);
    if (!hits.length) {
      const isFilteredOut = to === "doc" && filter.length && (await ranking("similar", q, { ...plain, filter: [], k: 1 }, signal)).length;
      const why = isFilteredOut ? "No document passes the filters." : "The model has no evidence about this.";
      return results.replaceChildren(make("p", { class: "note" }, why));
    }
    if (to === "doc") keepTitles(hits);
    if (isExplained) results.replaceChildren(legend(hits, steering || false), explained(hits, before));
    else results.replaceChildren(to === "term" ? chips(hits) : brief(hits));
  };
  return Object.entries(LENGTHS).map(([to, k]) => {
    const exists = to === "collection" ? info.collections.length > 0 && kind === "query" : info.kinds.includes(to);
    return fill(to, view === "answers" && q.trim() && exists, (panel) => draw(to, k, panel));
  });
}
