// Hands the page's timers, posted tasks, idle callbacks and animation frame callbacks to the scheduler.

import { clock, schedule } from "./clock.js";
import { native, scope, wrap, wrapAfter, wrapWithCallback } from "./natives.js";
import { cancelIdle, clearTimer, frameCallbacks, postTask, requestIdle, setTimer } from "./scheduler.js";

export function controlTimers() {
  for (const [key, repeats] of Object.entries({ setTimeout: false, setInterval: true })) {
    wrap(scope, key, (original, self, args) => {
      if (typeof args[0] !== "function") {
        // The page's security policy may forbid code in a string. Then the browser throws, or starts no timer.
        const realId = Reflect.apply(original, self, args);
        if (!realId) return realId;
        native.clearTimeout(realId);
      }
      return setTimer(repeats, args);
    });
  }
  for (const key of ["clearTimeout", "clearInterval"]) wrap(scope, key, (_, _self, [id]) => clearTimer(id | 0));
  wrapWithCallback(scope, "requestAnimationFrame", (_, _self, [callback]) => frameCallbacks.add(callback));
  wrap(scope, "cancelAnimationFrame", (_, _self, [id]) => void frameCallbacks.waiting.delete(id | 0));
  const cancelRealIdle = scope.cancelIdleCallback;
  wrapAfter(scope, "requestIdleCallback", (realId, _, [callback, options]) => {
    cancelRealIdle(realId);
    return requestIdle(callback, options?.timeout >>> 0);
  });
  wrap(scope, "cancelIdleCallback", (_, _self, [id]) => cancelIdle(id | 0));
  wrapWithCallback(scope.Scheduler?.prototype, "postTask", (original, self, [callback, options]) =>
    // The browser checks the options, on a task that does nothing.
    postTask(callback, options ?? {}, { refusal: options === undefined ? undefined : original.call(self, () => {}, options) }),
  );
  wrap(scope.Scheduler?.prototype, "yield", () => postTask(() => {}, clock.running?.options, { continues: true }));
  wrapAfter(AbortSignal, "timeout", (_, _self, [delayMs]) => {
    const controller = new AbortController();
    // Not a timer that the page waits on: it mostly outlives the request that it guards.
    schedule(() => controller.abort(new DOMException("signal timed out", "TimeoutError")), Math.trunc(delayMs));
    return controller.signal;
  });
}
