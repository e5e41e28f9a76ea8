// The conditions that documents must meet, and the form that adds one.

import { current, go } from "./address.js";
import { ranking } from "./api.js";
import { find, iconButton, make } from "./dom.js";

/** @import { State } from "./address.js" */
/** @import { Info } from "./api.js" */

const YES_OR_NO = { signs: { "=true": "is yes", "=false": "is no" }, input: "" };
/**
 * For each type of field that can be filtered by, its comparisons and the type of input that takes its value.
 * @type {Record<string, {signs: Record<string, string>, input: string}>}
 */
const TYPES = {
  keyword: { signs: { "=": "is", "!=": "is not" }, input: "text" },
  number: { signs: { "<=": "at most", ">=": "at least", "=": "is", "!=": "is not" }, input: "number" },
  date: { signs: { ">=": "from", "<=": "until", "=": "on" }, input: "date" },
  flag: YES_OR_NO,
  stock: YES_OR_NO,
};
/** How many results' keywords are counted, and how many of those are offered. */
const SAMPLE = 49;
const OFFERED = 12;

const toggle = find("#add-filter", HTMLButtonElement);
const form = find("#filter-form", HTMLFormElement);
const field = find("#filter-field", HTMLSelectElement);
const sign = find("#filter-sign", HTMLSelectElement);
const value = find("#filter-value", HTMLInputElement);
const common = find("#filter-common", HTMLElement);
/** @type {Info["fields"]} */
let fields = [];

/**
 * The fields that `filters` ask about, which results then show. The server says what is wrong with a bad one.
 * @param {string[]} filters
 */
export const filteredFields = (filters) => filters.map((filter) => filter.split(/!=|[<>=]/)[0].trim());

const chosenType = () => fields[field.selectedIndex].type;

/** @param {string} wanted */
function add(wanted) {
  const { filter } = current();
  const start = field.value + sign.value;
  // Two brands mean either one, as in a shop's facets. Any other condition of the same sort is replaced.
  const old = filter.find((other) => (value.disabled ? other.startsWith(`${field.value}=`) : other.startsWith(start)));
  const kept = old && chosenType() === "keyword" ? old.slice(start.length).split("|") : [];
  open(false);
  go({ filter: [...filter.filter((other) => other !== old), start + [...new Set([...kept, wanted])].join("|")] });
}

/** @param {boolean} isOpen */
function open(isOpen) {
  form.hidden = !isOpen;
  toggle.setAttribute("aria-expanded", `${isOpen}`);
  (isOpen ? field : toggle).focus();
  if (isOpen) chooseField();
}

/** Fits the form to the type of the chosen field. */
function fitForm() {
  const { signs, input } = TYPES[chosenType()];
  sign.replaceChildren(...Object.entries(signs).map(([value, words]) => make("option", { value }, words)));
  Object.assign(value, { value: "", type: input || "text", hidden: !input, disabled: !input });
}

function chooseField() {
  fitForm();
  go({});
}

/**
 * Offers the chosen field's commonest keywords among the leading results.
 * @param {State} state
 * @param {AbortSignal} signal
 */
async function offerValues({ q, kind, filter, vectors_only }, signal) {
  const show = field.value;
  const others = filter.filter((_, at) => filteredFields(filter)[at] !== show);
  const hits = await ranking("similar", q, { kind, to: "doc", k: SAMPLE, vectors_only, filter: others, show }, signal);
  // A filter matches in any letter case, so they are counted that way.
  /** @type {Map<string, {keyword: string, count: number}>} */
  const counts = new Map();
  for (const keyword of hits.flatMap((hit) => hit.fields?.[show] ?? []).map(String)) {
    const counted = counts.get(keyword.toLowerCase()) ?? { keyword, count: 0 };
    counts.set(keyword.toLowerCase(), { ...counted, count: counted.count + 1 });
  }
  const chips = [...counts.values()].sort((a, b) => b.count - a.count).slice(0, OFFERED).map(({ keyword, count }) => {
    const button = make("button", { type: "button" }, make("bdi", {}, keyword), " ", make("small", {}, `${count}`));
    button.addEventListener("click", () => add(keyword));
    return make("li", {}, button);
  });
  if (chips.length) common.replaceChildren(make("li", { class: "note" }, `Among the first ${hits.length} results:`), ...chips);
}

/**
 * @param {State} state
 * @param {Info} info
 * @param {AbortSignal} signal
 */
export async function offerFields(state, info, signal) {
  const filterable = info.fields.filter(({ type }) => type in TYPES);
  const isNew = JSON.stringify(filterable) !== JSON.stringify(fields);
  fields = filterable;
  if (isNew) field.replaceChildren(...fields.map(({ name }) => make("option", { value: name }, name)));
  if (isNew && fields.length) fitForm();
  form.hidden ||= !fields.length;
  showFilters(state);
  if (!form.hidden && state.view === "answers" && state.q.trim() && chosenType() === "keyword") await offerValues(state, signal);
}

/** @param {State} state */
export function showFilters({ view, filter }) {
  const chip = (/** @type {string} */ condition, /** @type {number} */ at) => {
    const remove = () => go({ filter: filter.filter((_, other) => other !== at) });
    return make("li", { class: "step" }, make("bdi", {}, condition), iconButton("×", `Remove the filter ${condition}`, remove));
  };
  find("#filters", HTMLElement).replaceChildren(...filter.map(chip));
  find("#filtering", HTMLElement).hidden = view !== "answers" || !(fields.length || filter.length);
  toggle.hidden = !fields.length;
  common.replaceChildren();
}

export function startFilters() {
  toggle.addEventListener("click", () => open(form.hidden !== false));
  field.addEventListener("change", chooseField);
  form.addEventListener("keydown", ({ key }) => key === "Escape" && open(false));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    add(value.value.trim());
  });
}
