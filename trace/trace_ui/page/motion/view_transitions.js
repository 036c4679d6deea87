// A view transition up to its animations, which are stepped like any others.

import { clock, schedule } from "../clock/clock.js";
import { amended, reportEscape, scope, wrap, wrapProperty } from "../clock/natives.js";
import { postTask } from "../clock/scheduler.js";

// Chromium gives up on an update that takes longer.
const UPDATE_LIMIT_MS = 4000;

export const viewTransitions = {
  /** How many wait for the browser to capture their old state. */
  capturing: 0,
  /** Those of the whole document whose update is under way. The browser paints nothing meanwhile. @type {Set<object>} */
  updating: new Set(),
  live: 0,
};

/** The page gets promises of its own, so that a rejection which only Trace handles is still reported. @type {WeakMap<object, Loose>} */
const promises = new WeakMap();

/**
 * The browser calls the update only once its compositor has captured the old state, some real frames later.
 * The driver waits for that, and the update then runs as a virtual task.
 * @param {Function} original @param {unknown} self @param {Loose[]} args
 */
function startViewTransition(original, self, args) {
  const [given] = args;
  const callback = typeof given === "function" ? given : given?.update;
  if (callback != null && typeof callback !== "function") return Reflect.apply(original, self, args);
  let [skipped, expired] = [false, false];
  const update = async () => {
    viewTransitions.capturing--;
    if (self === document && !skipped) viewTransitions.updating.add(transition);
    const expiry = schedule(() => skipped || ((expired = true), transition.skipTransition()), UPDATE_LIMIT_MS);
    try {
      await postTask(() => callback?.());
    } finally {
      clock.queue.remove(expiry);
      viewTransitions.updating.delete(transition);
    }
  };
  const transition = original.call(self, typeof given === "function" ? update : amended(given, { update }));
  // With no limit on its frame rate, Chromium never paints again once it has paused for a view transition.
  if (config.freeFrames) transition.skipTransition();
  const ready = (async () => {
    try {
      await transition.ready;
    } catch (/** @type {Loose} */ error) {
      skipped = true;
      viewTransitions.updating.delete(transition);
      if (expired) throw new DOMException("Transition was aborted because of timeout in DOM update", "TimeoutError");
      if (!config.freeFrames && error?.name !== "TimeoutError") throw error;
      // The browser's own limit is in real time, which a slow server or machine can use up. That is no fault of the page's.
      reportEscape("a view transition that the browser could not animate");
      await transition.updateCallbackDone;
    }
  })();
  viewTransitions.capturing++;
  viewTransitions.live++;
  clock.interrupted = true;
  promises.set(transition, { ready, finished: transition.finished.finally(() => viewTransitions.live--) });
  return transition;
}

export function controlViewTransitions() {
  if (!scope.ViewTransition) return;
  for (const owner of [Document, Element]) wrap(owner.prototype, "startViewTransition", startViewTransition);
  for (const key of ["ready", "finished"]) {
    wrapProperty(ViewTransition.prototype, key, { get: (transition, read) => promises.get(transition)?.[key] ?? read() });
  }
}
