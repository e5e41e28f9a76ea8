// Shows the state that the URL has, whenever it changes.

import { VIEWS, current, go, link, startAddress } from "./address.js";
import { showAnswers } from "./answers.js";
import { ask } from "./api.js";
import { showDimensions, startDimensions } from "./dimensions.js";
import { learnTitles, nameOf, showDocument } from "./documents.js";
import { find } from "./dom.js";
import { offerFields, showFilters, startFilters } from "./filters.js";
import { showMap, startMap } from "./map.js";
import { begin, end, fill } from "./progress.js";
import { showCompletions, showSearch, startSearch } from "./search.js";
import { showSession } from "./session.js";
import { showSuggestions } from "./suggestions.js";

/** @import { State } from "./address.js" */
/** @import { Info } from "./api.js" */

/** Milliseconds of quiet before what is typed is asked. */
const TYPING_PAUSE = 120;

const user = find("#user", HTMLInputElement);
const vectorsOnly = find("#vectors-only", HTMLInputElement);
let showing = new AbortController();

/** @param {State} state */
function showNames(state) {
  document.title = state.q ? `${nameOf(state.kind, state.q)} · session2vec` : "session2vec";
  showSession(state);
}

/** @param {State} state */
function showControls(state) {
  const tab = (/** @type {[string, string]} */ [view, name]) => link({ view }, view === state.view ? { "aria-current": "page" } : {}, name);
  find("#views", HTMLElement).replaceChildren(...Object.entries(VIEWS).map(tab));
  user.value = state.user;
  vectorsOnly.checked = state.vectors_only;
  showSearch(state);
  showFilters(state);
  showNames(state);
}

/** @param {Info} info */
function showModel({ name, model, dim, items, kinds }) {
  const counts = Object.entries({ query: "queries", doc: "documents" })
    .filter(([kind]) => items[kind])
    .map(([kind, plural]) => `${items[kind].toLocaleString("en")}\u00a0${plural}`);
  find("#model", HTMLElement).textContent = [name, `${model} model`, ...counts, `${dim}\u00a0dimensions`].join(" · ");
  find("#user-field", HTMLElement).hidden = !kinds.includes("user");
  find("#vectors-field", HTMLElement).hidden = model !== "joint";
}

/**
 * Starts to draw each part of the view. One that fails does not hold up the others.
 * @param {State} state
 * @param {AbortSignal} signal
 */
async function showParts(state, signal) {
  // It is asked each time, since the server may have swapped in another model.
  /** @type {Info} */
  const info = await ask("info", signal);
  await learnTitles(state, info, signal);
  showModel(info);
  showNames(state);
  find("main", HTMLElement).dataset.view = state.view;
  return [
    offerFields(state, info, signal),
    fill("document", state.kind === "doc" && state.q && state.view === "answers", () => showDocument(state.q, info, signal)),
    ...showSuggestions(state, info, signal),
    ...showAnswers(state, info, signal),
    fill("map", state.view !== "dimensions", () => showMap(state, info, signal)),
    fill("dimensions", state.view === "dimensions", () => showDimensions(state, info, signal)),
  ];
}

/** Showing replaces elements, so this returns a way to give the keyboard back to whatever takes the place of its own. */
function keepFocus() {
  const focused = document.activeElement;
  const region = focused?.closest("nav, .context, section");
  const controls = () => [...(region?.querySelectorAll("a, button, summary, input, select, svg") ?? [])];
  const at = controls().findIndex((control) => control === focused);
  return () => {
    if (at < 0 || document.activeElement !== document.body) return;
    const heirs = [...controls().slice(0, at + 1).reverse(), ...controls()];
    const heir = heirs.find((control) => control.getClientRects().length);
    if (heir instanceof HTMLElement || heir instanceof SVGElement) heir.focus({ preventScroll: true });
  };
}

/** @param {boolean} isTyping */
async function show(isTyping) {
  showing.abort();
  showing = new AbortController();
  const { signal } = showing;
  const state = current();
  const restoreFocus = keepFocus();
  begin();
  showControls(state);
  restoreFocus();
  if (isTyping) await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE));
  if (signal.aborted) return false;
  const completing = Promise.allSettled([isTyping && showCompletions(state, signal)]);
  const parts = await showParts(state, signal).catch((error) => [Promise.reject(error)]);
  restoreFocus();
  const outcomes = [...(await Promise.allSettled(parts.map((part) => part.then(restoreFocus)))), ...(await completing)];
  if (signal.aborted) return false;
  end(outcomes.flatMap((outcome) => (outcome.status === "rejected" ? outcome.reason : [])));
  restoreFocus();
  return true;
}

startSearch();
startFilters();
startMap();
startDimensions();
user.addEventListener("change", () => go({ user: user.value.trim() }));
vectorsOnly.addEventListener("change", () => go({ vectors_only: vectorsOnly.checked }));
find("#problem button", HTMLElement).addEventListener("click", () => go({}));
if (!current().q) find("#q", HTMLInputElement).focus();
startAddress(show);
