// Where input should go, and whether it arrived.

import { isTop, listen, native, realDelay } from "../clock/natives.js";
import { aimBox, centreOf, contains, intersect, isRendered, overflowClip, pageScroller, positionOf, Survey, viewportBox } from "../dom/boxes.js";
import { focusedElement } from "../dom/focus.js";
import { elementAt, isHovered, isTabbable, reaches } from "../dom/hits.js";
import { elementsOf } from "../dom/locate.js";
import { describe, idOf, lineage, paintedSubtree } from "../dom/tree.js";
import { fieldText, Measurer, PROBES } from "../measure/sample.js";
import { jumpTo } from "../motion/scrolling.js";
import { isWary } from "./guard.js";

const TAP_CLICK_MS = 500;
const OPENERS = "[aria-haspopup], [aria-expanded], [popovertarget], [commandfor], summary";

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

/**
 * Scroll only the containers that hide the element's centre, and each no further than it takes to use the element.
 * @param {Element} element @param {boolean} opens It opens something, which needs room beside it.
 * @returns Whether anything was scrolled.
 */
function reveal(element, opens) {
  const placement = new Survey().of(element);
  if (contains(placement.shown, centreOf(aimBox(placement)))) return false;
  // A script may reach into a page that does not scroll. Generated input must go only where a user could.
  if (isWary() && !placement.inScrollReach) return false;
  const before = new Map(lineage(element).slice(1).map((above) => [above, positionOf(above)]));
  /** @param {ScrollLogicalPosition} block @param {(scroller: Element) => boolean} mayMove */
  const scroll = (block, mayMove) => {
    element.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    for (const [above, position] of before) if (!mayMove(above)) jumpTo(above, position);
    return [...before].filter(([above, { x, y }]) => above.scrollLeft !== x || above.scrollTop !== y).map(([above]) => above);
  };
  // A user can't scroll what hides its overflow, such as a section that is still opening.
  const moved = scroll("nearest", (above) => above === pageScroller() || getComputedStyle(above).overflow !== "hidden");
  const { x, y } = centreOf(aimBox(new Survey().of(element)));
  // At the very edge it may be under a sticky bar.
  if (moved.length && (opens || mayOpen(element) || !reaches(element, elementAt(x, y)))) scroll("center", (above) => moved.includes(above));
  return moved.length > 0;
}

/** It says that it opens something, or something hidden comes next to it. @param {Element} element */
function mayOpen(element) {
  const next = element.nextElementSibling;
  return element.closest(OPENERS) || (next && !next.matches("script, style, template, input") && !next.checkVisibility());
}

/** @param {Element} hit */
export const isDisabled = (hit) => lineage(hit).some((above) => above.matches(":disabled:not(fieldset), [aria-disabled=true]"));

/**
 * Choose the nth rendered match and scroll it into view.
 * @param {string} targetName @param {number} nth @param {Host | null} host
 * @param {Position | null} [at] The place to aim at, from the match's top left corner, if it is not the centre.
 * @returns The point to aim at, which is null if no part of it shows, or null if there is no such match.
 */
export function aim(targetName, nth, host, at) {
  const element = elementsOf(targetName).filter(isRendered)[nth];
  Object.assign(aiming, { element: element ?? null, press: null, dragStart: null, touches: [] });
  if (!element) return null;
  if (at) return aimAtPlace(element, at, host);
  const scrolled = reveal(element, config.targets[targetName]?.opens ?? false);
  const measurer = new Measurer(host);
  const whole = measurer.toPage(aimBox(measurer.survey.of(element)));
  const { id, shown, opacity } = measurer.match(element);
  // Nobody can point at what has only begun to fade in.
  const unseen = opacity <= 0.01 && lineage(element).some((above) => measurer.survey.of(above).style.opacity <= 0.01 && measurer.animated.finite.get(above)?.includes("opacity"));
  const seen = unseen ? null : intersect(whole, shown);
  // A press on the element's own scroll bar would scroll it, and be no click.
  const part = intersect(seen, measurer.toPage(overflowClip(element, measurer.survey.of(element).style))) ?? seen;
  return { id, scrolled, point: part && centreOf(contains(part, centreOf(whole)) ? whole : part) };
}

/** The place may lie outside the element's box, as a native dialog's backdrop does. @param {Element} element @param {Position} at @param {Host | null} host */
function aimAtPlace(element, at, host) {
  const reachablePlace = () => {
    const { box, shown } = new Survey().of(element);
    const place = { x: box.x + at.x, y: box.y + at.y, width: 0, height: 0 };
    return contains(contains(box, place) ? shown : viewportBox(), place) ? place : null;
  };
  const scrolled = !reachablePlace() && reveal(element, false);
  const place = reachablePlace();
  return { id: idOf(element), scrolled, point: place && centreOf(new Measurer(host).toPage(place)) };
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
  return { landed: candidates.some((one) => isHovered(one) || reaches(one, hit)), on: describe(hit), disabled: pressed && isDisabled(hit) };
}

/** @param {PointerEvent} event */
function notePress(event) {
  const { element } = aiming;
  if (!element?.isConnected || !event.isTrusted || aiming.press) return;
  const hit = elementAt(event.clientX, event.clientY) ?? document.documentElement;
  const landed = reaches(element, hit) || (event.pointerType === "mouse" && isHovered(element));
  aiming.press = { landed, on: describe(hit), disabled: isDisabled(hit) };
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
    if (toType && focused()) putCaretAtEnd(focusedElement());
  }
  const disabled = (element.control ?? element).matches(":disabled") || (toType && isDisabled(element));
  return { landed: disabled || focused(), on: describe(focusedElement() ?? document.body), disabled };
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

/** @param {Loose} field */
function putCaretAtEnd(field) {
  getSelection()?.modify("move", "forward", "documentboundary");
  // Firefox keeps the caret of a field apart from the document's.
  if (field.selectionEnd != null) {
    if (field.selectionStart < field.value.length) field.setSelectionRange(field.value.length, field.value.length);
  } else if (field.matches("input:is([type=email], [type=number])") && field.value) {
    // These take no selection, but a new value leaves the caret at its end.
    for (const value of ["", field.value]) Reflect.set(HTMLInputElement.prototype, "value", value, field);
  }
}
