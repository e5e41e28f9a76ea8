// What each dimension stands for: the frequent items with the largest values in it.

import { amend, current, link } from "./address.js";
import { ask } from "./api.js";
import { nameOf } from "./documents.js";
import { bar, find, make, score } from "./dom.js";

/** @typedef {{number: number, salient: Record<string, string[] | undefined>, value: number | undefined}} Dimension */

const PAGE = 24;
const HEADINGS = Object.entries({ term: "Terms", query: "Queries", site: "Brands, sites" });

const [filter, more] = [find("#dimensions input", HTMLInputElement), find("#dimensions > button", HTMLButtonElement)];
/** @type {Dimension[]} */
let dimensions = [];

const shown = () => Math.max(PAGE, Number(current().cards) || 0);

/** @param {Dimension} dimension */
function card({ number, salient, value }) {
  const rows = HEADINGS.flatMap(([kind, heading]) => {
    const links = (salient[kind] ?? []).map((q) => link({ q, kind, view: "answers" }, {}, make("bdi", {}, q)));
    return links.length ? [make("dt", {}, heading), make("dd", { class: "chips" }, ...links)] : [];
  });
  const strength = value === undefined ? [] : [bar([["vector", Math.max(value, 0) / Math.abs(dimensions[0].value || 1)]]), score(value)];
  return make("li", {}, make("div", { class: "line" }, make("h3", {}, `Dimension ${number}`), ...strength), make("dl", {}, ...rows));
}

function draw() {
  const word = current().find.trim().toLowerCase();
  const has = (/** @type {Dimension} */ { number, salient }) =>
    !word || `${number}` === word || Object.values(salient).flat().some((key) => key?.toLowerCase().includes(word));
  const matching = dimensions.filter(has);
  const cards = matching.length ? matching.slice(0, shown()).map(card) : [make("li", { class: "note" }, "No dimension has this.")];
  find("#dimensions .cards", HTMLElement).replaceChildren(...cards);
  more.hidden = matching.length <= shown();
}

export function startDimensions() {
  filter.addEventListener("input", () => {
    amend({ find: filter.value });
    draw();
  });
  more.addEventListener("click", () => {
    const first = shown();
    amend({ cards: `${2 * first}` });
    draw();
    find("#dimensions .cards", HTMLElement).children[first]?.querySelector("a")?.focus();
  });
}

/**
 * @param {import("./address.js").State} state
 * @param {import("./api.js").Info} info
 * @param {AbortSignal} signal
 */
export async function showDimensions({ q, kind }, info, signal) {
  const [all, embedded] = await Promise.all([
    ask("dimensions", signal),
    q.trim() ? ask("embeddings", signal, { input: q, model: `${info.name}-${kind}`, skip_unknown: true }) : undefined,
  ]);
  /** @type {number[] | undefined} */
  const vector = embedded?.data[0]?.embedding;
  /** @type {Dimension["salient"][]} */
  const salients = all.dimensions;
  dimensions = salients.map((salient, number) => ({ number, salient, value: vector?.[number] }));
  dimensions.sort((a, b) => (b.value ?? 0) - (a.value ?? 0));
  const unsorted = q.trim() ? "The model has no evidence about this text to sort them by." : "Type a query to sort them by its vector.";
  const order = vector ? `Those in which “${nameOf(kind, q)}” is largest come first.` : unsorted;
  find("#dimensions .order", HTMLElement).textContent = order;
  find("#dimensions .legend", HTMLElement).hidden = !vector;
  filter.value = current().find;
  draw();
}
