// The search box, with its completions.

import { KINDS, current, go } from "./address.js";
import { ranking } from "./api.js";
import { find, make } from "./dom.js";
import { withStep } from "./session.js";

/** Milliseconds of quiet before what is typed is asked. */
const PAUSE = 120;

const [input, list] = [find("#q", HTMLInputElement), find("#completions", HTMLElement)];
const remember = find("#remember", HTMLButtonElement);
let [chosen, timer, isTyping, completing] = [-1, 0, false, new AbortController()];

/** @param {string[]} completions */
function offer(completions) {
  const option = (/** @type {string} */ text, /** @type {number} */ at) => {
    const item = make("li", { id: `completion-${at}`, role: "option" }, text);
    item.addEventListener("mousedown", (event) => event.preventDefault());
    item.addEventListener("click", () => finish({ q: text }));
    return item;
  };
  list.replaceChildren(...completions.map(option));
  list.hidden = !completions.length;
  input.setAttribute("aria-expanded", `${!list.hidden}`);
  choose(-1);
}

/** @param {number} at */
function choose(at) {
  chosen = at;
  [...list.children].forEach((item, other) => item.setAttribute("aria-selected", `${other === at}`));
  input.setAttribute("aria-activedescendant", list.children[at]?.id ?? "");
  list.children[at]?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function close() {
  completing.abort();
  offer([]);
}

/**
 * All the typing of one query is one step of the history.
 * @param {Partial<import("./address.js").State>} change
 */
function update(change) {
  clearTimeout(timer);
  timer = 0;
  go({ kind: "query", ...change }, !isTyping);
}

/** @param {Partial<import("./address.js").State>} change */
function finish(change) {
  close();
  update(change);
  isTyping = false;
}

async function typed() {
  const { after, clicked, user } = current();
  update({ q: input.value });
  isTyping = true;
  completing.abort();
  completing = new AbortController();
  if (!input.value.trim() || document.activeElement !== input) return offer([]);
  // The answers report any failure, so completions can stay silent.
  const hits = await ranking("complete", input.value, { after, clicked, user, k: 7 }, completing.signal).catch(() => []);
  offer(hits.map((hit) => hit.key).filter((key) => key !== input.value));
}

const wanted = () => list.children[chosen]?.textContent ?? input.value;
const wantedKind = () => (chosen < 0 && input.value === current().q ? current().kind : "query");

function addToSession() {
  if (wanted().trim()) finish({ ...withStep(wantedKind(), wanted().trim()), q: "" });
  input.focus();
}

export function startSearch() {
  input.addEventListener("input", () => {
    clearTimeout(timer);
    choose(-1);
    timer = setTimeout(typed, PAUSE);
  });
  input.addEventListener("blur", () => {
    close();
    isTyping = false;
  });
  input.addEventListener("keydown", (event) => {
    const places = list.children.length + 1;
    if (event.isComposing) return;
    else if (event.key === "ArrowDown") choose(((chosen + 2) % places) - 1);
    else if (event.key === "ArrowUp") choose(((chosen + places) % places) - 1);
    else if (event.key === "Escape") close();
    else if (event.key === "Enter" && event.shiftKey) addToSession();
    else if (event.key === "Enter") finish({ q: wanted(), kind: wantedKind() });
    else return;
    event.preventDefault();
  });
  find("#search", HTMLFormElement).addEventListener("submit", (event) => event.preventDefault());
  remember.addEventListener("click", addToSession);
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
}

/** @param {import("./address.js").State} state */
export function showSearch({ q, kind }) {
  if (!timer && input.value !== q) input.value = q;
  remember.disabled = !q.trim();
  const tag = find("#kind", HTMLElement);
  tag.hidden = kind === "query";
  tag.textContent = KINDS[/** @type {keyof typeof KINDS} */ (kind)];
}
