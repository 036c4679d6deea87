// When timers, posted tasks, idle callbacks and animation frame callbacks run. It replaces no global: timers.js does.

import { clock, schedule } from "./clock.js";
import { guarded, listen, native, scope } from "./natives.js";

// A timer is idling once it has re-armed itself this often, or its chain is this long, with no target changing.
const IDLE_REPEATS = 2;
const IDLE_CHAIN = 6;
/** @type {Record<string, number>} */
const TASK_RANKS = { "user-blocking": -2, "user-visible": 0, background: 2 };
const IDLE_RANK = 3;
const IDLE_PERIOD_MS = 16;

/** @type {Map<number, Task>} */
const timersById = new Map();
let targetChanges = 0;
let lastTimerId = 0;

/**
 * @param {() => unknown} run
 * @param {number} delayMs
 * @param {unknown} callback Its source tells a timer that re-arms itself from a new one.
 * @param {Partial<Task>} [extra]
 */
function startTimer(run, delayMs, callback, extra) {
  const nesting = (clock.running?.nesting ?? 0) + 1;
  const site = `${delayMs} ${typeof callback === "function" ? native.sourceOf.call(callback) : callback}`;
  const before = currentChain(clock.cause);
  const repeats = before?.site === site ? before.repeats + 1 : 0;
  const chain = { site, repeats, length: (before?.length ?? 0) + 1, since: targetChanges };
  // HTML clamps deeply nested timers to 4 ms.
  return schedule(run, nesting > 5 ? Math.max(delayMs, 4) : delayMs, { ...extra, nesting, cause: { ...clock.cause, chain } });
}

export function noteTargetChange() {
  targetChanges++;
}

/** @param {Cause} cause */
function currentChain({ chain }) {
  return chain?.since === targetChanges ? chain : undefined;
}

/** @param {Task} task */
export function isIdling({ cause }) {
  const { repeats = 0, length = 0 } = currentChain(cause) ?? {};
  return repeats >= IDLE_REPEATS || length > IDLE_CHAIN;
}

/** For each action, when its soonest timer is due, leaving out those that are idling. */
export function pendingTimers() {
  /** @type {Map<number, number>} */
  const soonest = new Map();
  for (const task of clock.queue.tasks) if (task.nesting && !isIdling(task)) soonest.set(task.cause.action, task.due);
  return [...soonest];
}

/** @param {boolean} repeats @param {Loose[]} args Those of setTimeout. */
export function setTimer(repeats, [handler, timeout, ...rest]) {
  const id = ++lastTimerId;
  const delayMs = Math.max(timeout | 0, repeats ? 1 : 0);
  const code = typeof handler === "function" || scope.trustedTypes?.isScript(handler) ? handler : `${handler}`;
  const arm = () => timersById.set(id, startTimer(run, delayMs, code));
  const run = () => {
    if (repeats) arm();
    else timersById.delete(id);
    if (typeof code === "function") Reflect.apply(code, scope, rest);
    else (0, eval)(code);
  };
  arm();
  return id;
}

/** @param {number} id */
export function clearTimer(id) {
  clock.queue.remove(timersById.get(id));
  timersById.delete(id);
}

/**
 * @param {() => unknown} callback
 * @param {TaskOptions} [options]
 * @param {{continues?: boolean, refusal?: Promise<unknown>}} [how] What `continues` a task goes ahead of others of its
 *   priority. A `refusal` that rejects cancels the task.
 */
export function postTask(callback, { signal, priority, delay } = {}, { continues = false, refusal } = {}) {
  return new Promise((resolve, reject) => {
    /** @type {Task | undefined} */
    let task = undefined;
    /** @param {unknown} reason */
    const cancel = (reason) => (clock.queue.remove(task), reject(reason));
    refusal?.catch(cancel);
    if (signal?.aborted) return reject(signal.reason);
    const run = () => {
      try {
        resolve(callback());
      } catch (error) {
        reject(error);
      }
    };
    const rank = () => TASK_RANKS[priority ?? signal?.priority ?? "user-visible"] - Number(continues);
    const extra = { rank: rank(), options: { signal, priority } };
    const delayMs = Math.trunc(Number(delay));
    const posted = (task = delayMs > 0 ? startTimer(run, delayMs, callback, extra) : schedule(run, 0, extra));
    if (!(signal instanceof Object && "aborted" in signal)) return;
    listen(signal, "abort", () => cancel(signal.reason));
    listen(signal, "prioritychange", () => clock.queue.rerank(posted, rank()));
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
    guarded(() => Reflect.apply(entry.callback, undefined, [argument]));
  }
}

export const frameCallbacks = new FrameCallbacks();
export const idleCallbacks = new FrameCallbacks();

/** @type {Map<number, Task>} */
const idleTimeouts = new Map();

/** @param {Function} callback @param {number} timeoutMs */
export function requestIdle(callback, timeoutMs) {
  const id = idleCallbacks.add(callback);
  if (timeoutMs) idleTimeouts.set(id, schedule(() => runIdle(id, true), timeoutMs));
  return id;
}

/** @param {number} id */
function dropIdleTimeout(id) {
  clock.queue.remove(idleTimeouts.get(id));
  idleTimeouts.delete(id);
}

/** @param {number} id */
export function cancelIdle(id) {
  dropIdleTimeout(id);
  idleCallbacks.waiting.delete(id);
}

/** @param {number} id @param {boolean} didTimeout */
function runIdle(id, didTimeout) {
  dropIdleTimeout(id);
  // Each look at the deadline uses some of it up, so a loop that works until it runs out ends.
  let leftMs = didTimeout ? 0 : IDLE_PERIOD_MS;
  idleCallbacks.run(id, { __proto__: IdleDeadline.prototype, didTimeout, timeRemaining: () => Math.max((leftMs -= 1 / 64), 0) });
}

/** The page is idle right after each frame. */
export function releaseIdleCallbacks() {
  const extra = { rank: IDLE_RANK, options: { priority: "background" } };
  for (const id of idleCallbacks.waiting.keys()) schedule(() => runIdle(id, false), 0, extra);
}
