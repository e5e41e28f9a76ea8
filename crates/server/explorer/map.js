// The frequent queries on a plane, coloured by collection. Those near the text asked about stand out.

import { amend, current, encode, go, link, visit } from "./address.js";
import { ask } from "./api.js";
import { ARROWS, Camera } from "./camera.js";
import { nameOf } from "./documents.js";
import { find, make } from "./dom.js";
import { nearest, spread } from "./points.js";

/** @typedef {{key: string, count: number, x: number, y: number, collection: string | null, cosine: number | null}} Point */

const COLOURS = 8;
/** How many points stand out, and the least cosine for that. */
const [NEAR, NEAR_COSINE] = [12, 0.3];
const LABEL_LETTERS = 26;
/** The square pixels that each label has to itself, on average. */
const LABEL_ROOM = 5000;

const svg = find("#map svg", SVGSVGElement);
const ruler = /** @type {CanvasRenderingContext2D} */ (make("canvas").getContext("2d"));
const camera = new Camera(svg, moved, () => current().view === "map");
/**
 * In the unit square, most deserving of a label first.
 * @type {(Point & {radius: number, classes: string, text: string, half: number})[]}
 */
let points = [];
/** A model with no queries has its terms on the map. */
let kind = "query";

const chosen = () => points.find(({ key }) => key === current().point);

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

/**
 * A point's label, and half of the pixels that it takes across when it is bold.
 * @param {string} key
 */
function labelOf(key) {
  const letters = [...key];
  const text = letters.length > LABEL_LETTERS ? `${letters.slice(0, LABEL_LETTERS).join("")}…` : key;
  return { text, half: ruler.measureText(text).width / 2 + 2 };
}

function draw() {
  const frame = camera.frame();
  const { width, height } = frame;
  const choice = chosen();
  /** @type {{x: number, y: number, half: number}[]} */
  const taken = [];
  const [circles, labels] = [/** @type {Element[]} */ ([]), /** @type {Element[]} */ ([])];
  for (const point of new Set([choice ?? [], points].flat())) {
    const { key, radius, classes, text, half } = point;
    const place = camera.project(point, frame);
    if (!place) continue;
    const { x, y } = place;
    const common = { class: point === choice ? `${classes} chosen` : classes, "data-query": key };
    circles.unshift(shape("circle", { ...common, cx: x, cy: y, r: radius }, shape("title", {}, key)));
    const label = { x: Math.max(half, Math.min(x, width - half)), y: y - radius - 4, half };
    const isFree = taken.every((other) => Math.abs(other.x - label.x) > half + other.half || Math.abs(other.y - label.y) > 20);
    if (isFree && taken.length < (width * height) / LABEL_ROOM) {
      taken.push(label);
      labels.push(shape("text", { ...common, x: label.x, y: label.y }, text));
    }
  }
  svg.replaceChildren(...circles, ...labels);
}

function moved() {
  amend({ at: camera.position });
  draw();
}

/** Says which point is chosen, in full, where a screen reader hears it too. */
function describeChoice() {
  const point = chosen();
  const times = `${kind === "query" ? "searched" : "used"} ${point?.count === 1 ? "once" : `${point?.count.toLocaleString("en")} times`}`;
  const words = point ? [link({ q: point.key, kind, view: "answers" }, {}, make("bdi", {}, point.key)), ` · ${[times, point.collection ?? []].flat().join(" · ")}`] : [];
  find("#choice", HTMLElement).replaceChildren(...words);
}

/** @param {Point | undefined} point */
function choose(point) {
  amend({ point: point?.key ?? "" });
  if (point && !camera.project(point)) Object.assign(camera, { x: point.x, y: point.y });
  describeChoice();
  moved();
}

/**
 * The large map stays where it is, and the small one leads to the answers around it.
 * @param {string} q
 */
function open(q) {
  if (current().view === "map") go({ q, kind, point: q, at: camera.position });
  else visit({ q, kind });
}

/**
 * Whether the key means something here.
 * @param {KeyboardEvent} event
 */
function press({ key, shiftKey }) {
  const point = chosen();
  const direction = shiftKey && ARROWS[key];
  const turn = { n: 1, p: -1 }[key.toLowerCase()];
  if (turn) choose(points.at(point ? (points.indexOf(point) + turn) % points.length : Math.min(turn, 0)));
  else if (!point && (direction || key === "Enter")) choose(nearest(points, camera));
  else if (point && direction) choose(nearest(points, point, direction) ?? point);
  else if (point && key === "Enter") open(point.key);
  else if (key === "Escape") choose(undefined);
  else return camera.press(key);
  return true;
}

export function startMap() {
  svg.addEventListener("click", ({ target }) => {
    const q = target instanceof SVGElement && target.dataset.query;
    if (q && !camera.wasDragged) open(q);
  });
  svg.addEventListener("keydown", (event) => {
    if (!event.ctrlKey && !event.metaKey && !event.altKey && press(event)) event.preventDefault();
  });
  find("#map .zoom", HTMLElement).addEventListener("click", ({ target }) => {
    if (target instanceof HTMLElement) camera.press(target.dataset.key ?? "");
  });
  const { fontSize, fontFamily } = getComputedStyle(svg);
  ruler.font = `bold ${fontSize} ${fontFamily}`;
  new ResizeObserver(draw).observe(svg);
}

/**
 * @param {string[]} collections Those that have colours.
 * @param {string | false} text What the points that stand out are near to.
 */
function showLegend(collections, text) {
  const entry = (/** @type {string} */ classes, /** @type {string} */ words) => make("li", { class: classes }, make("bdi", {}, words));
  const entries = [
    ...collections.map((name, at) => entry(`c${at}`, name)),
    points.some(({ classes }) => classes.startsWith("plain")) && entry("plain", "other collections"),
    entry("sizes", kind === "query" ? "larger: searched more often" : "larger: used more often"),
    text && entry("ring", `nearest to “${text}”`),
    text && entry("faded", "faded: further from it"),
  ];
  find("#map .legend", HTMLElement).replaceChildren(...entries.filter((entry) => entry instanceof Node));
  const colours = collections.length ? " Its colour is the collection that the model puts it in." : "";
  find("#map .caption", HTMLElement).textContent =
    `Each dot is one of the ${points.length} most frequent ${kind === "query" ? "queries" : "terms"}.${colours} ` +
    "Dots that lie together mean similar things, and long distances mean little (t-SNE).";
}

/**
 * @param {import("./address.js").State} state
 * @param {import("./api.js").Info} info
 * @param {AbortSignal} signal
 */
export async function showMap(state, info, signal) {
  const text = nameOf(state.kind, state.q);
  /** @type {Point[]} */
  const given = spread((await ask(`map?${encode({ q: text })}`, signal)).points);
  const size = (/** @type {string} */ name) => given.filter((point) => point.collection === name).length;
  const names = [...new Set(given.flatMap((point) => point.collection ?? []))].sort((a, b) => size(b) - size(a)).slice(0, COLOURS);
  const nearness = (/** @type {Point} */ point) => point.cosine ?? 0;
  const near = given.filter((point) => nearness(point) > NEAR_COSINE).sort((a, b) => nearness(b) - nearness(a)).slice(0, NEAR);
  points = [...new Set([...near, ...given])].map((point, at) => {
    const colour = names.length ? names.findIndex((name) => name === point.collection) : 0;
    const emphasis = !near.length ? "" : at === 0 ? "near nearest" : at < near.length ? "near" : "far";
    const radius = 3 + 4 * Math.sqrt(point.count / Math.max(given[0].count, 1));
    return { ...point, ...labelOf(point.key), radius, classes: `${colour < 0 ? "plain" : `c${colour}`} ${emphasis}` };
  });
  kind = info.items.query ? "query" : "term";
  find("#map figure", HTMLElement).hidden = !points.length;
  find("#map > .note", HTMLElement).hidden = points.length > 0;
  // It must be on the page to have a size.
  find("#map", HTMLElement).hidden = false;
  camera.position = current().at;
  showLegend(names, near.length > 0 && text);
  describeChoice();
  draw();
}
