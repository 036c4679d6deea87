// A frame in which animations only glide on needs no real frame, if no pixels are wanted or they have been drawn before:
// measuring works out the same styles. This decides whether a real one could do anything more.

import { clock } from "../clock/clock.js";
import { listen, standIn } from "../clock/natives.js";
import { frameCallbacks, isIdling } from "../clock/scheduler.js";
import { inAllRoots, paintedChildren, paintedSubtree, watchRoots } from "../dom/tree.js";
import { looping, playing } from "./animations.js";
import { intersectionObservers } from "./intersections.js";

// Changing these moves no other box and resizes none, so no resize observer or scroll offset can notice.
const PAINT_ONLY =
  /^(offset|computedOffset|easing|composite|transform|translate|scale|rotate|opacity|filter|backdropFilter|clipPath|boxShadow|fill|stroke|color|.*Color)$/;
const STEADY_EASING = /^(linear|ease[a-z-]*|cubic-bezier\(((0(\.\d+)?|1)(, |\))){4})$/;

// The driver keeps a picture for each.
const MAX_POSES = 240;

/** A number for each state of the animations that was drawn since anything else happened. @type {Map<string, number>} */
const drawnPoses = new Map();
/** @type {WeakMap<Animation, string[]>} */
const knownKeys = new WeakMap();
/** The page uses content-visibility: auto, which watches for intersections as an observer does. */
let skipsContent = false;
let stirredBefore = true;

/** @param {Animation} animation */
function keysOf(animation) {
  if (!knownKeys.has(animation)) knownKeys.set(animation, animation.effect instanceof KeyframeEffect ? animation.effect.getKeyframes().flatMap(Object.keys) : []);
  return knownKeys.get(animation) ?? [];
}

/** @param {Animation} animation */
function onlyPaints(animation) {
  // Such a transition of visibility changes it only as it begins and ends.
  if (animation instanceof CSSTransition && animation.transitionProperty === "visibility") {
    const effect = /** @type {KeyframeEffect} */ (animation.effect);
    return STEADY_EASING.test(`${effect?.getTiming().easing}`) && effect.getKeyframes().some(({ visibility }) => visibility === "visible");
  }
  return keysOf(animation).every((key) => PAINT_ONLY.test(key));
}

/**
 * The browser draws a box with text anew at each fraction of a pixel, on a used tile whose last column it does not clear.
 * So those pixels depend on the frames that were drawn before.
 * @param {Loose} animation
 */
function movesText(animation) {
  /** @param {Element} element */
  const hasText = (element) =>
    element.matches("input, textarea, select, li, summary, use, iframe, object, embed, video, audio") ||
    [...paintedChildren(element)].some((child) => child instanceof Text && child.data.trim()) ||
    ["::before", "::after"].some((pseudo) => !/^(none|normal|" *")$/.test(getComputedStyle(element, pseudo).content));
  const { target } = animation.effect ?? {};
  return target && keysOf(animation).some((key) => /^(transform|translate|scale|rotate)$/.test(key)) && paintedSubtree(target).some(hasText);
}

/** The frame after any stir is real too, for the events that it queued. */
function onlyGlides() {
  if (clock.stirred || stirredBefore || frameCallbacks.waiting.size || intersectionObservers.size || skipsContent) return false;
  return inAllRoots("[loading=lazy]").every((element) => element.complete) && [...playing.keys()].every(onlyPaints);
}

/**
 * Ask once the animations have been stepped.
 * @param {import("../clock/realm.js").FrameWishes} wishes
 * @returns {{real: boolean, pose?: number}} A frame that is not real has the pixels of the last with its pose.
 */
export function planFrame({ quiet, picture }) {
  if (!quiet || !onlyGlides()) return (drawnPoses.clear(), { real: true });
  if (!picture) return { real: looping.wrapped };
  if ([...playing.keys()].some(movesText)) return { real: true };
  const state = [...playing.keys()].map((animation) => animation.effect?.getComputedTiming().progress?.toFixed(9)).join();
  const known = drawnPoses.has(state);
  if (!known && drawnPoses.size < MAX_POSES) drawnPoses.set(state, drawnPoses.size);
  return { real: !known || looping.wrapped, pose: drawnPoses.get(state) };
}

/** Whether none of the page's code is due up to a later frame, and no timer waits to hear that a target has changed. @param {number} later */
export function staysQuietUntil(later) {
  if (!playing.size || (clock.queue.nextDue ?? Infinity) <= later || clock.queue.tasks.some(isIdling)) return false;
  return [...playing].every(([animation, since]) => {
    const { localTime, delay, duration, activeDuration, endTime, iterationStart } = /** @type {Loose} */ (animation.effect?.getComputedTiming() ?? {});
    const time = localTime + later - since + 1;
    const sameRound = Math.floor((localTime - delay) / duration) === Math.floor((time - delay) / duration);
    return animation.playbackRate === 1 && !iterationStart && sameRound && time < Math.min(endTime, delay + activeDuration);
  });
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
