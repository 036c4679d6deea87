// Intersection observers report in a virtual task after the frame.
// The browser counts an observer's `delay` in real time. So such an observer really observes only in the frames in which
// its delay has passed on the clock, afresh each time, and the page hears what has changed.

import { clock, schedule } from "../clock/clock.js";
import { wrapAfter, wrapClass } from "../clock/natives.js";
import { stamp } from "../clock/readings.js";

/**
 * @typedef {object} Watch
 * @property {Map<Element, string>} targets Each with the state that the page last heard of, if there is a delay or frames run freely.
 * @property {IntersectionObserverEntry[]} undelivered
 * @property {number} lookedAt
 * @property {Task} [wake] Brings about a frame when the delay has passed.
 */

/** @type {WeakMap<IntersectionObserver, Watch>} */
const watches = new WeakMap();
/** Those that have a target. @type {Map<Loose, Watch>} */
export const intersectionObservers = new Map();
const realIntersections = { observe: IntersectionObserver.prototype.observe, unobserve: IntersectionObserver.prototype.unobserve };

/** @param {number} now @param {boolean} changed Whether anything may have moved since the frame before. */
export function stepDelayedObservers(now, changed) {
  for (const [observer, watch] of intersectionObservers) {
    if (!observer.delay) continue;
    const leftMs = watch.lookedAt + observer.delay - now;
    if (leftMs <= 0) {
      watch.lookedAt = now;
      for (const target of watch.targets.keys()) realIntersections.observe.call(observer, target);
    } else if (changed) {
      clock.queue.remove(watch.wake);
      watch.wake = schedule(() => {}, leftMs);
    }
  }
}

/** @param {IntersectionObserver} observer @param {Watch} watch @param {Loose} entry */
function isNews(observer, { targets }, { target, isIntersecting, isVisible, intersectionRatio }) {
  if (/** @type {Loose} */ (observer).delay) realIntersections.unobserve.call(observer, target);
  const state = `${isIntersecting} ${isVisible} ${observer.thresholds.filter((threshold) => threshold <= intersectionRatio).length}`;
  return targets.has(target) && targets.get(target) !== state && targets.set(target, state);
}

/** Where real frames run freely, what they have found since the last virtual one. @type {Map<Function, Map<Element, IntersectionObserverEntry>>} */
const found = new Map();

/** At the end of a virtual frame. */
export function reportIntersections() {
  for (const [report, latest] of found) report([...latest.values()]);
  found.clear();
}

export function controlIntersectionObservers() {
  wrapClass("IntersectionObserver", (make, [callback, options]) => {
    if (typeof callback !== "function") return make(callback, options);
    /** @type {Watch} */
    const watch = { targets: new Map(), undelivered: [], lookedAt: clock.now };
    const deliver = () => watch.undelivered.length && Reflect.apply(callback, observer, [watch.undelivered.splice(0), observer]);
    /** @param {IntersectionObserverEntry[]} entries */
    const report = (entries) => {
      const news = observer.delay || config.freeFrames ? entries.filter((entry) => isNews(observer, watch, entry)) : entries;
      for (const entry of news) (stamp(entry), watch.undelivered.push(entry));
      if (news.length) schedule(deliver);
    };
    const observer = make((/** @type {IntersectionObserverEntry[]} */ entries) => {
      if (!config.freeFrames) return report(entries);
      const latest = found.get(report) ?? new Map();
      for (const entry of entries) latest.set(entry.target, entry);
      found.set(report, latest);
      clock.stirred = true;
    }, options);
    watches.set(observer, watch);
    return observer;
  });
  /** @param {string} key @param {(watch: Watch, target: Element) => unknown} change */
  const track = (key, change) =>
    wrapAfter(IntersectionObserver.prototype, key, (_, observer, [target]) => {
      const watch = watches.get(observer);
      if (!watch) return;
      change(watch, target);
      if (watch.targets.size) intersectionObservers.set(observer, watch);
      else intersectionObservers.delete(observer);
    });
  track("observe", ({ targets }, target) => targets.has(target) || targets.set(target, ""));
  track("unobserve", ({ targets }, target) => targets.delete(target));
  track("disconnect", (watch) => (watch.targets.clear(), (watch.undelivered = [])));
  wrapAfter(IntersectionObserver.prototype, "takeRecords", (entries, observer) => [...(watches.get(observer)?.undelivered.splice(0) ?? []), ...entries]);
}
