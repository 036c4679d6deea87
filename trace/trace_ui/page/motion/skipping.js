// A frame in which animations only glide on needs no real frame, if no pixels are wanted or they have been drawn before:
// measuring works out the same styles. This decides whether a real one could do anything more.

import { clock } from "../clock/clock.js";
import { listen, standIn } from "../clock/natives.js";
import { frameCallbacks } from "../clock/scheduler.js";
import { inAllRoots, untilMutation, watchRoots } from "../dom/tree.js";
import { looping, playing } from "./animations.js";
import { intersectionObservers } from "./intersections.js";

// Changing these moves no other box and resizes none, so no resize observer or scroll offset can notice.
const PAINT_ONLY =
  /^(offset|computedOffset|easing|composite|transform|translate|scale|rotate|opacity|filter|backdropFilter|clipPath|boxShadow|fill|stroke|color|.*Color)$/;

// The driver keeps a picture for each.
const MAX_POSES = 240;

/** A number for each state of the animations that was drawn since anything else happened. @type {Map<string, number>} */
const drawnPoses = new Map();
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

/** The frame after any stir is real too, for the events that it queued. */
function onlyGlides() {
  if (clock.stirred || stirredBefore || frameCallbacks.waiting.size || intersectionObservers.size || skipsContent) return false;
  return lazyElements().every((element) => element.complete) && [...playing.keys()].every(onlyPaints);
}

/**
 * Ask once the animations have been stepped.
 * @param {import("../clock/realm.js").FrameWishes} wishes
 * @returns {{real: boolean, pose?: number}} A frame that is not real has the pixels of the last with its pose.
 */
export function planFrame({ quiet, picture }) {
  if (!quiet || !onlyGlides()) return (drawnPoses.clear(), { real: true });
  if (!picture) return { real: looping.wrapped };
  const state = [...playing.keys()].map((animation) => animation.effect?.getComputedTiming().progress?.toFixed(9)).join();
  const known = drawnPoses.has(state);
  if (!known && drawnPoses.size < MAX_POSES) drawnPoses.set(state, drawnPoses.size);
  return { real: !known || looping.wrapped, pose: drawnPoses.get(state) };
}

export function noteFrameEnd() {
  stirredBefore = clock.stirred;
}

/** A loop's new round changes nothing else, unless the page listens for it. */
function watchLoopListeners() {
  let listened = false;
  EventTarget.prototype.addEventListener = standIn(EventTarget.prototype.addEventListener, {
    apply(original, self, args) {
      listened ||= typeof args[0] !== "string" || args[0].endsWith("teration");
      return Reflect.apply(original, self, args);
    },
  });
  const handles = (/** @type {Loose} */ node) => node.onanimationiteration || node.onwebkitanimationiteration;
  watchRoots((root) => listen(root, "animationiteration", (event) => (clock.stirred ||= listened || event.composedPath().some(handles))));
}

export function watchForSkipping() {
  watchLoopListeners();
  watchRoots((root) => listen(root, "contentvisibilityautostatechange", () => (skipsContent = true)));
}
