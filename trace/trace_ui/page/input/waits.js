// What a wait asks of the page beyond the frame's sample.

import { clock } from "../clock/clock.js";
import { aimBox, centreOf, contains, intersect, isRendered, Survey } from "../dom/boxes.js";
import { elementAt, reaches } from "../dom/hits.js";
import { elementsOf } from "../dom/locate.js";
import { describe, lineage } from "../dom/tree.js";
import { evaluateExpression } from "../measure/sample.js";

// A veil over the whole window may leave its scroll bar free.
const VEIL_PART = 0.9;

/** What would take a click on the nth rendered match instead. Looking scrolls nothing. @param {string} targetName @param {number} nth */
function coverOf(targetName, nth) {
  const survey = new Survey();
  const element = elementsOf(targetName).filter(isRendered)[nth];
  if (!element) return null;
  const placement = survey.of(element);
  const whole = aimBox(placement);
  const part = intersect(whole, placement.shown);
  if (part) {
    const { x, y } = centreOf(contains(part, centreOf(whole)) ? whole : part);
    const hit = elementAt(x, y);
    return reaches(element, hit) ? null : describe(hit ?? document.documentElement);
  }
  /** @param {Element} one */
  const isVeil = (one) => {
    const { width, height } = one.getBoundingClientRect();
    return getComputedStyle(one).position === "fixed" && width * height > innerWidth * innerHeight * VEIL_PART && !lineage(element).includes(one);
  };
  const veil = lineage(elementAt(innerWidth / 2, innerHeight / 2)).find(isVeil);
  return veil ? describe(veil) : null;
}

/** @param {number} now @param {(...helpers: Function[]) => unknown} expression */
function holds(now, expression) {
  // An idle document is not stepped.
  clock.now = Math.max(clock.now, now);
  const value = evaluateExpression((...helpers) => {
    const result = expression(...helpers);
    // A function is always truthy, so its result must be what is meant.
    return typeof result === "function" ? result() : result;
  });
  return value === true ? "" : value || "it was false";
}

export const waitCommands = { coverOf, holds };
