// Builds the page from nodes. Strings only ever become text, so nothing from a log can become markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {...(Node | string | false | undefined)} children
 */
export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, value));
  element.append(...children.filter((child) => child !== false && child !== undefined));
  return element;
}

/**
 * The page's element that matches `selector`, which must be of this type.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 */
export function find(selector, type) {
  const element = document.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`The page has no ${selector}`);
  return element;
}

/**
 * A small round button.
 * @param {string} symbol
 * @param {string} label
 * @param {() => void} act
 */
export function iconButton(symbol, label, act) {
  const button = make("button", { type: "button", class: "icon", "aria-label": label, title: label }, symbol);
  button.addEventListener("click", act);
  return button;
}

/**
 * A bar of coloured pieces.
 * @param {[string, number][]} pieces Each one's class, and its share of the whole width.
 */
export function bar(pieces) {
  const shown = pieces.filter(([, share]) => share > 0).map(([colour, share]) => {
    const piece = make("i", { class: colour });
    piece.style.width = `${100 * Math.min(share, 1)}%`;
    return piece;
  });
  return make("span", { class: "bar" }, ...shown);
}

/** @param {number} value */
export const score = (value) => make("span", { class: "score" }, value.toFixed(2));
