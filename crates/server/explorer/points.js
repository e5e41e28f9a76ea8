// Where the map's points lie, and which one the keyboard comes to next.

/** @typedef {{x: number, y: number}} Place */

/**
 * Fits the points into the unit square, and nudges apart those that would hide each other.
 * @template {Place} Point
 * @param {Point[]} points
 */
export function spread(points) {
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

/**
 * The point nearest to `from`. With a `direction`, only those that way count, and those straight ahead seem nearer.
 * @template {Place} Point
 * @param {Point[]} points
 * @param {Place} from
 * @param {Place} [direction] Of unit length.
 * @returns {Point | undefined}
 */
export function nearest(points, from, direction) {
  const distance = (/** @type {Place} */ { x, y }) => {
    if (!direction) return Math.hypot(x - from.x, y - from.y);
    const ahead = (x - from.x) * direction.x + (y - from.y) * direction.y;
    const aside = (x - from.x) * direction.y - (y - from.y) * direction.x;
    return ahead > 0 ? ahead + 2 * Math.abs(aside) : Infinity;
  };
  return points.filter((point) => distance(point) < Infinity).sort((a, b) => distance(a) - distance(b))[0];
}
