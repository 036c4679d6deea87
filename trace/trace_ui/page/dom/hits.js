// What the pointer and the keyboard can reach.

import { allRoots, innermost, lineage } from "./tree.js";

const MOST_PADDING_PX = 48;

/** @param {number} x @param {number} y */
export function elementAt(x, y) {
  return innermost((root) => root.elementFromPoint(x, y));
}

/** A select draws its value or its hint over its field. @param {Element} field @param {Element} hit */
function dresses(field, hit) {
  const wrapper = lineage(field).slice(1, 4).find((above) => above.contains(hit));
  return Boolean(wrapper && !hit.closest("button, a") && wrapper.getBoundingClientRect().height <= field.getBoundingClientRect().height + MOST_PADDING_PX);
}

/** Whether input that lands on `hit` reaches `element`. @param {Element} element @param {Element | null} hit */
export function reaches(element, hit) {
  if (lineage(hit).some((above) => above === element || (above instanceof HTMLLabelElement && above.control === element))) return true;
  if (hit && element.matches("input[role=combobox]") && dresses(element, hit)) return true;
  // A hit test gives the host for text that is slotted into it.
  return allRoots().length > 1 && [...element.querySelectorAll("slot"), element].some(
    (slot) => slot instanceof HTMLSlotElement && slot.assignedNodes({ flatten: true }).some((node) => node.parentNode === hit),
  );
}

/** @param {Loose} element */
export function isTabbable(element) {
  if (element.isContentEditable && element.hasAttribute("contenteditable")) return true;
  return element.tabIndex >= 0 && !element.matches(":disabled, a:not([href], [tabindex]), :is(video, audio):not([controls])");
}

/** @param {Element} element */
export function isHovered(element) {
  // In quirks mode a bare :hover matches only links.
  return element.matches(":hover:is(*)");
}
