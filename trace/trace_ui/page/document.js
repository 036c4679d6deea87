// A document's frame: step what moves, let one real frame run, and measure what it painted.

// The page's own listeners for these may change pixels without touching the DOM.
const STIRRING_EVENTS =
  "pointerover pointerout scroll resize focusin focusout selectionchange toggle load error hashchange popstate " +
  "animationstart animationiteration animationend animationcancel transitionrun transitionstart transitionend transitioncancel";
const INPUT_EVENTS = "pointermove pointerdown pointerup mousemove mousedown mouseup click keydown keyup input wheel touchstart touchend";
// How long a step through the history may take before Trace takes it that there was nowhere to go.
const HISTORY_STEP_MS = 300;

const frame = {
  /** Set while the top document waits for the real frame that stands for a virtual one. */
  awaited: /** @type {{now: number, begun: boolean} | null} */ (null),
  lastSample: "",
  paintedVersion: -1,
  freshAnimation: false,
};

const escapingElements = untilMutation(() => inAllRoots(Object.keys(ESCAPING_ELEMENTS).join()));

/** Whether anything moves by itself, other than animations. */
function playsOtherwise() {
  return glides.size + smilRoots().size + reelUses.length + liveTransitions > 0 || [...players.keys()].some(isPlaying);
}

function isMoving() {
  return playing.size > 0 || playsOtherwise();
}

/** @param {number} now */
async function stepDocument(now) {
  if (!config.holdTime) return;
  const moving = isMoving();
  clock.stirred ||= playsOtherwise();
  if (players.size || mediaElements().length) await stepMedia(now);
  if (earlyEvents.length) await dispatchEarlyEvents();
  stepGlides(now);
  stepSmil(now);
  stepReels(now);
  stepAnimations(now);
  // Working out styles ahead of an animation frame callback can start a transition that a browser would not. But where
  // real frames run freely, one of them may or may not have done so by now, and always doing it takes the chance out.
  if (moving || config.freeFrames || !frameCallbacks.waiting.size) {
    document.documentElement?.getBoundingClientRect();
    refreshHover();
  }
  painting = true;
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
    onFrameRequested = () => {};
    // The most urgent task runs right after the frame: later than its observers, and earlier than the page's tasks.
    native.postTask(endFrame, { priority: "user-blocking" });
  });
  for (const id of frameCallbacks.waiting.keys()) enlist(id);
  // Resize, scroll and animation events come first in a frame, and what they request still runs in it.
  onFrameRequested = enlist;
}

/** @param {number} now */
function surveyMotion(now) {
  painting = false;
  findAnimations(now);
  if (config.holdTime) stepSmil(now);
  for (const element of escapingElements()) {
    const found = Object.entries(ESCAPING_ELEMENTS).find(([selector]) => element.matches(selector));
    if (found && new Survey().of(element).shown) unheld(found[1]);
  }
  frame.paintedVersion = treeVersion;
  frame.freshAnimation = glides.size > 0 || [...playing.keys()].some(isFresh);
}

async function endFrame() {
  if (!frame.awaited) return;
  const { now } = frame.awaited;
  frame.awaited = null;
  onFrameRequested = () => {};
  await reportFrame(now, true);
}

/** @param {number} now @param {boolean} real */
async function reportFrame(now, real) {
  try {
    surveyMotion(now);
    const sample = toJson(sampleTop());
    const fresh = sample === frame.lastSample ? null : (frame.lastSample = sample);
    // What the frame left for the browser to do, such as telling intersection observers, belongs to its status.
    if (real) await nativeTasksDone();
    stirredBefore = clock.stirred;
    emit({ frame: { sample: fresh, status: concludeRealm(now) } });
  } catch (error) {
    emit({ refusal: `The page could not be measured: ${error}` });
  }
}

/** Going back or forward is done by the browser process, some real time later. */
function holdHistory() {
  for (const key of ["back", "forward", "go"]) {
    wrap(History.prototype, key, (original, self, args) => {
      const done = beginWork("a step through the history");
      listen(window, "popstate", done);
      native.setTimeout(done, HISTORY_STEP_MS);
      original.apply(self, args);
    });
  }
  if (scope.navigation) {
    listen(scope.navigation, "navigate", (event) => {
      if (event.destination.sameDocument) return;
      clock.interrupted = true;
      emit({ now: clock.now });
    });
  }
}

const concludeRealm = commands.conclude;
realm.step = stepDocument;
if (isTop) realm.paint = (now, unseen) => (unseen && isCalm() ? reportFrame(now, false) : awaitRealFrame(now));
realm.status = () => ({
  moving: isMoving(),
  freshAnimation: frame.freshAnimation,
  scrolls: scrollCount,
  mutated: frame.paintedVersion !== treeVersion,
  loading: document.readyState !== "complete",
  capturing: capturingTransitions > 0,
  needsDisplay: liveTransitions > 0 || players.size > 0,
});

Object.assign(commands, {
  /** @param {number} now */
  conclude: (now) => (surveyMotion(now), concludeRealm(now)),
  frameBegun: () => frame.awaited?.begun ?? true,
  /** A document that is not allowed to render yet gets no real frame. */
  endFrame,
  realFrames: async (/** @type {number} */ count) => {
    while (count--) await native.Promise.race([new native.Promise(native.requestFrame), realDelay(200)]);
  },
  /** @param {number} index @param {(...helpers: Function[]) => unknown} expression */
  define: (index, expression) => void (expressions[index] = expression),
  invalidSelectors: (/** @type {string[]} */ selectors) =>
    selectors.filter((selector) => {
      try {
        return !document.querySelectorAll(selector);
      } catch {
        return true;
      }
    }),
  iframe: (/** @type {string} */ selector) => selectAll(selector).find((element) => "contentWindow" in element) ?? null,
  /** @param {string} selector @param {Host | null} host */
  hostFor: (selector, host) => {
    const iframe = /** @type {Element | null} */ (commands.iframe(selector));
    return iframe && new Measurer(host).hostFor(iframe);
  },
  /** @param {string} targetName @param {Host | null} host */
  matches: (targetName, host) => new Measurer(host).matches(targetName),
  ownFocus: () => (document.hasFocus() && !(focusedElement() instanceof HTMLIFrameElement) ? focusState() : null),
  size: () => [scope.visualViewport.width, scope.visualViewport.height].map((px) => px * scope.visualViewport.scale),
  dragging: () => aiming.dragStart?.defaultPrevented === false,
  aim,
  addReel,
  focusAimed,
  focusedField,
  landing,
  listControls,
  listLayout,
  tapDone,
  wheelPoint,
});

if (config.holdTime) holdFrameEvents();
watchTree();
watchFocus();
watchInput();
watchPointer();
watchSkippedContent();
if (!config.live) keepPickersShut();
watchRoots((root) => {
  listen(root, STIRRING_EVENTS, () => (clock.stirred = true));
  listen(root, "scroll", () => scrollCount++);
});
if (config.holdTime) {
  listen(window, INPUT_EVENTS, stamp);
  listen(window, "pointerdown pointerup keydown keyup", tickDate);
  steadyCaret(document);
  holdAnimations();
  holdScrolling();
  holdMedia();
  holdImages();
  holdObservers();
  holdHistory();
}
