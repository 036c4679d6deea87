// Where an element is painted, and how much of it its ancestors let through.

import { isTop } from "../clock/natives.js";
import { elementAt } from "./hits.js";
import { paintedParent } from "./tree.js";

const EVERYWHERE = { x: -1e9, y: -1e9, width: 2e9, height: 2e9 };
const UNCLIPPED_DISPLAYS = /^(inline|contents|table-(row|row-group|header-group|footer-group))$/;
// A page may declare a variable of this name.
const portOf = Object.getOwnPropertyDescriptor(globalThis, "visualViewport")?.get;

/** @param {Box | null} one @param {Box | null} other @returns {Box | null} */
export function intersect(one, other) {
  if (!one || !other) return null;
  const [x, y] = [Math.max(one.x, other.x), Math.max(one.y, other.y)];
  const width = Math.min(one.x + one.width, other.x + other.width) - x;
  const height = Math.min(one.y + one.height, other.y + other.height) - y;
  return width > 0.005 && height > 0.005 ? { x, y, width, height } : null;
}

/** @param {number} value */
export const hundredths = (value) => Math.round(value * 100) / 100;

/** @param {Box} box */
export function rounded({ x, y, width, height }) {
  return { x: hundredths(x), y: hundredths(y), width: hundredths(width), height: hundredths(height) };
}

/** A computed length, such as "calc(100% - 8px)". @param {string} length @param {number} wholePx */
function resolveLength(length, wholePx) {
  let sumPx = 0;
  for (const [, minus, number, unit] of length.matchAll(/(- )?(-?[\d.]+(?:e[-+]?\d+)?)(px|%)/g)) {
    sumPx += (minus ? -1 : 1) * Number(number) * (unit === "%" ? wholePx / 100 : 1);
  }
  return sumPx;
}

/**
 * The bounds of a basic shape, in the coordinates of a box of that size. A path or an SVG clip is taken to hide nothing.
 * @param {string} clipPath @param {number} width @param {number} height
 * @returns {number[] | null} Left, top, right and bottom.
 */
function shapeBounds(clipPath, width, height) {
  const [, shape, inside] = /^(inset|circle|ellipse|polygon)\((.*)\)/.exec(clipPath) ?? [];
  /** @param {string} text @returns {string[]} */
  const lengths = (text) => text.match(/calc\([^)]*\)|-?[\d.]+(?:e[-+]?\d+)?(?:px|%)/g) ?? [];
  if (shape === "inset") {
    const [top, right = top, bottom = top, left = right] = lengths(inside.split("round")[0]);
    return [resolveLength(left, width), resolveLength(top, height), width - resolveLength(right, width), height - resolveLength(bottom, height)];
  }
  if (shape === "polygon") {
    const points = lengths(inside).map((length, index) => resolveLength(length, index % 2 ? height : width));
    const [xs, ys] = [0, 1].map((axis) => points.filter((_, index) => index % 2 === axis));
    return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  }
  const [radii, centre = ""] = shape ? inside.split("at ").map(lengths) : [[]];
  if (!radii.length) return null;
  const [x, y] = [resolveLength(centre[0] ?? "50%", width), resolveLength(centre[1] ?? "50%", height)];
  const radiusX = resolveLength(radii[0], shape === "circle" ? Math.hypot(width, height) / Math.SQRT2 : width);
  const radiusY = radii[1] ? resolveLength(radii[1], height) : radiusX;
  return [x - radiusX, y - radiusY, x + radiusX, y + radiusY];
}

/** Turns edges given in the element's own untransformed coordinates into a box in the viewport. @param {Loose} element */
export function ownSpace(element) {
  const outer = element.getBoundingClientRect();
  /** @param {number} painted @param {number | undefined} laidOut Rounded by the browser, so a near miss is no scale. */
  const scaleOf = (painted, laidOut) => (laidOut && Math.abs(painted - laidOut) > 1 ? painted / laidOut : 1);
  const [scaleX, scaleY] = [scaleOf(outer.width, element.offsetWidth), scaleOf(outer.height, element.offsetHeight)];
  return {
    width: scaleX ? outer.width / scaleX : 0,
    height: scaleY ? outer.height / scaleY : 0,
    scale: scaleX,
    /** @param {number[]} edges */
    box: ([left, top, right, bottom]) => ({
      x: outer.x + left * scaleX,
      y: outer.y + top * scaleY,
      width: (right - left) * scaleX,
      height: (bottom - top) * scaleY,
    }),
  };
}

/** What clip-path and clip leave of an element and all that is in it. @param {Element} element @param {Loose} style */
function ownClip(element, style) {
  const legacy = style.clip !== "auto" && /absolute|fixed/.test(style.position);
  if (style.clipPath === "none" && !legacy) return EVERYWHERE;
  const { width, height, box } = ownSpace(element);
  const bounds = shapeBounds(style.clipPath, width, height);
  const shaped = bounds ? box(bounds) : EVERYWHERE;
  if (!legacy) return shaped;
  const edges = style.clip.slice(5, -1).split(",");
  const [top, right, bottom, left] = [0, width, height, 0].map((auto, side) => (/auto/.test(edges[side]) ? auto : parseFloat(edges[side])));
  return intersect(shaped, box([left, top, right, bottom]));
}

/** The room that an element's scroll bars take inside its border. @param {Loose} element @param {Loose} style */
function scrollBarsOf(element, style) {
  if (!config.scrollBars || !/auto|scroll/.test(style.overflow)) return { left: 0, right: 0, bottom: 0 };
  const [left, top, right, bottom] = ["Left", "Top", "Right", "Bottom"].map((side) => parseFloat(style[`border${side}Width`]));
  return {
    left: barPx(element.clientLeft - left),
    right: barPx(element.offsetWidth - element.clientWidth - element.clientLeft - right),
    bottom: barPx(element.offsetHeight - element.clientHeight - top - bottom),
  };
}

/** The browser rounds the sizes that this is the difference of, so a pixel is no bar. @param {number} leftOverPx */
const barPx = (leftOverPx) => (leftOverPx > 1.5 ? Math.round(leftOverPx) : 0);

/** What an element's overflow leaves of its content. @param {Element} element @param {Loose} style */
export function overflowClip(element, style) {
  const contained = /paint|strict|content/.test(style.contain) || style.contentVisibility === "auto";
  const [clipsX, clipsY] = [contained || style.overflowX !== "visible", contained || style.overflowY !== "visible"];
  if (!clipsX && !clipsY) return EVERYWHERE;
  if (UNCLIPPED_DISPLAYS.test(style.display) && !(element instanceof SVGSVGElement)) return EVERYWHERE;
  // The root's overflow belongs to the viewport, and so does the body's unless the root has its own.
  const root = document.documentElement;
  if (element === root || (element === document.body && !contained && getComputedStyle(root).overflow === "visible")) return EVERYWHERE;
  const { width, height, box } = ownSpace(element);
  const marginPx = style.overflowX === "clip" || contained ? resolveLength(style.overflowClipMargin, 0) : 0;
  const [left, top, right, bottom] = ["Left", "Top", "Right", "Bottom"].map((side) => parseFloat(style[`border${side}Width`]) - marginPx);
  const bars = scrollBarsOf(element, style);
  const inner = box([left + bars.left, top, width - right - bars.right, height - bottom - bars.bottom]);
  return { ...(clipsX ? inner : EVERYWHERE), y: (clipsY ? inner : EVERYWHERE).y, height: (clipsY ? inner : EVERYWHERE).height };
}

/** Whether fixed descendants are placed in it instead of in the viewport. @param {Loose} style */
function containsFixed(style) {
  return (
    ["transform", "translate", "scale", "rotate", "perspective", "filter", "backdropFilter"].some((key) => style[key] !== "none") ||
    /transform|translate|scale|rotate|perspective|filter/.test(style.willChange) ||
    /paint|layout|strict|content/.test(style.contain) ||
    style.contentVisibility !== "visible"
  );
}

/** How much of the window's width and height its scroll bars take. */
export function windowBarsPx() {
  const port = portOf?.call(window);
  if (!config.scrollBars || !port) return [0, 0];
  return [barPx(innerWidth - port.width * port.scale), barPx(innerHeight - port.height * port.scale)];
}

/** The part of the window that shows the document. */
export function viewportBox() {
  const [sidePx, bottomPx] = windowBarsPx();
  // Only an iframe's bar changes sides with the writing direction.
  const onLeft = sidePx && !isTop && getComputedStyle(document.body ?? document.documentElement).direction === "rtl";
  return { x: onLeft ? sidePx : 0, y: 0, width: innerWidth - sidePx, height: innerHeight - bottomPx };
}

/**
 * Where in a scroll container's port the user can bring a box, or null if nowhere.
 * @param {Box} box @param {Box} port @param {Element} scroller @param {CSSStyleDeclaration} style
 */
function scrollInto(box, port, scroller, style) {
  const [range, reached] = [{ ...port }, { ...box }];
  const scrolls = scroller === pageScroller() ? /auto|scroll|visible/ : /auto|scroll/;
  if (scrolls.test(style.overflowX)) {
    const hiddenPx = scroller.scrollWidth - scroller.clientWidth;
    range.x -= scroller.scrollLeft + (style.direction === "rtl" ? hiddenPx : 0);
    range.width += hiddenPx;
    Object.assign(reached, { x: port.x, width: port.width });
  }
  if (scrolls.test(style.overflowY)) {
    range.y -= scroller.scrollTop;
    range.height += scroller.scrollHeight - scroller.clientHeight;
    Object.assign(reached, { y: port.y, height: port.height });
  }
  return intersect(box, range) && intersect(reached, port);
}

/** @typedef {{clip: Box | null, scrollX: number, scrollY: number}} Container */

/** What an element gets from its ancestors and passes on. The parts that need more styles are read on demand, once. */
export class Placement {
  /** @type {Container | undefined} */ #container;
  /** @type {Container | undefined} */ #inside;
  /** @type {boolean | undefined} */ #containsFixed;
  /** @type {boolean | undefined} */ #rendered;
  /** @type {Box | undefined} */ #box;
  /** @type {Box | null | undefined} */ #shown;

  /** @param {Element} element @param {Placement | null} parent @param {Survey} survey */
  constructor(element, parent, survey) {
    this.element = element;
    this.survey = survey;
    /** @type {Loose} */
    this.style = getComputedStyle(element);
    const { position, opacity, filter, display } = this.style;
    this.boxless = display === "contents";
    /** @type {string} */
    this.position = this.boxless ? "static" : position;
    // The top layer is painted outside all of its ancestors, and stays so while it fades out.
    const lifted = this.position !== "static" && (this.style.overlay === "auto" || element.matches(":modal, :popover-open"));
    /** @type {Placement | null} */
    this.parent = lifted ? null : parent;
    const [, filtered = 1] = /opacity\(([\d.e-]+)\)/.exec(filter) ?? [];
    /** @type {number} */
    this.opacity = (this.parent?.opacity ?? 1) * (this.boxless ? 1 : Number(opacity) * Number(filtered));
    /** @type {Box | null} */
    this.shapeClip = intersect(this.parent ? this.parent.shapeClip : EVERYWHERE, this.boxless ? EVERYWHERE : ownClip(element, this.style));
  }

  /** The ancestor that it is placed in, or null for the page or the viewport. @returns {Placement | null} */
  get block() {
    if (this.position !== "absolute" && this.position !== "fixed") return this.parent;
    /** @param {Placement} above */
    const holds = (above) => !above.boxless && ((this.position === "absolute" && above.position !== "static") || (above.#containsFixed ??= containsFixed(above.style)));
    let block = this.parent;
    while (block && !holds(block)) block = block.parent;
    return block;
  }

  /** The clipping and scrolling of the blocks that it is placed in. @returns {Container} */
  get container() {
    const scrolled = this.position !== "fixed";
    return (this.#container ??= this.block?.inside ?? { clip: EVERYWHERE, scrollX: scrolled ? window.scrollX : 0, scrollY: scrolled ? window.scrollY : 0 });
  }

  /** The container of what is placed in it. @returns {Container} */
  get inside() {
    if (this.#inside) return this.#inside;
    const { element, style, container } = this;
    const clip = overflowClip(element, style);
    if (clip === EVERYWHERE) return (this.#inside = container);
    return (this.#inside = { clip: intersect(container.clip, clip), scrollX: container.scrollX + element.scrollLeft, scrollY: container.scrollY + element.scrollTop });
  }

  /** Whether scrolling by hand could bring some of it into the viewport. */
  get inScrollReach() {
    /** @type {Box | null} */
    let box = this.rendered && !this.#isFolded ? intersect(this.box, ownClip(this.element, this.style)) : null;
    let { position, block } = this;
    for (; block && box; { position, block } = block) {
      const port = overflowClip(block.element, block.style);
      if (port !== EVERYWHERE) box = scrollInto(box, port, block.element, block.style);
      box = intersect(box, block.boxless ? EVERYWHERE : ownClip(block.element, block.style));
    }
    if (!box || position === "fixed") return intersect(box, this.survey.viewport) !== null;
    const root = getComputedStyle(document.documentElement);
    const style = root.overflow === "visible" && document.body ? getComputedStyle(document.body) : root;
    return scrollInto(box, this.survey.viewport, pageScroller(), style) !== null;
  }

  /** @returns {boolean} */
  get rendered() {
    return (this.#rendered ??= this.boxless ? this.style.visibility === "visible" && this.box.width > 0 : this.element.checkVisibility({ visibilityProperty: true }));
  }

  /** @returns {Box} */
  get box() {
    if (this.#box) return this.#box;
    const range = this.boxless ? new Range() : null;
    range?.selectNodeContents(this.element);
    const { x, y, width, height } = (range ?? this.element).getBoundingClientRect();
    return (this.#box = { x, y, width, height });
  }

  /** A closed section may leave its border standing. */
  get #isFolded() {
    const { element, box } = this;
    return box.height > 0 && box.height <= 4 && element.clientHeight === 0 && element.hasChildNodes() && /hidden|clip/.test(this.style.overflowY);
  }

  /** The part of it that the viewport shows, or null. @returns {Box | null} */
  get shown() {
    if (this.#shown !== undefined) return this.#shown;
    const inView = this.rendered && !this.#isFolded ? intersect(this.box, this.survey.viewport) : null;
    return (this.#shown = inView && intersect(inView, intersect(this.container.clip, this.shapeClip)));
  }
}

/** Placements and hit tests for one moment, each worked out once. */
export class Survey {
  /** @type {Map<Element, Placement>} */
  placements = new Map();
  /** @type {Map<string, Element | null>} */
  #hits = new Map();
  /** @type {Box | undefined} */
  #viewport;

  get viewport() {
    return (this.#viewport ??= viewportBox());
  }

  /** @param {number} x @param {number} y */
  at(x, y) {
    const key = `${x} ${y}`;
    if (!this.#hits.has(key)) this.#hits.set(key, elementAt(x, y));
    return this.#hits.get(key) ?? null;
  }

  /** @param {Element} element @returns {Placement} */
  of(element) {
    let placement = this.placements.get(element);
    if (!placement) {
      const parent = paintedParent(element);
      placement = new Placement(element, parent && this.of(parent), this);
      this.placements.set(element, placement);
    }
    return placement;
  }
}

/** Most elements can tell without being placed. @param {Element} element */
export function isRendered(element) {
  return element.checkVisibility({ visibilityProperty: true }) || (getComputedStyle(element).display === "contents" && new Survey().of(element).rendered);
}

/** @param {Element} scroller */
export const positionOf = (scroller) => ({ x: scroller.scrollLeft, y: scroller.scrollTop });
export const pageScroller = () => document.scrollingElement ?? document.documentElement;

/** The box to aim at: for text that wraps, its first line, since the middle of all lines may be none of them. @param {Placement} placement */
export function aimBox(placement) {
  const lines = placement.style.display === "inline" ? [...placement.element.getClientRects()] : [];
  return lines.find(({ width, height }) => width && height) ?? placement.box;
}

/** @param {Box} box */
export function centreOf({ x, y, width, height }) {
  return { x: x + width / 2, y: y + height / 2 };
}

/** @param {Box | null} box @param {Position} point */
export function contains(box, { x, y }) {
  return box !== null && x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}
