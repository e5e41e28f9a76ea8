// Documents' titles and fields, since the URL has only their ids.

import { encode } from "./address.js";
import { ask } from "./api.js";
import { find, make } from "./dom.js";

/** @import { Doc, FieldValue, Info } from "./api.js" */

/**
 * Of the model with this checksum, by id.
 * @type {Map<string, string | undefined>}
 */
const titles = new Map();
let checksum = "";

/**
 * What a person calls an item: a document's title if that is known, or else its key.
 * @param {string} kind
 * @param {string} key
 */
export const nameOf = (kind, key) => (kind === "doc" && titles.get(key)) || key;

/** @param {Doc[]} docs */
export function keepTitles(docs) {
  docs.forEach(({ key, title }) => titles.set(key, title));
}

/**
 * @param {string[]} id
 * @param {string[]} show
 * @param {AbortSignal} signal
 * @returns {Promise<(Doc | null)[]>}
 */
const documents = async (id, show, signal) => (await ask(`documents?${encode({ id, show })}`, signal)).documents;

/**
 * Asks for the titles that the state needs, and that no answer has brought yet.
 * @param {import("./address.js").State} state
 * @param {Info} info
 * @param {AbortSignal} signal
 */
export async function learnTitles({ q, kind, clicked }, info, signal) {
  if (checksum !== info.checksum) titles.clear();
  checksum = info.checksum;
  const learn = async (/** @type {string[]} */ ids) => {
    const unknown = ids.filter((id) => id && !titles.has(id));
    if (unknown.length) (await documents(unknown, [], signal)).forEach((doc, at) => titles.set(unknown[at], doc?.title));
  };
  // A full session has as many ids as one request may.
  await Promise.all([learn(clicked), kind === "doc" && learn([q])]);
}

/** @param {FieldValue} value */
export function fieldText(value) {
  return typeof value === "boolean" ? (value ? "yes" : "no") : [value].flat().join(", ");
}

/**
 * @param {string} id
 * @param {Info} info
 * @param {AbortSignal} signal
 */
export async function showDocument(id, info, signal) {
  const [doc] = await documents([id], ["*"], signal);
  const fields = new Map(Object.entries(doc?.fields ?? {}));
  const field = (/** @type {string} */ name, /** @type {FieldValue | undefined} */ value, type = "") =>
    value === undefined ? [] : make("div", { class: type }, make("dt", {}, name), make("dd", { dir: "auto" }, fieldText(value)));
  const all = [field("id", doc?.key), ...info.fields.map(({ name, type }) => field(name, fields.get(name), `${type}-field`))];
  find("#document h2", HTMLElement).textContent = doc?.title ?? id;
  find("#document dl", HTMLElement).replaceChildren(...all.flat());
  find("#document .note", HTMLElement).hidden = doc !== null;
}
