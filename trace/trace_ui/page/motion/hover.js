// Keeps :hover and pointer events true when content moves under a resting pointer.

import { clock } from "../clock/clock.js";
import { listen } from "../clock/natives.js";
import { elementAt, isHovered } from "../dom/hits.js";
import { paintedChildren } from "../dom/tree.js";
import { realAnimations } from "./animations.js";

/** @type {Position | null} */
let restingPointer = null;

/**
 * The browser looks under the pointer at the start of a frame, but only if there was a layout since it last looked,
 * and a transform needs none. So when something else lies under the pointer, make a layout that changes nothing.
 */
export function refreshHover() {
  const hit = restingPointer && elementAt(restingPointer.x, restingPointer.y);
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
}
