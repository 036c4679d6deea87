// Keeps :hover and pointer events true when content moves under a resting pointer.

import { clock } from "../clock/clock.js";
import { listen, native, realDelay } from "../clock/natives.js";
import { elementAt, isHovered } from "../dom/hits.js";
import { paintedChildren } from "../dom/tree.js";
import { realAnimations } from "./animations.js";

// The move may go to an iframe, or to a scroll bar.
const POINTING_LIMIT_MS = 100;

/** @type {Position | null} */
let restingPointer = null;
/** @type {Element | null} */
let pointedAt = null;
let scrolled = false;
/** @type {((value?: unknown) => void) | null} */
let onPointed = null;

/**
 * A browser that gives `pointAgain` looks under a resting pointer only after a scroll, or when what it was on has gone,
 * and that on a real timer. A move to the same place has it look now instead.
 */
export function pointAgainIfDue() {
  if (!native.pointAgain || !pointedAt || !(scrolled || !pointedAt.getClientRects().length)) return null;
  [scrolled, pointedAt, clock.stirred] = [false, null, true];
  native.pointAgain();
  return Promise.race([new Promise((resolve) => (onPointed = resolve)), realDelay(POINTING_LIMIT_MS)]).then(() => (onPointed = null));
}

/**
 * The browser looks under the pointer at the start of a frame, but only if there was a layout since it last looked,
 * and a transform needs none. So when something else lies under the pointer, make a layout that changes nothing.
 */
export function refreshHover() {
  const hit = !native.pointAgain && restingPointer && elementAt(restingPointer.x, restingPointer.y);
  if (!hit || (isHovered(hit) && ![...paintedChildren(hit)].some((child) => child instanceof Element && isHovered(child)))) return;
  clock.stirred = true;
  const root = document.documentElement;
  const nudge = realAnimations.animate.call(root, { marginBottom: ["1px", "1px"] }, { duration: 1, composite: "add" });
  root.getBoundingClientRect();
  nudge.cancel();
  root.getBoundingClientRect();
}

export function watchPointer() {
  listen(window, "mousemove", (event) => event.isTrusted && (restingPointer = { x: event.clientX, y: event.clientY }));
  if (!native.pointAgain) return;
  listen(window, "scroll", () => (scrolled = true));
  listen(window, "pointermove mousemove", (event) => {
    if (!event.isTrusted) return;
    [pointedAt] = event.composedPath();
    if (onPointed) event.stopImmediatePropagation();
    if (event.type === "mousemove") onPointed?.();
  });
}
