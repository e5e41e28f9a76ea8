// The search box, with its completions.

import { KINDS, current, draft, finishDraft, go, leaveDraft } from "./address.js";
import { ranking } from "./api.js";
import { find, make } from "./dom.js";
import { withStep } from "./session.js";

const COMPLETIONS = 7;

const [input, list] = [find("#q", HTMLInputElement), find("#completions", HTMLElement)];
const remember = find("#remember", HTMLButtonElement);
let chosen = -1;
/** Whether the user is typing, and has not put the completions away. */
let wantsCompletions = false;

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
  if (at < 0) input.removeAttribute("aria-activedescendant");
  else input.setAttribute("aria-activedescendant", list.children[at].id);
  list.children[at]?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function close() {
  wantsCompletions = false;
  offer([]);
}

/** @param {Partial<import("./address.js").State>} change */
function finish(change) {
  close();
  finishDraft({ kind: "query", ...change });
}

/**
 * @param {import("./address.js").State} state
 * @param {AbortSignal} signal
 */
export async function showCompletions({ q, after, clicked, user }, signal) {
  const hits = q.trim() ? await ranking("complete", q, { after, clicked, user, k: COMPLETIONS }, signal) : [];
  if (wantsCompletions) offer(hits.map((hit) => hit.key).filter((key) => key !== q));
}

const wanted = () => list.children[chosen]?.textContent ?? input.value;
const wantedKind = () => (chosen < 0 ? current().kind : "query");

function addToSession() {
  const step = wanted().trim() && withStep(wantedKind(), wanted().trim());
  close();
  if (step) go({ ...step, q: "", kind: "query" });
  input.focus();
}

export function startSearch() {
  input.addEventListener("input", () => {
    wantsCompletions = true;
    // Until the server answers, only those that still fit are offered.
    const offered = [...list.children].map((item) => item.textContent ?? "");
    offer(offered.filter((text) => input.value && text.startsWith(input.value.toLowerCase())));
    draft({ q: input.value, kind: "query" });
  });
  input.addEventListener("blur", () => {
    close();
    leaveDraft();
  });
  addEventListener("popstate", close);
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
  if (input.value !== q) input.value = q;
  remember.disabled = !q.trim();
  const tag = find("#kind", HTMLElement);
  tag.hidden = kind === "query";
  tag.textContent = KINDS[/** @type {keyof typeof KINDS} */ (kind)];
}
