// What runs first in every document of a replay.

import { controlHistory } from "../clock/history.js";
import { listen, scope, withEachDocument } from "../clock/natives.js";
import { stamp, tickDate } from "../clock/readings.js";
import { noteInput, openRealm, realmCommands } from "../clock/realm.js";
import { controlChannels } from "../clock/sharing/channels.js";
import { sharingCommands } from "../clock/sharing/news.js";
import { controlServiceClients } from "../clock/sharing/service_clients.js";
import { controlCommands } from "../discover/controls.js";
import { probeCommands } from "../discover/panels.js";
import { windowBarsPx } from "../dom/boxes.js";
import { focusedElement, focusState, steadyCaret, watchFocus } from "../dom/focus.js";
import { selectAll } from "../dom/locate.js";
import { watchTree } from "../dom/tree.js";
import { aim, aiming, focusAimed, focusedField, landing, tapDone, watchInput, wheelPoint } from "../input/aim.js";
import { assistFields, fieldCommands } from "../input/fields.js";
import { guardInput, isExcluded, raiseGuard, refusesKey } from "../input/guard.js";
import { keepPickersShut } from "../input/pickers.js";
import { waitCommands } from "../input/waits.js";
import { driveFrames, frameCommands } from "../measure/frame.js";
import { listLayout } from "../measure/layout.js";
import { watchObstacles } from "../measure/obstacles.js";
import { expressions, Measurer } from "../measure/sample.js";
import { controlAnimations } from "../motion/animations.js";
import { watchFullScreen } from "../motion/full_screen.js";
import { watchPointer } from "../motion/hover.js";
import { addAnimatedImage, controlImages } from "../motion/images.js";
import { controlIntersectionObservers } from "../motion/intersections.js";
import { controlMedia } from "../motion/media.js";
import { controlFrameEvents, controlResizeObservers } from "../motion/observers.js";
import { controlScrolling } from "../motion/scrolling.js";
import { watchForSkipping } from "../motion/skipping.js";
import { controlViewTransitions } from "../motion/view_transitions.js";

const INPUT_EVENTS = "pointermove pointerdown pointerup mousemove mousedown mouseup click keydown keyup input wheel touchstart touchend";

/** @param {string} selector */
const findIframe = (selector) => selectAll(selector).find((element) => "contentWindow" in element) ?? null;

const commands = {
  ...realmCommands,
  ...sharingCommands,
  ...frameCommands,
  ...fieldCommands,
  ...waitCommands,
  ...controlCommands,
  ...probeCommands,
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
  /** @param {string} selector @param {Host | null} host */
  hostFor: (selector, host) => {
    const iframe = findIframe(selector);
    return iframe && new Measurer(host).hostFor(iframe);
  },
  /** @param {string} targetName @param {Host | null} host */
  matches: (targetName, host) => new Measurer(host).matches(targetName),
  ownFocus: () => (document.hasFocus() && !(focusedElement() instanceof HTMLIFrameElement) ? focusState() : null),
  size: () => [scope.visualViewport.width, scope.visualViewport.height].map((px, axis) => px * scope.visualViewport.scale + windowBarsPx()[axis]),
  dragging: () => aiming.dragStart?.defaultPrevented === false,
  aim,
  addAnimatedImage,
  focusAimed,
  focusedField,
  iframe: findIframe,
  landing,
  listLayout,
  isExcluded,
  raiseGuard,
  refusesKey,
  tapDone,
  wheelPoint,
};

openRealm(commands);
if (config.virtualTime) controlFrameEvents();
watchTree();
watchFocus();
if (config.watchesObstacles) watchObstacles();
guardInput();
watchInput();
assistFields();
watchPointer();
watchForSkipping();
keepPickersShut();
watchFullScreen();
driveFrames();
if (config.virtualTime) {
  listen(window, INPUT_EVENTS, stamp);
  listen(window, INPUT_EVENTS, noteInput);
  listen(window, "pointerdown pointerup keydown keyup", tickDate);
  withEachDocument(() => steadyCaret(document));
  controlAnimations();
  controlScrolling();
  controlMedia();
  controlImages();
  controlResizeObservers();
  controlIntersectionObservers();
  controlViewTransitions();
  controlHistory();
  controlChannels();
  controlServiceClients();
}
