// Draws what a score is made of, and how far the session moved its result.

import { amend, current } from "./address.js";
import { bar, make, score } from "./dom.js";

/** @import { Hit } from "./api.js" */

/**
 * What each part of a score measures. It must hold for any query, typed before or not, and for a part below zero.
 * @param {string} kind Of the result.
 */
const meanings = (kind) =>
  Object.entries({
    vector: "how near it is in meaning",
    words: "how well its words match",
    fields: "how well its other fields fit",
    clicks: `how often it was ${kind === "doc" ? "chosen" : "typed"} after queries like this one`,
    popularity: kind === "doc" ? "how often it is chosen at all" : "how often people go on to it",
    session: "how well it fits the session so far",
    user: "how well it fits this user's profile",
    rule: "pinned or buried by a rule",
  });

/**
 * The pieces of a result's bar. What counts against it shortens them all, so that the length follows the score.
 * @param {{part: string, value: number}[]} parts
 * @param {number} score
 * @param {number} best The highest score on the same scale.
 * @returns {[string, number][]}
 */
function pieces(parts, score, best) {
  // Where no score is above zero, they are taken as logs, so that the bars still differ.
  const length = best > 0 ? Math.max(score, 0) / Math.max(best, 1) : Math.exp(score - best);
  const gain = parts.reduce((sum, { value }) => sum + Math.max(value, 0), 0);
  return gain ? parts.map(({ part, value }) => [part, (length * value) / gain]) : [[parts[0]?.part ?? "plain", length]];
}

/**
 * A bar that opens into a table of its parts.
 * @param {Hit} hit
 * @param {Hit[]} all Those that share its scale.
 */
export function explanation(hit, all) {
  const parts = meanings(hit.kind).map(([part, meaning]) => ({ part, meaning, value: hit.parts?.[part] ?? 0 })).filter(({ value }) => value);
  const rows = parts.flatMap(({ part, meaning, value }) => [
    make("dt", { class: part }, part),
    make("dd", {}, `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`),
    make("dd", { class: "note" }, meaning),
  ]);
  const best = Math.max(...all.map((other) => other.score));
  const label = `Why ${hit.title ?? hit.key} scores ${hit.score.toFixed(2)}`;
  const summary = make("summary", { "aria-label": label }, bar(pieces(parts, hit.score, best)), score(hit.score));
  const details = make("details", {}, summary, make("dl", { class: "parts" }, ...rows));
  const id = `${hit.kind}:${hit.key}`;
  details.open = current().open.includes(id);
  summary.addEventListener("click", () => {
    const others = current().open.filter((other) => other !== id);
    amend({ open: details.open ? others : [...others, id] });
  });
  return details;
}

/**
 * @param {number} now
 * @param {number} before Its place without the session, or -1.
 */
export function shift(now, before) {
  if (before === now) return false;
  const direction = before < 0 || before > now ? "up" : "down";
  const places = Math.abs(before - now);
  const text = before < 0 ? "▲ far" : `${direction === "up" ? "▲" : "▼"} ${places}`;
  return make("span", { class: `shift ${direction}`, role: "img", "aria-label": `${direction} ${before < 0 ? "far" : places}` }, text);
}

/**
 * The colours that the bars of `hits` use, and the arrows.
 * @param {Hit[]} hits
 * @param {string | false} mover What the arrows show the effect of.
 */
export function legend(hits, mover) {
  const used = meanings(hits[0].kind).filter(([part]) => hits.some((hit) => hit.parts?.[part]));
  const arrows = mover && make("li", { class: "bare" }, make("span", { class: "shift up" }, "▲"), make("span", { class: "shift down" }, "▼"), ` places moved by ${mover}`);
  return make("ul", { class: "legend" }, ...used.map(([part, meaning]) => make("li", { class: part, title: meaning }, part)), arrows);
}
