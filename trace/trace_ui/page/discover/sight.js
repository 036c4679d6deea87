// The elements that are worth a look, at a cost that does not grow with the rows of a long page.

import { focusedElement } from "../dom/focus.js";
import { elementAt } from "../dom/hits.js";
import { lineage, paintedChildren } from "../dom/tree.js";

// Past either of these, what lies far outside the window is left out.
const LONG_LIST = 200;
const MANY_ELEMENTS = 2000;
const ROWS_AT_ONCE = 32;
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
    const children = /** @type {Element[]} */ ([...paintedChildren(parent)].filter((child) => child.nodeType === Node.ELEMENT_NODE));
    const long = children.length > LONG_LIST;
    for (let first = 0; first < children.length; first += ROWS_AT_ONCE) {
      const rows = children.slice(first, first + ROWS_AT_ONCE);
      const side = long && sideOf(rows[0]);
      const unseen = side && side === sideOf(rows[rows.length - 1]);
      for (const child of rows) {
        if (!needed.has(child) && (unseen || ((long || found.length > MANY_ELEMENTS) && sideOf(child)))) continue;
        if (!child.checkVisibility() && getComputedStyle(child).display !== "contents") continue;
        found.push(child);
        if (child.localName !== "svg" || child.querySelector("a, [tabindex], [role=button], [onclick], foreignObject")) enter(child);
      }
    }
  };
  if (document.body) enter(document.body);
  return found;
}
