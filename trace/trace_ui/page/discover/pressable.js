// Which elements a user acts on.

import { hostOrParent } from "../dom/tree.js";

export const PRESSABLE =
  "a[href], area[href], button, input, select, textarea, summary, label, [contenteditable], [onclick], [draggable=true], [role]:is(" +
  "[role=button], [role=link], [role=tab], [role=option], [role=switch], [role=checkbox], [role=radio], [role^=menuitem], [role=treeitem], [role=slider], [role=combobox])";
export const CONTROLS = `${PRESSABLE}, [tabindex], [aria-haspopup], [data-trace-id], h1`;
export const PICKERS = "select, input:is([type=color], [type^=date], [type=month], [type=week], [type=time])";
export const OPENERS = "[aria-haspopup]:not([aria-haspopup=false]), [aria-expanded], [aria-controls], [popovertarget], [commandfor], summary, [role=tab]";
// Kits that work from the markup name their attributes after what they do.
const OPENING_ATTRIBUTE = /^data-.*(toggle|trigger)$/;

/** @param {Element} element @param {RegExp} pattern */
export const hasAttribute = (element, pattern) => element.getAttributeNames().some((key) => pattern.test(key));
/** @param {Element} element */
export const saysItOpens = (element) => element.matches(OPENERS) || hasAttribute(element, OPENING_ATTRIBUTE);

/** Whether it is the outermost element to show a hand, as a div with a click listener is. @param {Element} element */
export function offersHand(element) {
  /** @param {Element | null} one */
  const hasHand = (one) => one !== null && getComputedStyle(one).cursor === "pointer";
  return hasHand(element) && !hasHand(hostOrParent(element));
}

/** Whether a click on it leads to another origin or window, a download or a file chooser. @param {Loose} element */
export function leadsAway(element) {
  if ((element.control ?? element).matches?.("input[type=file]")) return true;
  if (!element.matches("a[href]") || element.protocol === "javascript:") return false;
  return element.origin !== window.origin || element.hasAttribute("download") || element.target === "_blank";
}
