// Where input should go, and whether it arrived.

import { isTop, listen, native, realDelay } from "../clock/natives.js";
import { aimBox, centreOf, contains, intersect, pageScroller, positionOf, Survey, viewportBox } from "../dom/boxes.js";
import { focusedElement } from "../dom/focus.js";
import { elementAt, isHovered, isTabbable, reaches } from "../dom/hits.js";
import { elementsOf } from "../dom/locate.js";
import { describe, idOf, lineage, paintedSubtree } from "../dom/tree.js";
import { fieldText, Measurer, PROBES } from "../measure/sample.js";
import { jumpTo } from "../motion/scrolling.js";

const TAP_CLICK_MS = 500;

export const aiming = {
  /** @type {Element | null} */
  element: null,
  /** How the last press went. @type {{landed: boolean, on: string, disabled: boolean} | null} */
  press: null,
  /** @type {Event | null} */
  dragStart: null,
  /** @type {Event[]} */
  touches: [],
};

/** @param {Element} element */
function revealCentre(element) {
  const placement = new Survey().of(element);
  if (contains(placement.shown, centreOf(aimBox(placement)))) return;
  // A user can't scroll what hides its overflow, such as a section that is still opening.
  const fixed = lineage(element).slice(1).filter((above) => {
    const { overflowX, overflowY } = getComputedStyle(above);
    return above !== pageScroller() && overflowX === "hidden" && overflowY === "hidden";
  });
  const before = fixed.map(positionOf);
  element.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  fixed.forEach((above, index) => jumpTo(above, before[index]));
}

/**
 * Choose the nth rendered match and scroll it into view.
 * @param {string} targetName @param {number} nth @param {Host | null} host
 * @param {Position | null} [at] The place to aim at, from the match's top left corner, if it is not the centre.
 * @returns The point to aim at, which is null if no part of it shows, or null if there is no such match.
 */
export function aim(targetName, nth, host, at) {
  const survey = new Survey();
  const element = elementsOf(targetName).filter((one) => survey.of(one).rendered)[nth];
  Object.assign(aiming, { element: element ?? null, press: null, dragStart: null, touches: [] });
  if (!element) return null;
  if (at) return aimAtPlace(element, at, host);
  revealCentre(element);
  const measurer = new Measurer(host);
  const whole = measurer.toPage(aimBox(measurer.survey.of(element)));
  const { id, shown } = measurer.match(element);
  const part = intersect(whole, shown);
  return { id, point: part && centreOf(contains(part, centreOf(whole)) ? whole : part) };
}

/** The place may lie outside the element's box, as a native dialog's backdrop does. @param {Element} element @param {Position} at @param {Host | null} host */
function aimAtPlace(element, at, host) {
  const reachablePlace = () => {
    const { box, shown } = new Survey().of(element);
    const place = { x: box.x + at.x, y: box.y + at.y, width: 0, height: 0 };
    return contains(contains(box, place) ? shown : viewportBox(), place) ? place : null;
  };
  if (!reachablePlace()) revealCentre(element);
  const place = reachablePlace();
  return { id: idOf(element), point: place && centreOf(new Measurer(host).toPage(place)) };
}

/**
 * Whether the pointer reached the chosen element.
 * @param {string} targetName @param {Position} point In this document. @param {boolean} pressed
 */
export function landing(targetName, { x, y }, pressed) {
  if (pressed && aiming.press) return aiming.press;
  // A press that this document never heard landed on something that covers its iframe.
  if (!isTop && !isHovered(document.documentElement)) return { landed: false, on: "something over its iframe", disabled: false };
  const hit = elementAt(x, y) ?? document.documentElement;
  // The page may answer the move by replacing the element.
  const candidates = aiming.element?.isConnected ? [aiming.element] : elementsOf(targetName);
  return { landed: candidates.some((one) => isHovered(one) || reaches(one, hit)), on: describe(hit), disabled: false };
}

/** @param {PointerEvent} event */
function notePress(event) {
  const { element } = aiming;
  if (!element?.isConnected || !event.isTrusted || aiming.press) return;
  const hit = elementAt(event.clientX, event.clientY) ?? document.documentElement;
  const landed = reaches(element, hit) || (event.pointerType === "mouse" && isHovered(element));
  const disabled = lineage(hit).some((above) => above.matches(":disabled:not(fieldset), [aria-disabled=true]"));
  aiming.press = { landed, on: describe(hit), disabled };
}

/** Focus the chosen element, or the field in it. @param {boolean} toType */
export function focusAimed(toType) {
  /** @type {Loose} */
  const element = aiming.element;
  const focused = () => lineage(focusedElement()).includes(element.control ?? element);
  if (toType ? !focused() : focusedElement() !== element) {
    element.focus({ preventScroll: true });
    /** @type {Loose} */
    const inner = focused() ? null : [...paintedSubtree(element)].find((one) => (toType ? one.matches(":read-write") : isTabbable(one)));
    inner?.focus({ preventScroll: true });
    // focus() leaves the caret before the existing text, where no user would start typing.
    if (toType && focused()) getSelection()?.modify("move", "forward", "documentboundary");
  }
  return { landed: focused(), on: describe(focusedElement() ?? document.body), disabled: element.matches(":disabled") };
}

/** The text of the field that has the focus. */
export function focusedField() {
  /** @type {Loose} */
  const element = focusedElement();
  if (!element || !document.hasFocus() || !element.matches(":read-write")) return null;
  return { text: fieldText(element), secret: element.type === "password" };
}

/** The browser makes the click of a tap after it has answered the touch. */
export async function tapDone() {
  const deadline = native.now() + TAP_CLICK_MS;
  const over = () => aiming.touches.some(({ type, defaultPrevented }) => type === "click" || defaultPrevented);
  while (aiming.press && !aiming.press.disabled && !over() && native.now() < deadline) await realDelay(1);
}

/** Where a wheel scrolls the page and not something in it, if the page scrolls at all. @param {Position | null} pointer */
export function wheelPoint(pointer) {
  const points = PROBES.map(([x, y]) => ({ x: x * innerWidth, y: y * innerHeight }));
  if (pointer) points.unshift(pointer);
  /** @param {Element} element */
  const overflows = (element) => element.scrollHeight > element.clientHeight || element.scrollWidth > element.clientWidth;
  /** @param {Element} element */
  const captures = (element) =>
    element.localName === "iframe" ||
    (element !== document.body && element !== document.documentElement && overflows(element) && /auto|scroll/.test(getComputedStyle(element).overflow));
  const wanted = !overflows(pageScroller());
  return points.find(({ x, y }) => lineage(elementAt(x, y)).some(captures) === wanted) ?? points[0];
}

export function watchInput() {
  listen(window, "pointerdown", notePress);
  listen(window, "dragstart", (event) => (aiming.dragStart = event));
  listen(window, "touchstart touchend click", (event) => event.isTrusted && aiming.touches.push(event));
}
