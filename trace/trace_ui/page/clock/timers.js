// Timers, posted tasks, idle callbacks and animation frames, on the virtual clock.

import { clock, schedule } from "./clock.js";
import { guarded, native, scope, wrap } from "./natives.js";

// A timer is idling once it has re-armed itself this often, or its chain is this long, with no target changing.
const IDLE_REPEATS = 2;
const IDLE_CHAIN = 6;
const MAX_DELAY_MS = 2 ** 31 - 1;
const TASK_RANKS = { "user-blocking": -1, "user-visible": 0, background: 1 };

/** @type {Map<number, Task>} */
const timersById = new Map();
let targetChanges = 0;
let lastTimerId = 0;

/**
 * @param {() => unknown} run
 * @param {number} delayMs
 * @param {unknown} callback Its source tells a timer that re-arms itself from a new one.
 * @param {number} [rank]
 */
function startTimer(run, delayMs, callback, rank = 0) {
  const nesting = (clock.running?.nesting ?? 0) + 1;
  const site = `${delayMs} ${typeof callback === "function" ? Function.prototype.toString.call(callback) : callback}`;
  const before = currentChain(clock.cause);
  const repeats = before?.site === site ? before.repeats + 1 : 0;
  const chain = { site, repeats, length: (before?.length ?? 0) + 1, since: targetChanges };
  // HTML clamps deeply nested timers to 4 ms.
  return schedule(run, nesting > 5 ? Math.max(delayMs, 4) : delayMs, { rank, nesting, cause: { ...clock.cause, chain } });
}

export function noteTargetChange() {
  targetChanges++;
}

/** @param {Cause} cause */
function currentChain({ chain }) {
  return chain?.since === targetChanges ? chain : undefined;
}

/** For each action, when its soonest timer is due, leaving out those that are idling. */
export function pendingTimers() {
  /** @type {Map<number, number>} */
  const soonest = new Map();
  for (const { nesting, cause, due } of clock.queue.tasks) {
    const { repeats = 0, length = 0 } = currentChain(cause) ?? {};
    if (nesting && repeats < IDLE_REPEATS && length <= IDLE_CHAIN) soonest.set(cause.action, due);
  }
  return [...soonest];
}

/** @param {boolean} repeats @param {Loose[]} args */
function setTimer(repeats, [handler, timeout, ...rest]) {
  const id = ++lastTimerId;
  const delayMs = Math.max(timeout | 0, repeats ? 1 : 0);
  const arm = () => timersById.set(id, startTimer(run, delayMs, handler));
  const run = () => {
    if (repeats) arm();
    else timersById.delete(id);
    if (typeof handler === "function") handler.apply(scope, rest);
    else (0, eval)(String(handler));
  };
  arm();
  return id;
}

/** @param {Function} _ @param {unknown} _self @param {Loose[]} args */
function clearTimer(_, _self, [id]) {
  clock.queue.remove(timersById.get(Number(id)));
  timersById.delete(Number(id));
}

/** @param {Loose} callback @param {Loose} options */
export function postTask(callback, options = {}) {
  return new native.Promise((resolve, reject) => {
    const { signal, delay = 0, priority = signal?.priority ?? "user-visible" } = options;
    if (signal?.aborted) return reject(signal.reason);
    const run = () => {
      try {
        resolve(callback());
      } catch (error) {
        reject(error);
      }
    };
    const rank = TASK_RANKS[/** @type {keyof typeof TASK_RANKS} */ (priority)];
    const task = delay > 0 ? startTimer(run, Math.min(delay, MAX_DELAY_MS), callback, rank) : schedule(run, 0, { rank });
    signal?.addEventListener("abort", () => {
      clock.queue.remove(task);
      reject(signal.reason);
    });
  });
}

/** Callbacks that wait for the next frame, or for the idle time after it. */
class FrameCallbacks {
  /** @type {Map<number, {callback: Function, cause: Cause}>} */
  waiting = new Map();
  lastId = 0;
  /** @type {(id: number) => void} */
  onAdded = () => {};

  /** @param {Function} callback */
  add(callback) {
    if (typeof callback !== "function") throw new TypeError("The callback provided as parameter 1 is not a function.");
    this.waiting.set(++this.lastId, { callback, cause: clock.cause });
    this.onAdded(this.lastId);
    return this.lastId;
  }

  /** Run one, unless it was cancelled meanwhile. @param {number} id @param {unknown} argument */
  run(id, argument) {
    const entry = this.waiting.get(id);
    if (!entry) return;
    this.waiting.delete(id);
    Object.assign(clock, { cause: entry.cause, stirred: true, readings: 0 });
    guarded(() => entry.callback.call(undefined, argument));
  }
}

export const frameCallbacks = new FrameCallbacks();
export const idleCallbacks = new FrameCallbacks();

/** The page is idle right after each frame. */
export function releaseIdleCallbacks() {
  for (const id of idleCallbacks.waiting.keys()) {
    // Each look at the deadline uses some of it up, so a loop that works until it runs out ends.
    let leftMs = 16;
    const deadline = { didTimeout: false, timeRemaining: () => Math.max((leftMs -= 1 / 64), 0) };
    schedule(() => idleCallbacks.run(id, deadline), 0, { rank: 2 });
  }
}

export function holdTimers() {
  wrap(scope, "setTimeout", (_, _self, args) => setTimer(false, args));
  wrap(scope, "setInterval", (_, _self, args) => setTimer(true, args));
  wrap(scope, "clearTimeout", clearTimer);
  wrap(scope, "clearInterval", clearTimer);
  wrap(scope, "requestAnimationFrame", (_, _self, [callback]) => frameCallbacks.add(callback));
  wrap(scope, "cancelAnimationFrame", (_, _self, [id]) => void frameCallbacks.waiting.delete(id));
  wrap(scope, "requestIdleCallback", (_, _self, [callback]) => idleCallbacks.add(callback));
  wrap(scope, "cancelIdleCallback", (_, _self, [id]) => void idleCallbacks.waiting.delete(id));
  wrap(scope.Scheduler.prototype, "postTask", (_, _self, [callback, options]) => postTask(callback, options));
  wrap(scope.Scheduler.prototype, "yield", () => postTask(() => {}, { priority: "user-blocking" }));
  wrap(AbortSignal, "timeout", (_, _self, [delayMs]) => {
    const controller = new AbortController();
    // Not a timer that the page waits on: it mostly outlives the request that it guards.
    schedule(() => controller.abort(new DOMException("signal timed out", "TimeoutError")), Number(delayMs));
    return controller.signal;
  });
}
