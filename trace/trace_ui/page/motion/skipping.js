// When no pixels are wanted, a frame in which animations only glide on needs no real frame: measuring works out the
// same styles. This decides whether a real one could do anything more.

import { clock } from "../clock/clock.js";
import { listen } from "../clock/natives.js";
import { frameCallbacks } from "../clock/scheduler.js";
import { inAllRoots, untilMutation, watchRoots } from "../dom/tree.js";
import { playing } from "./animations.js";
import { intersectionObservers } from "./intersections.js";

// Changing these moves no other box and resizes none, so no resize observer or scroll offset can notice.
const PAINT_ONLY =
  /^(offset|computedOffset|easing|composite|transform|translate|scale|rotate|opacity|filter|backdropFilter|clipPath|boxShadow|fill|stroke|color|.*Color)$/;

/** @type {WeakMap<Animation, boolean>} */
const paintOnly = new WeakMap();
const lazyElements = untilMutation(() => inAllRoots("[loading=lazy]"));
/** The page uses content-visibility: auto, which watches for intersections as an observer does. */
let skipsContent = false;
let stirredBefore = true;

/** @param {Animation} animation */
function onlyPaints(animation) {
  if (!paintOnly.has(animation)) {
    const keyframes = animation.effect instanceof KeyframeEffect ? animation.effect.getKeyframes() : [];
    paintOnly.set(animation, keyframes.flatMap(Object.keys).every((key) => PAINT_ONLY.test(key)));
  }
  return paintOnly.get(animation);
}

/** Ask once the animations have been stepped. The frame after any stir is real too, for the events that it queued. */
export function canSkipRealFrame() {
  if (clock.stirred || stirredBefore || frameCallbacks.waiting.size || intersectionObservers.size || skipsContent) return false;
  return lazyElements().every((element) => element.complete) && [...playing.keys()].every(onlyPaints);
}

export function noteFrameEnd() {
  stirredBefore = clock.stirred;
}

export function watchSkippedContent() {
  watchRoots((root) => listen(root, "contentvisibilityautostatechange", () => (skipsContent = true)));
}
