// Observers and a frame's events report in the virtual frame that a browser would use, whatever other real frames run
// between two virtual ones.

import { clock } from "../clock/clock.js";
import { guarded, listen, native, wrapAfter, wrapClass } from "../clock/natives.js";
import { watchRoots } from "../dom/tree.js";
import { catchAnimations } from "./animations.js";

const FRAME_EVENTS =
  "resize scroll scrollend animationstart animationiteration animationend animationcancel " +
  "transitionrun transitionstart transitionend transitioncancel";

/** Whether the real frame now running is a virtual frame's own. */
let painting = false;
/** What resize observers were told in other real frames. @type {(() => void)[]} */
export const earlyResizes = [];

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

export function controlFrameEvents() {
  if (native.timelineRuns) watchRoots((root) => listen(root, "transitionrun animationstart", catchAnimations));
  watchRoots((root) => listen(root, FRAME_EVENTS, deferIfEarly));
  wrapAfter(window, "matchMedia", (list) => listen(list, "change", deferIfEarly));
}

export function controlResizeObservers() {
  const { observe, unobserve } = ResizeObserver.prototype;
  /** @type {WeakMap<ResizeObserver, Map<Element, ResizeObserverOptions | undefined>>} */
  const observed = new WeakMap();

  wrapClass("ResizeObserver", (make, [callback]) => {
    if (typeof callback !== "function") return make(callback);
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
  const observers = ResizeObserver.prototype;
  wrapAfter(observers, "observe", (_, observer, [target, options]) => void observed.get(observer)?.set(target, options));
  wrapAfter(observers, "unobserve", (_, observer, [target]) => void observed.get(observer)?.delete(target));
  wrapAfter(observers, "disconnect", (_, observer) => observed.get(observer)?.clear());
}
