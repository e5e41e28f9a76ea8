// The page's whole state is its URL, so that any view can be shared, and the back button works.

import { make } from "./dom.js";

/** What a URL with no parameters stands for. */
const BLANK = {
  q: "",
  /** What `q` is. */
  kind: "query",
  view: "answers",
  after: /** @type {string[]} */ ([]),
  clicked: /** @type {string[]} */ ([]),
  user: "",
  vectors_only: false,
  filter: /** @type {string[]} */ ([]),
  /** The results whose scores are explained, as `kind:key`. */
  open: /** @type {string[]} */ ([]),
  /** Where the map's camera is. */
  at: "",
  /** The query that is chosen on the map. */
  point: "",
  /** What the dimensions are filtered by, and how many of them are shown. */
  find: "",
  cards: "",
};

/** @typedef {typeof BLANK} State */

export const VIEWS = { answers: "Answers", map: "Map", dimensions: "Dimensions" };
export const KINDS = { query: "query", doc: "document", site: "brand or site", term: "term" };

/** Milliseconds between rewrites of the URL. Browsers refuse more than about ten a second. */
const REWRITE_GAP = 150;

let state = read();
let rewriting = 0;
/** Whether typing made this step of the history, so that more typing belongs in it. */
let isDraft = false;
/** Whether the page has yet to scroll to where this step was left. */
let isReturning = true;
/** @type {(isTyping: boolean) => Promise<boolean>} */
let show;
/** @type {WeakMap<Element, Partial<State>>} */
const destinations = new WeakMap();

/** @returns {State} */
function read() {
  const given = new URLSearchParams(location.search);
  const value = (/** @type {[string, unknown]} */ [name, blank]) =>
    [name, Array.isArray(blank) ? given.getAll(name) : blank === false ? given.has(name) : (given.get(name) ?? blank)];
  const { view, kind, ...rest } = Object.fromEntries(Object.entries(BLANK).map(value));
  return { ...BLANK, ...rest, ...(Object.hasOwn(VIEWS, view) && { view }), ...(Object.hasOwn(KINDS, kind) && { kind }) };
}

export const current = () => state;

/**
 * A query string, in which a list repeats its name and what is empty or false is left out.
 * @param {Record<string, string | string[] | number | boolean>} values
 */
export function encode(values) {
  const pairs = Object.entries(values).flatMap(([name, value]) => [value].flat().filter(Boolean).map((one) => [name, `${one}`]));
  return new URLSearchParams(pairs).toString();
}

/** @param {State} state */
function urlOf({ view, kind, ...rest }) {
  const query = encode({ ...rest, kind: kind !== BLANK.kind && kind, view: view !== BLANK.view && view });
  return location.pathname + (query && `?${query}`);
}

/**
 * Another text starts with nothing opened or zoomed.
 * @param {Partial<State>} change
 * @returns {State}
 */
function changed(change) {
  const { q, kind } = { ...state, ...change };
  const fresh = (q !== state.q || kind !== state.kind) && { open: [], at: "", point: "", cards: "" };
  return { ...state, ...fresh, ...change };
}

function rewrite() {
  clearTimeout(rewriting);
  rewriting = 0;
  history.replaceState(isReturning ? history.state : { scrollY }, "", urlOf(state));
  for (const anchor of document.links) {
    const change = destinations.get(anchor);
    if (change) anchor.href = urlOf(changed(change));
  }
}

/**
 * Records a change that is on the screen already, and is no step of the history.
 * @param {Partial<State>} change
 */
export function amend(change) {
  state = changed(change);
  rewriting ||= setTimeout(rewrite, REWRITE_GAP);
}

/** @param {State} next */
function step(next) {
  rewrite();
  isReturning = false;
  const isNew = urlOf(next) !== urlOf(state);
  if (isNew) history.pushState({ scrollY }, "", urlOf(next));
  state = next;
  return isNew;
}

/**
 * Shows a changed state, from which the back button returns to this one.
 * @param {Partial<State>} change
 */
export function go(change) {
  isDraft = false;
  step(changed(change));
  show(false);
}

/**
 * Shows a state that is being typed. All the typing of one text is one step of the history.
 * @param {Partial<State>} change
 */
export function draft(change) {
  if (isDraft) amend(change);
  else isDraft = step(changed(change));
  show(true);
}

/**
 * Ends the typing of a text with this change.
 * @param {Partial<State>} change
 */
export function finishDraft(change) {
  if (isDraft) amend(change);
  go(change);
}

/** Later typing is a new step. */
export function leaveDraft() {
  isDraft = false;
  rewrite();
}

/**
 * Goes to the top of another view. The keyboard comes too, unless it is above the view already.
 * @param {Partial<State>} change
 */
export function visit(change) {
  const main = document.activeElement?.closest("main");
  main?.focus({ preventScroll: true });
  go(change);
  scrollTo(0, 0);
}

/**
 * A link to a changed state, which also opens in a new tab.
 * @param {Partial<State>} change
 * @param {Record<string, string>} attributes
 * @param {...(Node | string | false | undefined)} children
 */
export function link(change, attributes, ...children) {
  const anchor = make("a", { ...attributes, href: urlOf(changed(change)) }, ...children);
  destinations.set(anchor, change);
  anchor.addEventListener("click", (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    visit(change);
  });
  return anchor;
}

/** Shows a step that the browser came to by itself. It would scroll before the answers are there, so this does. */
async function arrive() {
  clearTimeout(rewriting);
  rewriting = 0;
  state = read();
  isDraft = false;
  isReturning = true;
  if (!(await show(false))) return;
  if (history.state) scrollTo(0, history.state.scrollY);
  isReturning = false;
}

/** @param {typeof show} showState Shows the current state, and says whether it got to the end before another came. */
export function startAddress(showState) {
  show = showState;
  history.scrollRestoration = "manual";
  addEventListener("popstate", arrive);
  addEventListener("scroll", () => amend({}));
  arrive();
}
