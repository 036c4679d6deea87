// Which elements a user acts on.

import { hostOrParent } from "../dom/tree.js";

export const PRESSABLE =
  "a[href], area[href], button, input, select, textarea, summary, label, [contenteditable], [onclick], [draggable=true], [role]:is(" +
  "[role=button], [role=link], [role=tab], [role=option], [role=switch], [role=checkbox], [role=radio], [role^=menuitem], [role=treeitem], [role=slider], [role=combobox])";
export const CONTROLS = `${PRESSABLE}, [tabindex], [aria-haspopup], [data-trace-id], h1`;
export const PICKERS = "select, input:is([type=color], [type^=date], [type=month], [type=week], [type=time])";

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
