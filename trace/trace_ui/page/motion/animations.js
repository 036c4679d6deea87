// CSS animations and transitions, Web Animations and SMIL.
// The driver freezes the browser's timeline. These step whatever runs on it.

import { clock } from "../clock/clock.js";
import { native, wrap, wrapAfter, wrapProperty } from "../clock/natives.js";
import { stamp } from "../clock/readings.js";
import { allRoots, inAllRoots, untilMutation } from "../dom/tree.js";

export const realAnimations = {
  inDocument: Document.prototype.getAnimations,
  inShadowRoot: ShadowRoot.prototype.getAnimations,
  animate: Element.prototype.animate,
  currentTime: wrapProperty(Animation.prototype, "currentTime", {}),
};

/** Each running animation, with the virtual time that it stands at. @type {Map<Animation, number>} */
export const playing = new Map();
/** Whether one began a new round in this frame. The browser tells of that in a real frame. */
export const looping = { wrapped: false };
/** Started by a script since the last frame. One on a detached element is in no root's list. @type {Set<Animation>} */
const justStarted = new Set();
/** The last input before each animation began. @type {WeakMap<Animation, number>} */
const begunAfter = new WeakMap();
/** Those that Trace itself uses to show animated images. @type {WeakSet<Animation>} */
export const ownAnimations = new WeakSet();

/** @param {Animation} animation */
function runsOnTime(animation) {
  return animation.timeline instanceof DocumentTimeline && animation.playState === "running" && animation.playbackRate !== 0;
}

/** @param {Animation} animation */
function endOf(animation) {
  return Number(animation.effect?.getComputedTiming().endTime ?? 0);
}

/** Which part of its timing an animation is in. The browser sends an event when that changes. @param {Animation} animation */
function stageOf(animation) {
  const { localTime = 0, delay = 0, activeDuration = 0, currentIteration } = /** @type {Loose} */ (animation.effect?.getComputedTiming() ?? {});
  return localTime < delay ? "before" : localTime >= delay + activeDuration ? "after" : currentIteration;
}

const inMs = (/** @type {Loose} */ time) => (typeof time.to === "function" ? time.to("ms").value : time);
const microseconds = (/** @type {number} */ ms) => Math.round(ms * 1000);

/** @param {number} now */
export function stepAnimations(now) {
  looping.wrapped = false;
  for (const [animation, since] of playing) {
    if (!runsOnTime(animation)) continue;
    const [rate, stage] = [animation.playbackRate, stageOf(animation)];
    // The browser cuts these times down to whole microseconds. That must neither cost a frame nor make a loop drift.
    const time = (microseconds(realAnimations.currentTime.get(animation)) + Math.max(microseconds(now) - microseconds(since), 0) * rate + 0.25) / 1000;
    const over = rate > 0 ? time >= endOf(animation) - 0.05 : time <= 0.05;
    if (over) animation.finish();
    else realAnimations.currentTime.set(animation, time);
    const next = stageOf(animation);
    if (!over && typeof stage === "number" && typeof next === "number") looping.wrapped ||= next !== stage;
    else clock.stirred ||= over || next !== stage;
    playing.set(animation, Math.max(now, since));
  }
}

function listAnimations() {
  const listed = allRoots().flatMap((root) => (root === document ? realAnimations.inDocument : realAnimations.inShadowRoot).call(root));
  if (native.timelineRuns && config.virtualTime) listed.forEach(slowDown);
  return listed;
}

/**
 * After a frame, list what is running. An animation begun since the frame before has just shown its starting value, as
 * it would in a browser, and is stepped from here on. Listing recalculates styles, so it must not happen any earlier.
 * @param {number} now
 */
export function findAnimations(now) {
  const listed = listAnimations();
  for (const animation of new Set([...playing.keys(), ...justStarted, ...listed])) {
    if (!runsOnTime(animation)) playing.delete(animation);
    else if (!playing.has(animation)) playing.set(animation, now);
    if (!begunAfter.has(animation)) begunAfter.set(animation, clock.lastInput);
    if (native.spareTimeline && animation instanceof CSSTransition && animation.timeline === document.timeline) animation.timeline = native.spareTimeline();
  }
  justStarted.clear();
}

/** Whether it is finite, and began since the last input. @param {Animation} animation */
export function isFresh(animation) {
  return begunAfter.get(animation) === clock.lastInput && endOf(animation) < Infinity;
}

/** When each outermost <svg> with SMIL began. @type {WeakMap<SVGSVGElement, {start: number, paused: number | null}>} */
const smilClocks = new WeakMap();
const realSvg = { pause: SVGSVGElement.prototype.pauseAnimations, seek: SVGSVGElement.prototype.setCurrentTime };

export const smilRoots = untilMutation(() => {
  /** @type {Set<SVGSVGElement>} */
  const roots = new Set();
  for (let element of inAllRoots("animate, animateTransform, animateMotion, set")) {
    while (element.ownerSVGElement) element = element.ownerSVGElement;
    if (element instanceof SVGSVGElement) roots.add(element);
  }
  return roots;
});

/** @param {SVGSVGElement} svg @param {number} now */
function smilClock(svg, now) {
  const known = smilClocks.get(svg) ?? { start: now, paused: null };
  smilClocks.set(svg, known);
  return known;
}

/** @param {number} now */
export function stepSmil(now) {
  for (const svg of smilRoots()) {
    const { start, paused } = smilClock(svg, now);
    realSvg.pause.call(svg);
    realSvg.seek.call(svg, ((paused ?? now) - start) / 1000);
  }
}

function controlSmil() {
  const svgs = SVGSVGElement.prototype;
  wrap(svgs, "pauseAnimations", (_, svg) => void (smilClock(svg, clock.now).paused ??= clock.now));
  wrap(svgs, "animationsPaused", (_, svg) => smilClock(svg, clock.now).paused !== null);
  wrap(svgs, "unpauseAnimations", (_, svg) => {
    const known = smilClock(svg, clock.now);
    known.start += clock.now - (known.paused ?? clock.now);
    known.paused = null;
  });
  wrapAfter(svgs, "setCurrentTime", (_, svg, [seconds]) => {
    const known = smilClock(svg, clock.now);
    known.start = (known.paused ?? clock.now) - Math.max(seconds, 0) * 1000;
  });
}

/** The page sees a timeline that runs with performance.now(). The browser's stands still. */
function controlTimeline() {
  const timelines = wrapProperty(AnimationTimeline.prototype, "currentTime", {
    get: (timeline, read) => (timeline instanceof DocumentTimeline ? read() + lead() : read()),
  });
  const lead = () => clock.now - clock.origin - timelines.get(document.timeline);
  /** @param {Animation} animation @param {unknown} time */
  const onTime = (animation, time) => time != null && animation.timeline instanceof DocumentTimeline;
  wrapProperty(Animation.prototype, "startTime", {
    get: (animation, read) =>
      onTime(animation, read()) ? read() + lead() - (clock.now - (playing.get(animation) ?? clock.now)) : read(),
    set: (animation, time, write) => {
      if (!onTime(animation, time)) return write(time);
      write(inMs(time) - lead());
      playing.set(animation, clock.now);
    },
  });
}

// At this share of its rate, an animation takes days for a microsecond. Unlike a rate of 0, it keeps its direction.
const CRAWL = 2 ** -40;
const realRate = wrapProperty(Animation.prototype, "playbackRate", {});
/** @type {WeakSet<Animation>} */
const slowed = new WeakSet();

/** Stop a new animation on a timeline that runs, and take back what it has run. @param {Animation} animation */
function slowDown(animation) {
  if (slowed.has(animation) || !(animation.timeline instanceof DocumentTimeline)) return;
  slowed.add(animation);
  realRate.set(animation, realRate.get(animation) * CRAWL);
  if (realAnimations.currentTime.get(animation) > 0) realAnimations.currentTime.set(animation, 0);
}

/** Stop those that the styles have begun by now, before a real frame can move them. */
export function catchAnimations() {
  if (native.timelineRuns) listAnimations();
}

/** For a browser whose timeline can't be frozen. The page sees the rates and times that it would on a frozen one. */
function controlRunningTimeline() {
  const animations = Animation.prototype;
  const scale = (/** @type {Animation} */ animation) => (slowDown(animation), slowed.has(animation) ? CRAWL : 1);
  const sinceOrigin = (/** @type {Animation} */ animation) => (playing.get(animation) ?? clock.now) - clock.origin;
  wrapProperty(AnimationTimeline.prototype, "currentTime", {
    get: (timeline, read) => (timeline instanceof DocumentTimeline ? clock.now - clock.origin : read()),
  });
  wrapProperty(animations, "playbackRate", {
    get: (animation, read) => 1 / scale(animation) * read(),
    set: (animation, rate, write) => write(rate * scale(animation)),
  });
  // The browser would apply a new rate in some later real frame.
  wrap(animations, "updatePlaybackRate", (_, animation, [rate]) => realRate.set(animation, rate * scale(animation)));
  wrap(animations, "reverse", (original, animation) => {
    const rate = (slowDown(animation), realRate.get(animation));
    original.call(animation);
    realRate.set(animation, -rate);
  });
  wrapProperty(animations, "startTime", {
    get: (animation, read) =>
      read() === null || scale(animation) === 1 ? read() : sinceOrigin(animation) - realAnimations.currentTime.get(animation) / (animation.playbackRate || Infinity),
    set: (animation, time, write) => {
      if (time == null || scale(animation) === 1) return write(time);
      write(0);
      realAnimations.currentTime.set(animation, (clock.now - clock.origin - inMs(time)) * animation.playbackRate);
      playing.set(animation, clock.now);
    },
  });
  wrapProperty(animations, "currentTime", { set: (animation, time, write) => (slowDown(animation), write(time)) });
  for (const key of ["play", "pause", "finish"]) wrap(animations, key, (original, animation) => (slowDown(animation), original.call(animation)));
  const { animate } = realAnimations;
  realAnimations.animate = function (...args) {
    const animation = animate.apply(this, args);
    return slowDown(animation), animation;
  };
  wrapAfter(Element.prototype, "animate", slowDown);
  for (const owner of [Element, Document, ShadowRoot]) wrapAfter(owner.prototype, "getAnimations", (all) => all.forEach(slowDown));
}

export function controlAnimations() {
  if (native.timelineRuns) controlRunningTimeline();
  else controlTimeline();
  wrapProperty(Animation.prototype, "currentTime", {
    set: (animation, time, write) => {
      write(time);
      justStarted.add(animation);
      if (playing.has(animation)) playing.set(animation, clock.now);
    },
  });
  wrapProperty(AnimationPlaybackEvent.prototype, "timelineTime", { get: stamp });
  controlSmil();
  wrapAfter(Element.prototype, "animate", (animation) => void justStarted.add(animation));
  for (const key of ["play", "reverse"]) {
    wrap(Animation.prototype, key, (original, animation) => {
      if (animation.playState !== "running") playing.delete(animation);
      justStarted.add(animation);
      begunAfter.delete(animation);
      original.call(animation);
    });
  }
  for (const owner of [Element, Document, ShadowRoot]) {
    wrapAfter(owner.prototype, "getAnimations", (/** @type {Animation[]} */ all) => all.filter((one) => !ownAnimations.has(one)));
  }
}
