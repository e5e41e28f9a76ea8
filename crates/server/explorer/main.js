// Shows the state that the URL has, whenever it changes.

import { VIEWS, current, go, link } from "./address.js";
import { showAnswers } from "./answers.js";
import { ask } from "./api.js";
import { showDimensions, startDimensions } from "./dimensions.js";
import { find } from "./dom.js";
import { showMap, startMap } from "./map.js";
import { showSearch, startSearch } from "./search.js";
import { showSession, titles } from "./session.js";

const [user, vectorsOnly] = [find("#user", HTMLInputElement), find("#vectors-only", HTMLInputElement)];
const [main, problem] = [find("main", HTMLElement), find("#problem", HTMLElement)];
let showing = new AbortController();

/** @param {import("./address.js").State} state */
function showControls(state) {
  document.title = state.q ? `${state.q} · session2vec` : "session2vec";
  const tab = (/** @type {[string, string]} */ [view, name]) => link({ view }, view === state.view ? { "aria-current": "page" } : {}, name);
  find("#views", HTMLElement).replaceChildren(...Object.entries(VIEWS).map(tab));
  user.value = state.user;
  vectorsOnly.checked = state.vectors_only;
  showSearch(state);
  showSession(state);
}

/** @param {import("./api.js").Info} info */
function showModel({ name, model, dim, items, kinds }) {
  const counts = Object.entries({ query: "queries", doc: "documents" })
    .filter(([kind]) => items[kind])
    .map(([kind, plural]) => `${items[kind].toLocaleString("en")} ${plural}`);
  find("#model", HTMLElement).textContent = [name, `${model} model`, ...counts, `${dim} dimensions`].join(" · ");
  find("#user-field", HTMLElement).hidden = !kinds.includes("user");
  find("#vectors-field", HTMLElement).hidden = model !== "joint";
}

/** Showing replaces elements, so this returns a way to give the keyboard back to whatever takes the place of its own. */
function keepFocus() {
  const focused = document.activeElement;
  const region = focused?.closest("nav, ul[id], section[id]");
  const controls = () => [...(region?.querySelectorAll("a, button") ?? [])];
  const at = controls().findIndex((control) => control === focused);
  return () => {
    if (at < 0 || document.activeElement !== document.body) return;
    const heir = controls()[at] ?? controls().at(-1);
    if (heir instanceof HTMLElement) heir.focus({ preventScroll: true });
  };
}

async function show() {
  showing.abort();
  const [{ signal }, state, restoreFocus] = [(showing = new AbortController()), current(), keepFocus()];
  main.setAttribute("aria-busy", "true");
  showControls(state);
  restoreFocus();
  try {
    // It is asked each time, since the server may have swapped in another model.
    const info = await ask("info", signal);
    showModel(info);
    main.dataset.view = state.view;
    const text = state.kind === "doc" ? (titles.get(state.q) ?? "") : state.q;
    await Promise.all([
      state.view === "answers" && showAnswers(state, info, signal).then(restoreFocus),
      state.view === "dimensions" ? showDimensions(state, info, signal) : showMap(text, signal),
    ]);
    problem.hidden = true;
    showSession(state);
    restoreFocus();
  } catch (error) {
    if (signal.aborted) return;
    problem.hidden = false;
    problem.textContent = error instanceof TypeError ? "The server does not answer." : `${error}`;
  }
  main.setAttribute("aria-busy", "false");
}

startSearch();
startMap();
startDimensions();
user.addEventListener("change", () => go({ user: user.value.trim() }));
vectorsOnly.addEventListener("change", () => go({ vectors_only: vectorsOnly.checked }));
addEventListener("popstate", show);
if (!current().q) find("#q", HTMLInputElement).focus();
show();
