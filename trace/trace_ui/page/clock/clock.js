// The virtual clock of one document or worker, and the loop that runs its tasks.

import { guarded, inWindow, isTop, native, reportEscape, scope } from "./natives.js";
import { TaskQueue } from "./queue.js";

// Past this many tasks with no time passing, each takes 1 ms, so a loop of messages that waits for the clock ends.
const FREE_DEPTH = 200;
// Past this many readings in one task, each takes time, so a busy-wait ends.
const FREE_READINGS = 20000;
const READING_MS = 1 / 256;

/** @returns {Birth | null} */
function findBirth() {
  if (!inWindow || config.live) return config.birth;
  const blank = location.href === "about:blank";
  if (!isTop || blank) {
    try {
      return (isTop ? scope.opener : scope.parent).__trace.child();
    } catch {
      // Another origin, or none.
    }
  }
  return blank ? config.birth : (native.askBirth?.() ?? null);
}

const knownBirth = findBirth();
export const birth = knownBirth ?? config.birth;

export const clock = {
  /** Virtual milliseconds since the session began. */
  now: birth.now,
  /** When this document or worker began: the zero of its performance.now(). */
  origin: birth.now,
  queue: new TaskQueue(),
  /** @type {Task | null} */
  running: null,
  lastInput: birth.cause,
  /** Of the code now running. @type {Cause} */
  cause: { action: birth.cause },
  readings: 0,
  /** The page's code has run, or something happened, since the last frame. */
  stirred: true,
  /** The driver must look before more tasks run: a request or a navigation began. */
  interrupted: false,
  joined: knownBirth !== null,
};

/** The time as the page reads it. */
export function readClock() {
  if (++clock.readings > FREE_READINGS) clock.now += READING_MS;
  return clock.now;
}

/** A document that could not ask for the time takes it from the driver's first call. @param {number} now */
export function joinClock(now) {
  if (clock.joined) return;
  for (const task of clock.queue.tasks) task.due += now - clock.origin;
  clock.now = clock.origin = now;
  clock.joined = true;
}

/**
 * @param {() => unknown} run
 * @param {number} [delayMs]
 * @param {Partial<Task>} [extra]
 */
export function schedule(run, delayMs = 0, extra = {}) {
  const depth = delayMs > 0 ? 0 : (clock.running?.depth ?? 0) + 1;
  // A task due at NaN would never be taken, and would block all behind it.
  const due = clock.now + (delayMs > 0 ? delayMs : Number(depth > FREE_DEPTH));
  return clock.queue.add({ due, run, cause: clock.cause, depth, ...extra });
}

/** What the browser is doing for the page on other threads. @type {Set<{name: string, since: number}>} */
const realWork = new Set();
let onWorkDone = () => {};

/** Stop virtual time until the returned function is called. @param {string} name */
export function beginWork(name) {
  const work = { name, since: native.now() };
  const cause = clock.cause;
  realWork.add(work);
  return () => {
    if (realWork.delete(work)) clock.cause = cause;
    clock.stirred = true;
    onWorkDone();
  };
}

/** Wait for real work. What outlasts its limit is named and let go. */
async function finishWork() {
  for (const work of realWork) {
    while (realWork.has(work)) {
      const leftMs = work.since + config.workLimitMs - native.now();
      if (leftMs <= 0) {
        reportEscape(`${work.name} that did not finish`);
        realWork.delete(work);
      } else {
        await new Promise((resolve) => {
          const timeout = native.setTimeout(resolve, leftMs);
          onWorkDone = () => resolve(native.clearTimeout(timeout));
        });
      }
    }
  }
}

/** Resolves once the browser's own queued tasks have run: the lowest priority waits for all others. */
export function nativeTasksDone() {
  return native.postTask(() => {}, { priority: "background" });
}

/**
 * Run every task due by then, each in a real task of its own, so that microtasks run between them.
 * @param {number} until
 */
export async function runTasks(until) {
  for (;;) {
    await nativeTasksDone();
    if (realWork.size) {
      await finishWork();
      continue;
    }
    if (clock.interrupted || (clock.queue.nextDue ?? Infinity) > until) break;
    await native.postTask(() => {
      const task = clock.queue.takeDue(until);
      if (!task) return;
      Object.assign(clock, { now: Math.max(clock.now, task.due), running: task, cause: task.cause, readings: 0 });
      clock.stirred = true;
      guarded(task.run);
    });
  }
  clock.running = null;
  clock.readings = 0;
  if (!clock.interrupted) clock.now = Math.max(clock.now, until);
}
