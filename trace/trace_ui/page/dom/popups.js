// What floats over the page: dialogs, menus and the like.

import { ownSpace } from "./boxes.js";
import { isTabbable } from "./hits.js";
import { inAllRoots, lineage, paintedSubtree } from "./tree.js";

const DECLARED = "dialog, [popover]:not([role=tooltip], [role=status], [role=alert]), [aria-modal=true], [role=dialog], [role=alertdialog], [role=menu], [role=listbox]";
const LIVE_REGIONS = "[role=status], [role=alert], [role=log], [aria-live=polite], [aria-live=assertive]";
const MAX_DESCENDANTS = 300;

/** @typedef {import("./boxes.js").Survey} Survey */

/** @param {Element} element @param {Survey} survey */
const isLifted = (element, survey) => lineage(element).some((above) => /fixed|absolute/.test(survey.of(above).position));

/** The visible ones that say what they are. @param {Survey} survey @returns {Element[]} */
export function shownPopups(survey) {
  return inAllRoots(DECLARED).filter((popup) => popup.checkVisibility() && survey.of(popup).shown && survey.of(popup).opacity > 0.01 && isLifted(popup, survey));
}

/** A slide is placed absolutely too, but its container clips it, or it fills its container. @param {Element} element @param {Survey} survey */
function floats(element, survey) {
  const placement = survey.of(element);
  if (element.matches(DECLARED)) return isLifted(element, survey);
  if (placement.position !== "absolute") return placement.position === "fixed";
  const { block } = placement;
  if (!block || block.element === document.body) return true;
  const [own, around] = [ownSpace(element), ownSpace(block.element)];
  const fills = Math.abs(own.width - around.width) < around.width * 0.2 && Math.abs(own.height - around.height) < around.height * 0.3;
  return !fills && !/hidden|clip/.test(block.style.overflowX);
}

/** The popups that an element is or is in, whether they say so or only float. @param {Element | null} element @param {Survey} survey */
export function popupsAround(element, survey) {
  return lineage(element).filter((above) => floats(above, survey));
}

/** Whether it only wraps a popup, unlike a part of the page that has one in it. @param {Element} element @param {Survey} survey */
export function isWrapper(element, survey) {
  return element.matches(DECLARED) || isLifted(element, survey) || survey.of(element).box.height < 1;
}

/** Whether the focus could be meant to go into it, as it is not into a tooltip, a toast or a lone button. @param {Element} popup */
export function mayTakeFocus(popup) {
  if (popup.matches(DECLARED)) return true;
  if (popup.closest(LIVE_REGIONS) || popup.matches("a, button")) return false;
  return paintedSubtree(popup).take(MAX_DESCENDANTS).some((inner) => inner.hasAttribute("tabindex") || isTabbable(inner));
}
