// Observers and a frame's events report in the virtual frame that a browser would use, whatever other real frames run
// between two virtual ones.

import { clock, schedule } from "../clock/clock.js";
import { guarded, listen, native, wrap, wrapClass } from "../clock/natives.js";
import { stamp } from "../clock/readings.js";
import { watchRoots } from "../dom/tree.js";

const FRAME_EVENTS =
  "resize scroll scrollend animationstart animationiteration animationend animationcancel " +
  "transitionrun transitionstart transitionend transitioncancel";

/** Whether the real frame now running is a virtual frame's own. */
let painting = false;
/** What resize observers were told in other real frames. @type {(() => void)[]} */
export const earlyResizes = [];

/** What each intersection observer is watching. @type {Map<IntersectionObserver, Set<Element>>} */
export const intersectionTargets = new Map();
/** What other real frames dispatched. @type {{target: EventTarget, copy: Event}[]} */
export const earlyEvents = [];

/** @param {boolean} now */
export function setPainting(now) {
  painting = now;
}

/** @param {Loose} event */
function deferIfEarly(event) {
  // A video's resize event is a task of its own, not part of a frame.
  if (painting || !event.isTrusted || event.target instanceof HTMLMediaElement) return;
  event.stopImmediatePropagation();
  const [target] = event.composedPath();
  const repeated = event.constructor === Event && earlyEvents.some((early) => early.target === target && early.copy.type === event.type);
  if (!repeated) earlyEvents.push({ target, copy: new event.constructor(event.type, event) });
  clock.stirred = true;
}

export async function dispatchEarlyEvents() {
  while (earlyEvents.length) {
    const { target, copy } = earlyEvents.splice(0, 1)[0];
    await native.postTask(() => native.dispatch.call(target, copy));
  }
}

export function holdFrameEvents() {
  watchRoots((root) => listen(root, FRAME_EVENTS, deferIfEarly));
  wrap(window, "matchMedia", (original, _, args) => {
    const list = original.apply(window, args);
    listen(list, "change", deferIfEarly);
    return list;
  });
}

export function holdObservers() {
  const { observe, unobserve } = ResizeObserver.prototype;
  /** @type {WeakMap<ResizeObserver, Map<Element, ResizeObserverOptions | undefined>>} */
  const observed = new WeakMap();

  wrapClass("ResizeObserver", (make, [callback]) => {
    /** @param {ResizeObserverEntry[]} entries */
    const deliver = (entries) => {
      clock.stirred = true;
      callback.call(observer, entries, observer);
    };
    /** @param {ResizeObserverEntry[]} entries */
    const askAgain = (entries) => {
      const current = entries.filter(({ target }) => targets.has(target));
      // Observing afresh reports the size again, unless there is none.
      const empty = current.filter(({ contentRect }) => !contentRect.width && !contentRect.height);
      if (empty.length) guarded(() => deliver(empty));
      for (const { target } of current.filter((entry) => !empty.includes(entry))) {
        unobserve.call(observer, target);
        observe.call(observer, target, targets.get(target));
      }
    };
    const observer = make((/** @type {ResizeObserverEntry[]} */ entries) =>
      painting ? deliver(entries) : earlyResizes.push(() => askAgain(entries)),
    );
    const targets = new Map();
    observed.set(observer, targets);
    return observer;
  });
  wrap(ResizeObserver.prototype, "observe", (original, observer, args) => {
    original.apply(observer, args);
    observed.get(observer)?.set(args[0], args[1]);
  });
  wrap(ResizeObserver.prototype, "unobserve", (original, observer, args) => {
    original.apply(observer, args);
    observed.get(observer)?.delete(args[0]);
  });
  wrap(ResizeObserver.prototype, "disconnect", (original, observer) => {
    original.call(observer);
    observed.get(observer)?.clear();
  });

  /** @type {WeakMap<IntersectionObserver, Set<Task>>} */
  const undelivered = new WeakMap();
  wrapClass("IntersectionObserver", (make, [callback, options]) => {
    const tasks = new Set();
    const observer = make((/** @type {IntersectionObserverEntry[]} */ entries) => {
      entries.forEach(stamp);
      const task = schedule(() => (tasks.delete(task), callback.call(observer, entries, observer)));
      tasks.add(task);
    }, options);
    undelivered.set(observer, tasks);
    return observer;
  });
  wrap(IntersectionObserver.prototype, "observe", (original, observer, [target]) => {
    original.call(observer, target);
    intersectionTargets.set(observer, (intersectionTargets.get(observer) ?? new Set()).add(target));
  });
  wrap(IntersectionObserver.prototype, "unobserve", (original, observer, [target]) => {
    original.call(observer, target);
    intersectionTargets.get(observer)?.delete(target);
    if (!intersectionTargets.get(observer)?.size) intersectionTargets.delete(observer);
  });
  wrap(IntersectionObserver.prototype, "disconnect", (original, observer) => {
    intersectionTargets.delete(observer);
    for (const task of undelivered.get(observer) ?? []) clock.queue.remove(task);
    undelivered.get(observer)?.clear();
    original.call(observer);
  });
}
