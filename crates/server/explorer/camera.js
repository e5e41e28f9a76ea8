// Panning and zooming, by pointer, pinch, wheel and keyboard.

const MOST_ZOOM = 40;
/** Pixels that a press may wander and still be a click. */
const SLIP = 4;
/** Pixels that an arrow key pans by. */
const STRIDE = 60;
/** @type {Record<string, import("./points.js").Place | undefined>} */
export const ARROWS = { ArrowLeft: { x: -1, y: 0 }, ArrowRight: { x: 1, y: 0 }, ArrowUp: { x: 0, y: -1 }, ArrowDown: { x: 0, y: 1 } };
const WHOLE = "0.5_0.5_1";

const withinSquare = (/** @type {number} */ value) => Math.min(1, Math.max(0, value));

/** Looks at the unit square through an element. */
export class Camera {
  /** The place at the middle of the element. */
  x = 0.5;
  y = 0.5;
  zoom = 1;
  /** How far the latest press has moved. */
  #dragged = 0;
  /** @type {Map<number, PointerEvent>} */
  #pointers = new Map();

  /**
   * @param {SVGSVGElement} element
   * @param {() => void} moved
   * @param {() => boolean} ownsWheel Whether the wheel zooms, and does not scroll the page.
   */
  constructor(element, moved, ownsWheel) {
    this.element = element;
    this.moved = moved;
    element.addEventListener("pointerdown", (event) => {
      this.#pointers.set(event.pointerId, event);
      this.#dragged = 0;
    });
    addEventListener("pointermove", (event) => this.#drag(event));
    addEventListener("pointerup", (event) => this.#pointers.delete(event.pointerId));
    addEventListener("pointercancel", (event) => this.#pointers.delete(event.pointerId));
    element.addEventListener("wheel", (event) => {
      if (!ownsWheel() && !event.ctrlKey) return;
      event.preventDefault();
      this.#zoomAt(Math.exp(-event.deltaY / 400), event);
    });
  }

  /** Its place and zoom as text for a URL, which is empty for the whole square. */
  get position() {
    const text = [this.x, this.y, this.zoom].map((value) => Number(value.toFixed(5))).join("_");
    return text === WHOLE ? "" : text;
  }

  set position(text) {
    const given = text.split("_").map(Number);
    [this.x, this.y, this.zoom] = given.length === 3 && given.every(Number.isFinite) ? given : WHOLE.split("_").map(Number);
    // A URL may have been edited by hand, and these keep to the limits.
    this.x = withinSquare(this.x);
    this.y = withinSquare(this.y);
    this.#scale(1);
  }

  get wasDragged() {
    return this.#dragged > SLIP;
  }

  /** The element's size, and the pixels that the square takes, leaving a margin for labels. */
  frame() {
    const { width, height } = this.element.getBoundingClientRect();
    return { width, height, across: (width - 80) * this.zoom, down: (height - 56) * this.zoom };
  }

  /**
   * Where a place is drawn, if it is in sight.
   * @param {import("./points.js").Place} place
   */
  project(place, { width, height, across, down } = this.frame()) {
    const x = width / 2 + (place.x - this.x) * across;
    const y = height / 2 + (place.y - this.y) * down;
    return x < 0 || y < 0 || x > width || y > height ? undefined : { x, y };
  }

  /**
   * Whether the key means something here.
   * @param {string} key
   */
  press(key) {
    const arrow = ARROWS[key];
    if (arrow) this.#pan(-STRIDE * arrow.x, -STRIDE * arrow.y);
    else if (key === "+" || key === "=") this.#scale(1.5);
    else if (key === "-") this.#scale(1 / 1.5);
    else if (key === "0") this.position = WHOLE;
    else return false;
    this.moved();
    return true;
  }

  /** @param {PointerEvent} event */
  #drag(event) {
    const last = this.#pointers.get(event.pointerId);
    if (!last) return;
    const other = [...this.#pointers.values()].find((pointer) => pointer !== last);
    const gap = (/** @type {PointerEvent} */ a, /** @type {PointerEvent} */ b) =>
      Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY);
    this.#pointers.set(event.pointerId, event);
    this.#dragged += gap(event, last);
    if (!this.wasDragged) return;
    if (other) return this.#zoomAt(gap(event, other) / Math.max(gap(last, other), 1), other);
    this.#pan(event.clientX - last.clientX, event.clientY - last.clientY);
    this.moved();
  }

  /**
   * @param {number} right
   * @param {number} lower
   */
  #pan(right, lower) {
    const { across, down } = this.frame();
    this.x = withinSquare(this.x - right / across);
    this.y = withinSquare(this.y - lower / down);
  }

  /** @param {number} factor */
  #scale(factor) {
    this.zoom = Math.min(MOST_ZOOM, Math.max(1, this.zoom * factor));
  }

  /**
   * Keeps what is under the pointer where it is.
   * @param {number} factor
   * @param {MouseEvent} pointer
   */
  #zoomAt(factor, { clientX, clientY }) {
    const [{ left, top, width, height }, before] = [this.element.getBoundingClientRect(), this.zoom];
    this.#scale(factor);
    const growth = this.zoom / before - 1;
    this.#pan((left + width / 2 - clientX) * growth, (top + height / 2 - clientY) * growth);
    this.moved();
  }
}
