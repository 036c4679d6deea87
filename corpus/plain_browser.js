// Samples every real frame with Trace's measuring code, and leaves time alone. plain_browser.py drives it.

import { clock } from "../trace/trace_ui/page/clock/clock.js";
import { aimBox, centreOf, Survey } from "../trace/trace_ui/page/dom/boxes.js";
import { watchFocus } from "../trace/trace_ui/page/dom/focus.js";
import { elementAt, reaches } from "../trace/trace_ui/page/dom/hits.js";
import { elementsOf } from "../trace/trace_ui/page/dom/locate.js";
import { idOf, watchRoots, watchTree } from "../trace/trace_ui/page/dom/tree.js";
import { watchObstacles } from "../trace/trace_ui/page/measure/obstacles.js";
import { expressions, fieldText, sampleTop } from "../trace/trace_ui/page/measure/sample.js";
import { findAnimations, isFresh, playing } from "../trace/trace_ui/page/motion/animations.js";

const log = [];
let [scrolls, pointer] = [0, null];

function sample() {
  findAnimations(performance.now());
  const freshAnimation = [...playing.keys()].some(isFresh);
  log.push({ ms: performance.now(), sample: JSON.stringify({ ...sampleTop(), scrolls, pointer, freshAnimation }) });
}

// A resize observer runs after every animation frame callback, and just before the frame is painted.
function sampleEachFrame() {
  const observer = new ResizeObserver(sample);
  const again = () => {
    observer.disconnect();
    observer.observe(document.documentElement);
    requestAnimationFrame(again);
  };
  again();
}

watchTree();
watchFocus();
watchObstacles();
watchRoots((root) => root.addEventListener("scroll", () => scrolls++, true));
addEventListener("pointermove", ({ x, y }) => (pointer = [x, y]), true);

globalThis.__plain = {
  log,
  expressions,
  has: (targetName) => elementsOf(targetName).length > 0,
  start: sampleEachFrame,
  note: (what) => void log.push({ ms: performance.now(), ...what }),
  typed: () => (document.activeElement?.matches(":read-write") ? fieldText(document.activeElement) : null),
  /** Where a pointer would go, after scrolling there if it must. */
  aim(action, targetName, nth, focuses) {
    clock.lastInput = action;
    const element = targetName && elementsOf(targetName).filter((one) => new Survey().of(one).rendered)[nth];
    if (!element) return { outcome: targetName ? "missing" : "done" };
    const scrolled = !new Survey().of(element).shown;
    if (scrolled) element.scrollIntoView({ block: "nearest", behavior: "instant" });
    const placement = new Survey().of(element);
    const { x, y } = centreOf(placement.shown ?? aimBox(placement));
    const outcome = focuses || reaches(element, elementAt(x, y)) ? "done" : "covered";
    return { outcome, element: idOf(element), point: [x, y], scrolled };
  },
  focus: (targetName, nth) => elementsOf(targetName).filter((one) => new Survey().of(one).rendered)[nth].focus(),
};
