// A document's frame: step what moves, let one real frame run, and measure what it painted.

import { clock, nativeTasksDone } from "../clock/clock.js";
import { ESCAPING_ELEMENTS } from "../clock/escapes.js";
import { emit, isTop, listen, native, realDelay, reportEscape, toJson } from "../clock/natives.js";
import { realm, realmCommands } from "../clock/realm.js";
import { frameCallbacks } from "../clock/scheduler.js";
import { Survey } from "../dom/boxes.js";
import { isAboutToLoseFocus } from "../dom/focus.js";
import { inAllRoots, treeVersion, watchRoots } from "../dom/tree.js";
import { catchAnimations, findAnimations, isFresh, playing, smilRoots, stepAnimations, stepSmil } from "../motion/animations.js";
import { fullScreen } from "../motion/full_screen.js";
import { pointAgainIfDue, refreshHover } from "../motion/hover.js";
import { animatedImageUses, stepAnimatedImages } from "../motion/images.js";
import { reportIntersections, stepDelayedObservers } from "../motion/intersections.js";
import { isPlaying, mediaElements, players, stepMedia } from "../motion/media.js";
import { dispatchEarlyEvents, earlyEvents, earlyResizes, setPainting } from "../motion/observers.js";
import { glides, stepGlides } from "../motion/scrolling.js";
import { noteFrameEnd, planFrame, staysQuietUntil } from "../motion/skipping.js";
import { viewTransitions } from "../motion/view_transitions.js";
import { sampleTop } from "./sample.js";

// The page's own listeners for these may change pixels without touching the DOM.
const STIRRING_EVENTS =
  "pointerover pointerout scroll resize focusin focusout selectionchange toggle load error hashchange popstate " +
  "animationstart animationend animationcancel transitionrun transitionstart transitionend transitioncancel";

const frame = {
  /** Set while the top document waits for the real frame that stands for a virtual one. */
  awaited: /** @type {{now: number, begun: boolean} | null} */ (null),
  lastSample: "",
  pose: /** @type {number | undefined} */ (undefined),
  paintedVersion: -1,
  freshAnimation: false,
};

/** Whether anything moves by itself, other than animations. */
function playsOtherwise() {
  return glides.size + smilRoots().size + animatedImageUses.length + viewTransitions.live > 0 || [...players.keys()].some(isPlaying);
}

/** The driver then runs real frames, with no time passing. */
function needsRealFrames() {
  return viewTransitions.capturing + fullScreen.changing > 0;
}

function isMoving() {
  return playing.size > 0 || playsOtherwise();
}

/** @param {number} now */
async function stepDocument(now) {
  if (!config.virtualTime) return;
  const moving = isMoving();
  clock.stirred ||= playsOtherwise();
  if (players.size || mediaElements().length) await stepMedia(now);
  if (earlyEvents.length) await dispatchEarlyEvents();
  stepGlides(now);
  stepSmil(now);
  stepAnimatedImages(now);
  stepAnimations(now);
  stepDelayedObservers(now, moving || clock.stirred || frameCallbacks.waiting.size > 0);
  // Working out styles ahead of an animation frame callback can start a transition that a browser would not. But where
  // real frames run freely, one of them may or may not have done so by now, and always doing it gives one outcome.
  if (moving || config.freeFrames || !frameCallbacks.waiting.size) {
    document.documentElement?.getBoundingClientRect();
    refreshHover();
    catchAnimations();
    const pointing = pointAgainIfDue();
    if (pointing) await pointing.then(catchAnimations);
    // The browser has just posted a task to take the focus away, which would race with the frame.
    if (isAboutToLoseFocus()) await nativeTasksDone();
  }
  setPainting(true);
  for (const askAgain of earlyResizes.splice(0)) askAgain();
}

/** @param {number} now */
function awaitRealFrame(now) {
  const awaited = (frame.awaited = { now, begun: /** @type {boolean} */ (false) });
  // One real callback for each of the page's lets microtasks run between them.
  /** @param {number} id */
  const enlist = (id) => native.requestFrame(() => frame.awaited === awaited && frameCallbacks.run(id, now - clock.origin));
  native.requestFrame(() => {
    if (frame.awaited !== awaited) return;
    awaited.begun = true;
    frameCallbacks.onAdded = () => {};
    // The most urgent task runs right after the frame: later than its observers, and earlier than the page's tasks.
    native.postTask(endFrame, { priority: "user-blocking" });
  });
  for (const id of frameCallbacks.waiting.keys()) enlist(id);
  // Resize, scroll and animation events come first in a frame, and what they request still runs in it.
  frameCallbacks.onAdded = enlist;
}

/** @param {number} now @param {import("../clock/realm.js").FrameWishes} wishes */
async function paintDocument(now, wishes) {
  const { real, pose } = planFrame(wishes);
  frame.pose = pose;
  if (real && !viewTransitions.updating.size) return awaitRealFrame(now);
  const reports = [await reportFrame(now, false)];
  for (const later of real ? [] : (wishes.later ?? [])) {
    const status = reports.at(-1)?.status;
    if (!status || status.stirred || status.wantsFrame || status.inbox || status.mail || status.interrupted || !staysQuietUntil(later)) break;
    await stepDocument((clock.now = later));
    // If something has moved under the pointer, the driver asks for this frame itself.
    if (planFrame(wishes).real) break;
    reports.push(await reportFrame(later, false));
  }
  setPainting(false);
  return reports[0] && { ...reports[0], later: reports.slice(1) };
}

/** @param {number} now */
function surveyMotion(now) {
  setPainting(false);
  findAnimations(now);
  if (config.virtualTime) stepSmil(now);
  for (const [selector, words] of Object.entries(ESCAPING_ELEMENTS)) {
    if (inAllRoots(selector).some((element) => new Survey().of(element).shown)) reportEscape(words);
  }
  frame.paintedVersion = treeVersion;
  frame.freshAnimation = glides.size > 0 || [...playing.keys()].some(isFresh);
}

async function endFrame() {
  if (!frame.awaited) return;
  const { now } = frame.awaited;
  frame.awaited = null;
  frameCallbacks.onAdded = () => {};
  const report = await reportFrame(now, true);
  if (report) emit({ frame: report });
}

/** @param {number} now @param {boolean} real */
async function reportFrame(now, real) {
  try {
    surveyMotion(now);
    // While a view transition updates the page, the user still sees the old state.
    const sample = (!real && viewTransitions.updating.size && frame.lastSample) || toJson(sampleTop());
    const fresh = sample === frame.lastSample ? null : (frame.lastSample = sample);
    // What the frame left for the browser to do, such as telling intersection observers, belongs to its status.
    if (real) await nativeTasksDone();
    reportIntersections();
    noteFrameEnd();
    const status = realmCommands.conclude();
    clock.interrupted = needsRealFrames();
    return { sample: fresh, pose: frame.pose, status };
  } catch (error) {
    emit({ refusal: `The page could not be measured: ${error}` });
  }
}

export const frameCommands = {
  /** @param {number} now */
  conclude: (now) => (surveyMotion(now), reportIntersections(), realmCommands.conclude()),
  frameBegun: () => frame.awaited?.begun ?? true,
  /** A document that is not allowed to render yet gets no real frame. */
  endFrame,
  realFrames: async (/** @type {number} */ count) => {
    while (count--) await Promise.race([new Promise(native.requestFrame), realDelay(200)]);
  },
};

export function driveFrames() {
  let scrolls = 0;
  watchRoots((root) => {
    listen(root, STIRRING_EVENTS, () => (clock.stirred = true));
    listen(root, "scroll", () => scrolls++);
  });
  realm.step = stepDocument;
  if (isTop) realm.paint = paintDocument;
  realm.status = () => ({
    moving: isMoving(),
    freshAnimation: frame.freshAnimation,
    scrolls,
    treeVersion,
    mutated: frame.paintedVersion !== treeVersion,
    loading: document.readyState !== "complete",
    capturing: needsRealFrames(),
    needsDisplay: fullScreen.used || viewTransitions.live > 0 || players.size > 0,
    closing: isTop && window.closed,
  });
}
