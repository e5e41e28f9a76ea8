// The frequent queries on a plane, coloured by collection. Those near the text asked about stand out.

import { current, encode, go } from "./address.js";
import { ask } from "./api.js";
import { Camera } from "./camera.js";
import { find, make } from "./dom.js";

/** @typedef {{key: string, count: number, x: number, y: number, collection: string | null, cosine: number | null}} Point */

const COLOURS = 8;
/** How many points stand out, and the least cosine for that. */
const [NEAR, NEAR_COSINE] = [12, 0.3];
const LABEL_LETTERS = 26;
/** The square pixels that each label has to itself, on average. */
const LABEL_ROOM = 5000;

const svg = find("#map svg", SVGSVGElement);
const camera = new Camera(svg, draw, () => current().view === "map");
/**
 * In the unit square, most deserving of a label first.
 * @type {(Point & {radius: number, classes: string})[]}
 */
let points = [];

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function shape(tag, attributes, ...children) {
  const element = document.createElementNS(svg.namespaceURI, tag);
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, `${value}`));
  element.append(...children);
  return element;
}

function draw() {
  const { width, height, across, down } = camera.frame();
  /** @type {{x: number, y: number, half: number}[]} */
  const taken = [];
  const [circles, labels] = [/** @type {Element[]} */ ([]), /** @type {Element[]} */ ([])];
  for (const { key, radius, classes, ...place } of points) {
    const [x, y] = [width / 2 + (place.x - camera.x) * across, height / 2 + (place.y - camera.y) * down];
    if (x < 0 || y < 0 || x > width || y > height) continue;
    const common = { class: classes, "data-query": key };
    circles.unshift(shape("circle", { ...common, cx: x, cy: y, r: radius }, shape("title", {}, key)));
    const letters = [...key];
    const text = letters.length > LABEL_LETTERS ? `${letters.slice(0, LABEL_LETTERS).join("")}…` : key;
    const half = [...text].reduce((sum, letter) => sum + (letter < "\u1100" ? 3.3 : 6), 4);
    const label = { x: Math.max(half, Math.min(x, width - half)), y: y - radius - 4, half };
    const isFree = taken.every((other) => Math.abs(other.x - label.x) > half + other.half || Math.abs(other.y - label.y) > 20);
    if (isFree && taken.length < (width * height) / LABEL_ROOM) {
      taken.push(label);
      labels.push(shape("text", { ...common, x: label.x, y: label.y }, text));
    }
  }
  svg.replaceChildren(...circles, ...labels);
}

/**
 * Fits the points into the unit square, and nudges apart those that would hide each other.
 * @param {Point[]} points
 */
function spread(points) {
  const gap = 0.36 / Math.sqrt(points.length);
  const fit = () => {
    for (const axis of /** @type {const} */ (["x", "y"])) {
      const values = points.map((point) => point[axis]);
      const [least, most] = [Math.min(...values), Math.max(...values)];
      points.forEach((point) => (point[axis] = (point[axis] - least) / (most - least || 1)));
    }
  };
  const nudge = (/** @type {Point} */ a, /** @type {Point} */ b) => {
    const [right, lower] = [b.x - a.x, b.y - a.y];
    if (Math.abs(right) > gap || Math.abs(lower) > gap) return;
    const push = Math.max(0, gap / (Math.hypot(right, lower) || gap) - 1) / 2;
    [a.x, a.y, b.x, b.y] = [a.x - right * push, a.y - lower * push, b.x + right * push, b.y + lower * push];
  };
  fit();
  for (let round = 0; round < 8; round++) points.forEach((a, at) => points.slice(at + 1).forEach((b) => nudge(a, b)));
  fit();
  return points;
}

export function startMap() {
  svg.addEventListener("click", ({ target }) => {
    const q = target instanceof SVGElement && target.dataset.query;
    if (q && !camera.wasDragged) go({ q, kind: "query" });
  });
  find("#map .zoom", HTMLElement).addEventListener("click", ({ target }) => {
    if (target instanceof HTMLElement) camera.press(target.dataset.key ?? "");
  });
}

/**
 * @param {string} text
 * @param {AbortSignal} signal
 */
export async function showMap(text, signal) {
  const given = spread((await ask(`map?${encode({ q: text })}`, signal)).points);
  const size = (/** @type {string} */ name) => given.filter((point) => point.collection === name).length;
  const names = [...new Set(given.flatMap((point) => point.collection ?? []))].sort((a, b) => size(b) - size(a)).slice(0, COLOURS);
  const nearness = (/** @type {Point} */ point) => point.cosine ?? 0;
  const near = given.filter((point) => nearness(point) > NEAR_COSINE).sort((a, b) => nearness(b) - nearness(a)).slice(0, NEAR);
  points = [...new Set([...near, ...given])].map((point, at) => {
    const colour = names.length ? names.findIndex((name) => name === point.collection) : 0;
    const emphasis = !near.length ? "" : at === 0 ? "near nearest" : at < near.length ? "near" : "far";
    const radius = 3 + 4 * Math.sqrt(point.count / Math.max(given[0].count, 1));
    return { ...point, radius, classes: `${colour < 0 ? "plain" : `c${colour}`} ${emphasis}` };
  });
  find("#map .legend", HTMLElement).replaceChildren(...names.map((name, at) => make("li", { class: `c${at}` }, name)));
  find("#map .canvas", HTMLElement).hidden = !points.length;
  find("#map .note", HTMLElement).hidden = points.length > 0;
  draw();
}
