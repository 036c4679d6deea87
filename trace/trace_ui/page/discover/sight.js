// The elements that are worth a look, at a cost that does not grow with the rows of a long page.

import { focusedElement } from "../dom/focus.js";
import { elementAt } from "../dom/hits.js";
import { lineage, paintedChildren } from "../dom/tree.js";

// Past either of these, what lies far outside the window is left out.
const LONG_LIST = 200;
const MANY_ELEMENTS = 2000;
const ROWS_AT_ONCE = 64;
const MARGIN_PX = 100;

/** @param {import("../dom/boxes.js").Placement} placement */
export function isPresent(placement) {
  const { shown, box, opacity } = placement;
  const { width, height } = shown ?? box;
  return !placement.boxless && opacity > 0.01 && width > 2 && height > 2 && (shown !== null || placement.inScrollReach);
}

/** On which side of the window it lies, if it is wholly outside. @param {Element} element */
function sideOf(element) {
  const { top, bottom, left, right, height } = element.getBoundingClientRect();
  // What has no box of its own may only hold a popup.
  if (!height) return 0;
  return [bottom < -MARGIN_PX, top > innerHeight + MARGIN_PX, right < -MARGIN_PX, left > innerWidth + MARGIN_PX].indexOf(true) + 1;
}

/** In document order, and without what is not displayed. */
export function inSight() {
  const onTop = [0.1, 0.5, 0.9].flatMap((x) => [0.1, 0.5, 0.9].map((y) => elementAt(x * innerWidth, y * innerHeight)));
  // A dialog may be mounted anywhere, such as in a footer.
  const needed = new Set([...onTop, focusedElement()].flatMap(lineage));
  /** @type {Element[]} */
  const found = [];
  /** @param {Element} parent */
  const enter = (parent) => {
    const painted = paintedChildren(parent);
    // Copying a long list would cost more than all the rest.
    const children = painted === parent.childNodes ? parent.children : /** @type {Element[]} */ ([...painted].filter((child) => child instanceof Element));
    const count = children.length;
    const long = count > LONG_LIST;
    // What is out of the flow says nothing of its neighbours, so then each row is looked at.
    const inOrder = long && ![...needed].some((one) => one.parentNode === parent && (sideOf(one) || /fixed|absolute/.test(getComputedStyle(one).position)));
    for (let first = 0; first < count; first += ROWS_AT_ONCE) {
      const end = Math.min(first + ROWS_AT_ONCE, count);
      const side = inOrder && sideOf(children[first]);
      if (side && side === sideOf(children[end - 1]) && end < count) continue;
      for (let index = first; index < end; index++) {
        const child = children[index];
        if ((long || found.length > MANY_ELEMENTS) && !needed.has(child) && sideOf(child)) continue;
        if (!child.checkVisibility() && getComputedStyle(child).display !== "contents") continue;
        found.push(child);
        if (child.localName !== "svg" || child.querySelector("a, [tabindex], [role=button], [onclick], foreignObject")) enter(child);
      }
    }
  };
  if (document.body) enter(document.body);
  return found;
}
