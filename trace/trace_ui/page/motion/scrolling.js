// Smooth scrolling. The browser is told to scroll at once, and these turn each jump back into a glide.

import { schedule } from "../clock/clock.js";
import { amended, listen, scope, wrap, wrapProperty } from "../clock/natives.js";
import { pageScroller, positionOf } from "../dom/boxes.js";
import { lineage, watchRoots } from "../dom/tree.js";

const MAX_GLIDE_MS = 700;

const { scrollTo: realScrollTo, scrollIntoView: realScrollIntoView } = Element.prototype;
/** @type {Map<Element, {from: Position, to: Position, start: number | null, durationMs: number, arrived?: boolean}>} */
export const glides = new Map();
/** Each settles the promise of a call that scrolled, if its glides are over. @type {Set<() => unknown>} */
const awaitedGlides = new Set();
/** Where things stood before a link to a fragment was followed. @type {Map<Element, Position> | null} */
let beforeFragment = null;
/** @param {Element} scroller @param {Position} position */
export const jumpTo = (scroller, { x, y }) => Reflect.apply(realScrollTo, scroller, [{ left: x, top: y, behavior: "instant" }]);

/** @param {Element} scroller @param {string | undefined} behavior */
function isSmooth(scroller, behavior) {
  if (behavior === "smooth" || behavior === "instant") return behavior === "smooth";
  return getComputedStyle(scroller === pageScroller() ? document.documentElement : scroller).scrollBehavior === "smooth";
}

/** @param {Element[]} scrollers @param {string} [behavior] */
function smoothPositions(scrollers, behavior) {
  return new Map(scrollers.filter((one) => isSmooth(one, behavior)).map((one) => [one, positionOf(one)]));
}

/** Put back whatever has jumped from these positions, and glide it there. @param {Map<Element, Position>} before */
function glideFrom(before) {
  for (const [scroller, from] of before) {
    const to = positionOf(scroller);
    const distancePx = Math.max(Math.abs(to.x - from.x), Math.abs(to.y - from.y));
    if (!distancePx) continue;
    jumpTo(scroller, from);
    // A frame for each step of the distance's square root, which is close to Chromium's own pace.
    const durationMs = Math.min((Math.sqrt(distancePx) * 1000) / 60, MAX_GLIDE_MS);
    const current = glides.get(scroller);
    if (current?.to.x !== to.x || current.to.y !== to.y) glides.set(scroller, { from, to, start: null, durationMs });
  }
}

/**
 * Not every browser can be told to scroll at once, so what would be smooth is asked for as instant.
 * @param {Element[]} scrollers @param {Loose} options @param {(instant?: object) => unknown} scroll
 */
function scrollSmoothly(scrollers, options, scroll) {
  const before = smoothPositions(scrollers.filter(Boolean), options?.behavior);
  if (scrollers.length === 1 && !before.size) glides.delete(scrollers[0]);
  const result = scroll(before.size && /^(undefined|auto|smooth)$/.test(options?.behavior) ? { behavior: "instant" } : undefined);
  glideFrom(before);
  const begun = [...before.keys()].flatMap((scroller) => glides.get(scroller) ?? []);
  if (!begun.length || !(result instanceof Promise)) return result;
  return new Promise((resolve) => {
    const settle = () => {
      if ([...glides.values()].some((glide) => begun.includes(glide))) return;
      awaitedGlides.delete(settle);
      schedule(() => resolve({ interrupted: !begun.every((glide) => glide.arrived) }));
    };
    awaitedGlides.add(settle);
  });
}

/** @param {number} now */
export function stepGlides(now) {
  if (beforeFragment) glideFrom(beforeFragment);
  beforeFragment = null;
  for (const [scroller, glide] of glides) {
    const { from, to, durationMs } = glide;
    const part = Math.min((now - (glide.start ??= now)) / durationMs, 1);
    const eased = part * part * (3 - 2 * part);
    // The last step must still move, since scrollend only follows a scroll.
    /** @param {number} start @param {number} end */
    const between = (start, end) => (part < 1 ? start + Math.trunc((end - start) * eased) : end);
    jumpTo(scroller, { x: between(from.x, to.x), y: between(from.y, to.y) });
    glide.arrived = part === 1;
    if (glide.arrived) glides.delete(scroller);
  }
  for (const settle of awaitedGlides) settle();
}

/** The arguments of a call that scrolls to a place or by a distance. @param {Loose[]} args @param {object} [changes] */
function placeWith(args, changes) {
  return changes ? [amended(args.length > 1 ? { left: +args[0], top: +args[1] } : args[0], changes)] : args;
}

export function controlScrolling() {
  for (const key of ["scroll", "scrollTo", "scrollBy"]) {
    wrap(window, key, (original, _, args) => scrollSmoothly([pageScroller()], args[0], (instant) => original.apply(window, placeWith(args, instant))));
    wrap(Element.prototype, key, (original, self, args) => scrollSmoothly([self], args[0], (instant) => original.apply(self, placeWith(args, instant))));
  }
  wrap(Element.prototype, "scrollIntoView", (original, self, args) =>
    scrollSmoothly(lineage(self), args[0], (instant) => {
      const [given = true] = args;
      return original.apply(self, instant ? [amended(typeof given === "object" ? given : { block: given ? "start" : "end" }, instant)] : args);
    }),
  );
  for (const [key, side] of Object.entries({ scrollTop: "top", scrollLeft: "left" })) {
    wrapProperty(Element.prototype, key, {
      set: (self, value, write) => void scrollSmoothly([self], null, (instant) => (instant ? void Reflect.apply(realScrollTo, self, [{ [side]: +value, ...instant }]) : write(value))),
    });
  }
  if (scope.navigation) {
    listen(scope.navigation, "navigate", (event) => {
      const destination = event.hashChange && document.getElementById(new URL(event.destination.url).hash.slice(1));
      if (event.hashChange) beforeFragment = smoothPositions(destination ? lineage(destination) : [pageScroller()]);
    });
  } else {
    // The browser has just begun a glide of its own, which a jump ends.
    listen(window, "popstate", () => {
      const destination = document.querySelector(":target");
      const before = destination && smoothPositions(lineage(destination));
      if (before?.size) (Reflect.apply(realScrollIntoView, destination, [{ behavior: "instant" }]), glideFrom(before));
    });
  }
  listen(window, "wheel", () => glides.clear());
  watchRoots((root) =>
    listen(root, "scrollend", (event) => {
      if (glides.has(event.target === document ? pageScroller() : event.target)) event.stopImmediatePropagation();
    }),
  );
}
