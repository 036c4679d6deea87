// Boxes, rulers and labels over a frame. The frame's own pixels are never touched.

/** @import { Rect } from "../types.js" */
import { svg } from "../dom.js";
import { clamp } from "../numbers.js";

/** @typedef {[x: number, y: number]} Point */

const TAG_HEIGHT = 18;
const RULER_ASIDE_PX = 12;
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

  /**
   * It is set off to one side, as in a technical drawing, so that it hides nothing.
   * @param {Point} from
   * @param {Point} to
   * @param {string} words
   */
  ruler(from, to, words) {
    const [[x1, y1], [x2, y2]] = [this.#onScreen(from), this.#onScreen(to)];
    const [width, height] = this.#screenSize;
    const across = Math.abs(x2 - x1) >= Math.abs(y2 - y1);
    const room = across ? height - Math.max(y1, y2) : width - Math.max(x1, x2);
    const aside = room > 2 * RULER_ASIDE_PX ? RULER_ASIDE_PX : -RULER_ASIDE_PX;
    const [dx, dy] = across ? [0, aside] : [aside, 0];
    /** @param {number} x @param {number} y */
    const cap = (x, y) => `M${x + dx * 0.3} ${y + dy * 0.3}l${dx * 1.1} ${dy * 1.1}`;
    const d = `M${x1 + dx} ${y1 + dy}L${x2 + dx} ${y2 + dy}${cap(x1, y1)}${cap(x2, y2)}`;
    this.#shapes.push(svg("path", { d, class: "halo" }), svg("path", { d, class: "ruler" }));
    const [x, y] = [Math.min(x1, x2) + dx - 5, Math.min(y1, y2) + dy - 5];
    const around = { x, y, width: Math.abs(x2 - x1) + 10, height: Math.abs(y2 - y1) + 10 };
    this.#labels.unshift({ around, kind: "ruler", words });
  }

  /** @returns {Point} */
  get #screenSize() {
    return [this.window.width * this.scale, this.window.height * this.scale];
  }

  /** @param {Point} point */
  pointer(point) {
    const [x, y] = this.#onScreen(point);
    this.#shapes.push(svg("path", { d: `M${x} ${y}v13l3.5-3 2.5 5 2-1-2.5-5h4.5z`, class: "pointer" }));
  }

  /** Each label goes beside its shape, where it covers least of the other labels and shapes. */
  finish() {
    const [limitX, limitY] = this.#screenSize;
    /** @type {Rect[]} */
    const placed = [];
    const onScreen = [{ x: 0, y: 0, width: limitX, height: limitY }];
    const labels = this.#labels.filter(
      ({ around, kind }) => kind === "offender" || kind === "ruler" || coveredArea(around, onScreen),
    );
    const tags = labels.map(({ around, kind, words }) => {
      const text = words.length > MAX_TAG_LETTERS ? `${words.slice(0, MAX_TAG_LETTERS)}…` : words;
      const width = text.length * 6.6 + 10;
      const [above, below] = [around.y - TAG_HEIGHT - 2, around.y + around.height + 2];
      const [left, right] = [around.x - 1, around.x + around.width - width + 1];
      /** @type {Point[]} */
      const corners = [
        ...(kind === "ruler" ? [/** @type {Point} */ ([(left + right) / 2, below])] : []),
        [left, above],
        [left, below],
        [right, above],
        [right, below],
        [around.x + around.width + 3, around.y],
        [around.x - width - 3, around.y],
        [right - 3, around.y + 2],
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
export function coveredArea(spot, others) {
  return others.reduce((sum, other) => {
    const width = Math.min(spot.x + spot.width, other.x + other.width) - Math.max(spot.x, other.x);
    const height = Math.min(spot.y + spot.height, other.y + other.height) - Math.max(spot.y, other.y);
    return sum + Math.max(width, 0) * Math.max(height, 0);
  }, 0);
}
