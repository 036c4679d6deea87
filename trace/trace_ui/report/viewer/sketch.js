// Boxes, rulers and labels over a frame. The frame's own pixels are never touched.

/** @import { Rect } from "./types.js" */
import { svg } from "./dom.js";
import { clamp } from "./numbers.js";

/** @typedef {[x: number, y: number]} Point */

const TAG_HEIGHT = 18;
const MAX_TAG_LETTERS = 32;

/** Draws in the page's CSS pixels, but keeps lines and labels the same size at any zoom. */
export class Sketch {
  /** @type {SVGElement[]} */
  #shapes = [];
  /** @type {{ around: Rect, kind: string, words: string }[]} */
  #labels = [];

  /** @param {Rect} window The part of the page that is shown. @param {number} scale */
  constructor(window, scale) {
    this.window = window;
    this.scale = scale;
  }

  /** @param {Point} point @returns {Point} */
  #onScreen([x, y]) {
    return [(x - this.window.x) * this.scale, (y - this.window.y) * this.scale];
  }

  /** @param {Rect} rect @param {string} kind @param {string} [words] */
  box(rect, kind, words) {
    const [x, y] = this.#onScreen([rect.x, rect.y]);
    const around = { x, y, width: Math.max(rect.width * this.scale, 1), height: Math.max(rect.height * this.scale, 1) };
    this.#shapes.push(svg("rect", { ...around, class: "halo" }), svg("rect", { ...around, class: `box ${kind}` }));
    if (words) this.#labels.push({ around, kind, words });
  }

  /** @param {Point} from @param {Point} to @param {string} words */
  ruler(from, to, words) {
    const [[x1, y1], [x2, y2]] = [this.#onScreen(from), this.#onScreen(to)];
    const length = Math.hypot(x2 - x1, y2 - y1) || 1;
    const [capX, capY] = [((y1 - y2) / length) * 6, ((x2 - x1) / length) * 6];
    /** @param {number} x @param {number} y */
    const cap = (x, y) => `M${x - capX} ${y - capY}l${2 * capX} ${2 * capY}`;
    const d = `M${x1} ${y1}L${x2} ${y2}${cap(x1, y1)}${cap(x2, y2)}`;
    this.#shapes.push(svg("path", { d, class: "halo" }), svg("path", { d, class: "ruler" }));
    const [width, height] = [Math.abs(x2 - x1) + 12, Math.abs(y2 - y1) + 12];
    const around = { x: Math.min(x1, x2) - 6, y: Math.min(y1, y2) - 6, width, height };
    this.#labels.unshift({ around, kind: "ruler", words });
  }

  /** @param {Point} point */
  pointer(point) {
    const [x, y] = this.#onScreen(point);
    this.#shapes.push(svg("path", { d: `M${x} ${y}v13l3.5-3 2.5 5 2-1-2.5-5h4.5z`, class: "pointer" }));
  }

  /** Each label goes beside its shape, where it covers least of the other labels and shapes. */
  finish() {
    const [limitX, limitY] = [this.window.width * this.scale, this.window.height * this.scale];
    /** @type {Rect[]} */
    const placed = [];
    const tags = this.#labels.map(({ around, kind, words }) => {
      const text = words.length > MAX_TAG_LETTERS ? `${words.slice(0, MAX_TAG_LETTERS)}…` : words;
      const width = text.length * 6.6 + 10;
      const [above, below] = [around.y - TAG_HEIGHT - 2, around.y + around.height + 2];
      const [left, right] = [around.x - 1, around.x + around.width - width + 1];
      /** @type {Point[]} */
      const corners = [
        [left, above],
        [left, below],
        [right, above],
        [right, below],
        [around.x + around.width + 3, around.y],
        [around.x - width - 3, around.y],
        [left, below + TAG_HEIGHT + 2],
      ];
      const spots = corners.map(([x, y]) => {
        const spot = { x: clamp(x, 0, limitX - width), y: clamp(y, 0, limitY - TAG_HEIGHT), width, height: TAG_HEIGHT };
        const shapes = this.#labels.map((label) => label.around);
        return { spot, cost: 10 * coveredArea(spot, placed) + coveredArea(spot, shapes) };
      });
      const { spot } = spots.reduce((best, next) => (next.cost < best.cost ? next : best));
      placed.push(spot);
      const caption = svg("text", { x: spot.x + width / 2, y: spot.y + 13 }, text);
      return svg("g", { class: `tag ${kind}` }, svg("rect", { ...spot, rx: 4 }), caption);
    });
    return [...this.#shapes, ...tags];
  }
}

/** @param {Rect} spot @param {Rect[]} others */
function coveredArea(spot, others) {
  return others.reduce((sum, other) => {
    const width = Math.min(spot.x + spot.width, other.x + other.width) - Math.max(spot.x, other.x);
    const height = Math.min(spot.y + spot.height, other.y + other.height) - Math.max(spot.y, other.y);
    return sum + Math.max(width, 0) * Math.max(height, 0);
  }, 0);
}
