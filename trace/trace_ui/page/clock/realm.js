// What the driver calls in every document and worker.

import { awaitBackgroundWork } from "./background_work.js";
import { clock, joinClock, nativeTasksDone, runTasks } from "./clock.js";
import { watchEscapes } from "./escapes.js";
import { controlMessages, deliverMail, mail } from "./messages.js";
import { followDocument, native, replacedGlobals, scope, showNativeSources, toJson } from "./natives.js";
import { nextChildSeed, seedRandomness } from "./random.js";
import { controlTimeReadings } from "./readings.js";
import { controlRequests } from "./network/requests.js";
import { frameCallbacks, idleCallbacks, noteTargetChange, pendingTimers, releaseIdleCallbacks } from "./scheduler.js";
import { controlTimers } from "./timers.js";

/**
 * @typedef {object} FrameWishes
 * @property {boolean} [quiet] No input and no answer has reached the page since the frame before.
 * @property {boolean} [picture]
 * @property {number[]} [later] The times of the frames that follow with nothing from outside. It may measure those too.
 */

/** Hooks that documents fill in. */
export const realm = {
  /** Bring what moves by itself to this time. @type {(now: number) => Promise<void> | void} */
  step: () => {},
  /** Run the animation frame callbacks. If no real frame is needed, it gives the frame's report.
   * @type {(now: number, wishes: FrameWishes) => Promise<object | void> | void} */
  paint: runFrameCallbacks,
  /** @type {() => {mutated?: boolean}} */
  status: () => ({}),
};

/** Only the top document's callbacks run in the real frame: the browser gives none to hidden iframes. @param {number} now */
async function runFrameCallbacks(now) {
  for (const id of [...frameCallbacks.waiting.keys()]) await native.postTask(() => frameCallbacks.run(id, now - clock.origin));
}

let inputWantsFrame = false;

/** Looks straight after the event's own task, since the browser's other work may or may not have ended by then. @param {Event} event */
export function noteInput({ isTrusted }) {
  const look = () => (inputWantsFrame = frameCallbacks.waiting.size > 0 || Boolean(realm.status().mutated));
  if (isTrusted) native.postTask(look, { priority: "user-blocking" });
}

function realmStatus() {
  const report = {
    now: clock.now,
    cause: clock.cause.action,
    nextDue: clock.queue.nextDue,
    held: clock.queue.heldUntil > 0,
    timers: pendingTimers(),
    mail: mail.balance,
    inbox: mail.inbox.length,
    interrupted: clock.interrupted,
    stirred: clock.stirred,
    wantsFrame: frameCallbacks.waiting.size + idleCallbacks.waiting.size > 0,
    ...realm.status(),
  };
  mail.balance = 0;
  clock.interrupted = false;
  return report;
}

export const realmCommands = {
  /**
   * Run the tasks due by `until`, unless one of them needs the driver. Then, if asked, get that frame ready.
   * @param {number} from The driver's time, to which an idle realm was not stepped.
   * @param {number} until
   * @param {{deliver: boolean, paint: boolean, targetsChanged: boolean, holdUntil?: number} & FrameWishes} options
   *   With `holdUntil`, no task runs before that time if the input has left a frame to be drawn.
   */
  async advance(from, until, { deliver, paint, targetsChanged, holdUntil, ...wishes }) {
    joinClock(from);
    clock.now = Math.max(clock.now, from);
    if (targetsChanged) noteTargetChange();
    if (holdUntil) await nativeTasksDone();
    if (holdUntil !== undefined) clock.queue.heldUntil = inputWantsFrame ? holdUntil : 0;
    if (deliver) deliverMail();
    await runTasks(until);
    if (!paint || clock.interrupted) return realmStatus();
    clock.cause = { action: clock.lastInput };
    await realm.step(until);
    const frame = await realm.paint(until, wishes);
    return { ...realmStatus(), painted: true, frame };
  },

  status: async () => (await nativeTasksDone(), realmStatus()),

  /** After the frame. */
  conclude() {
    [clock.queue.heldUntil, inputWantsFrame] = [0, false];
    releaseIdleCallbacks();
    const report = realmStatus();
    clock.stirred = false;
    return report;
  },

  /** An input of this action is about to arrive. @param {number} now @param {number} action */
  beginInput(now, action) {
    Object.assign(clock, { now: Math.max(clock.now, now), lastInput: action, cause: { action }, stirred: true });
  },
};

function controlRealm() {
  showNativeSources();
  controlTimers();
  controlTimeReadings();
  seedRandomness();
  controlMessages();
  awaitBackgroundWork();
  controlRequests();
  watchEscapes();
}

/** Put this document or worker on the clock. @param {Record<string, (...args: Loose[]) => unknown>} commands */
export function openRealm(commands) {
  Object.defineProperty(scope, "__trace", {
    value: {
      replacedGlobals,
      commands: Object.keys(commands),
      /** @param {string} command @param {unknown[]} args */
      call: async (command, args) => (followDocument(), toJson(await commands[command](...args))),
      /** @returns {Birth} */
      child: () => ({ now: clock.now, seed: nextChildSeed(), cause: clock.cause.action }),
      /** Elements go back as handles, not as JSON. @param {string} command @param {unknown[]} args */
      handle: (command, args) => commands[command](...args),
    },
  });
  if (config.virtualTime) controlRealm();
}
