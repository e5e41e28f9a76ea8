// Runs inside a page, after axe-core, and lists what a reader would trip over.

/* global axe */

const SMALLEST_LETTERS = 10;
/** A longer run with no space, such as a URL, may have to break anywhere. */
const LONGEST_RUN = 16;

const isShown = (element) => element.checkVisibility({ visibilityProperty: true }) && !element.closest(".unseen");
const all = (selector) => [...document.querySelectorAll(selector)].filter(isShown);

/** Each word on the screen, with the boxes that it is drawn in. */
function* words() {
  for (const element of all("body *")) {
    for (const node of [...element.childNodes].filter((node) => node instanceof Text)) {
      for (const { 0: word, index } of node.data.matchAll(/\w+/g)) {
        const range = new Range();
        range.setStart(node, index);
        range.setEnd(node, index + word.length);
        const boxes = [...range.getClientRects()].filter((box) => box.width > 0);
        const run = node.data.slice(0, index).match(/\S*$/)[0] + node.data.slice(index).match(/^\S*/)[0];
        if (boxes.length) yield { word, element, boxes, mayBreak: run.length > LONGEST_RUN };
      }
    }
  }
}

function* textFaults() {
  if (document.documentElement.scrollWidth > document.documentElement.clientWidth) yield "the page scrolls sideways";
  for (const { word, element, boxes, mayBreak } of words()) {
    const [box] = boxes;
    if (boxes.some(({ top }) => top > box.top + box.height / 2) && !mayBreak) yield `"${word}" breaks in the middle`;
    const scale = element.getScreenCTM?.().a ?? 1;
    if (scale * parseFloat(getComputedStyle(element).fontSize) < SMALLEST_LETTERS) yield `"${word}" is too small`;
    // Text that leaves its block is cut off, or printed over its neighbour.
    let block = element.closest("svg") ?? element;
    while (!element.closest("svg") && getComputedStyle(block).display === "inline") block = block.parentElement;
    const { left, right } = block.getBoundingClientRect();
    if (box.left < left - 1 || box.right > right + 1) yield `"${word}" does not fit in its ${block.localName}`;
  }
}

function* pictureFaults() {
  for (const picture of all("svg, .bar")) {
    const figure = picture.closest("figure");
    for (const part of ["figcaption", ".legend, [aria-label=Legend]"]) {
      const isThere = [...(figure?.querySelectorAll(part) ?? [])].some((one) => isShown(one) && one.textContent.trim());
      if (!isThere) yield `no ${part} for ${picture.outerHTML.slice(0, 80)}`;
    }
  }
}

window.pageFaults = async () => {
  const { violations } = await axe.run({ resultTypes: ["violations"], preload: false, rules: { "target-size": { enabled: true } } });
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  const byAxe = serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 160)}`));
  return [...new Set([...byAxe, ...textFaults(), ...pictureFaults()])];
};
