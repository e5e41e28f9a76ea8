// Panning and zooming, by pointer, pinch, wheel and keyboard.

const MOST_ZOOM = 40;
/** Pixels that a press may wander and still be a click. */
const SLIP = 4;
/** @type {Record<string, [number, number] | undefined>} */
const ARROWS = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };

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
    element.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey && !event.altKey && this.press(event.key)) event.preventDefault();
    });
    new ResizeObserver(moved).observe(element);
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
   * Whether the key means something here.
   * @param {string} key
   */
  press(key) {
    const arrow = ARROWS[key];
    if (arrow) this.#pan(...arrow);
    else if (key === "+" || key === "=") this.#scale(1.5);
    else if (key === "-") this.#scale(1 / 1.5);
    else if (key === "0") [this.x, this.y, this.zoom] = [0.5, 0.5, 1];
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
    this.x = Math.min(1, Math.max(0, this.x - right / across));
    this.y = Math.min(1, Math.max(0, this.y - lower / down));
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
