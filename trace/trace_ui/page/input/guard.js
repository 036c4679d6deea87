// Keeps generated input, by pointer or by key, from the controls that it must leave alone.

import { emit, isTop, native, scope, wrap } from "../clock/natives.js";
import { isHarmful, pressedWith, sendsHarm } from "../discover/harm.js";
import { leadsAway, PRESSABLE } from "../discover/pressable.js";
import { focusedElement } from "../dom/focus.js";
import { elementAt } from "../dom/hits.js";
import { elementsOf } from "../dom/locate.js";
import { accessibleName } from "../dom/roles.js";
import { lineage, paintedSubtree, squeeze, watchRoots } from "../dom/tree.js";

const PRESSES = "pointerdown pointerup mousedown mouseup click dblclick auxclick contextmenu touchstart touchend drop";
const GUARDED_EVENTS = `${PRESSES} keydown keyup beforeinput submit`;

/** @typedef {"excluded" | "harmful" | "leaves" | null} Reason */

/**
 * scenario/fuzzing.py explains the fields. Until the set-up is over, it stops nothing.
 * @type {{exclude: string[], allow: string[], openers: string[], wary: boolean}}
 */
let guard = { exclude: [], allow: [], openers: [], wary: false };
/** The last press was on a harmful control that the scenario allows, so what follows from it is allowed too. */
let vouchedFor = false;

/** @param {Element[]} line @returns {boolean} */
export function isExcluded(line) {
  if (guard.exclude.some((targetName) => elementsOf(targetName).some((element) => line.includes(element)))) return true;
  return !isTop && Boolean(window.frameElement && scope.parent.__trace.handle("isExcluded", [lineage(window.frameElement)]));
}

/** @param {Element} control */
function isAllowed(control) {
  const [text, called] = [squeeze(control.textContent), accessibleName(control).toLowerCase()];
  // A target may be the control's label or its wrapper, but what holds more than the control does not stand for it.
  /** @param {Element} one */
  const standsFor = (one) => lineage(one).includes(control) || (lineage(control).includes(one) && squeeze(one.textContent) === text && one.querySelectorAll(PRESSABLE).length < 2);
  /** @param {Element[]} found */
  const allAlike = (found) => new Set(found.map(accessibleName)).size === 1;
  return (
    guard.allow.some((entry) => squeeze(entry).toLowerCase() === called || elementsOf(entry).some(standsFor)) ||
    guard.openers.map(elementsOf).some((found) => found.some(standsFor) && allAlike(found))
  );
}

/** @param {Element[]} controls */
function anyForbidden(controls) {
  return guard.wary && controls.some((control) => isHarmful(control) && !isAllowed(control));
}

/** Why a press that lands on this element is stopped. @param {Element | null} hit @returns {Reason} */
export function pressRefusal(hit) {
  if (isExcluded(lineage(hit))) return "excluded";
  if (anyForbidden(pressedWith(hit))) return "harmful";
  return guard.wary && lineage(hit).some(leadsAway) ? "leaves" : null;
}

/** What Enter or Space may press, besides the element that has the focus. @param {Loose} focused @returns {Element[]} */
function pressedFrom(focused) {
  if (focused.ariaActiveDescendantElement) return [focused.ariaActiveDescendantElement];
  // A menu or dialog that has the focus itself may keep its own note of the current item.
  if (!focused.matches(PRESSABLE)) return [...paintedSubtree(focused)].filter((one) => one.matches(PRESSABLE) && one.checkVisibility());
  if (!focused.matches("input:not([type=button], [type=submit]), :read-write")) return [];
  if (focused.form) return [...focused.form.elements].filter(({ type }) => type === "submit").slice(0, 1);
  // A field without a form, such as that of a chat, does on Enter what the button after it does.
  const next = focused.nextElementSibling ?? focused.parentElement?.nextElementSibling;
  return next?.matches("button, [role=button], input[type=button]") ? [next] : [];
}

/** Whether this key is stopped where the focus is now. @param {string} key As a KeyboardEvent has it. */
export function refusesKey(key) {
  /** @type {Loose} */
  const focused = focusedElement();
  // These keys only take the user away.
  if (!focused || focused === document.body || ["Tab", "Shift", "Escape"].includes(key)) return false;
  if (isExcluded(lineage(focused))) return true;
  // Any key changes a select. In a field, only Enter does more than edit.
  if (!(focused.matches("select") || key === "Enter" || (key === " " && !focused.matches(":read-write")))) return false;
  if (key === "Enter" && focused.matches("input") && focused.form && refusesForm(focused.form)) return true;
  return [focused, ...pressedFrom(focused)].some((one) => pressRefusal(one));
}

/** A form with a button is judged by that. @param {HTMLFormElement} form */
function refusesForm(form) {
  return guard.wary && !form.querySelector("button:not([type=button], [type=reset]), [type=submit]") && sendsHarm(form);
}

/** @param {Loose} event */
function isStopped(event) {
  // The release of a key that moved the focus there does nothing, unless it is Space.
  if (event.type.startsWith("key")) return (event.type === "keydown" || event.key === " ") && refusesKey(event.key);
  const target = event.composedPath().find((/** @type {unknown} */ one) => one instanceof Element) ?? null;
  if (event.type === "submit") return !vouchedFor && refusesForm(target);
  if (event.type === "beforeinput") return isExcluded(lineage(target));
  // From the window, the path of an event ends at a closed shadow root.
  const point = event.changedTouches?.[0] ?? event;
  const under = event.isTrusted && (point.clientX || point.clientY) ? elementAt(point.clientX, point.clientY) : null;
  const hit = lineage(under).includes(target) ? under : target;
  const reason = pressRefusal(hit);
  if (event.isTrusted && !reason) vouchedFor = pressedWith(hit).some(isHarmful);
  // A page starts a download by clicking a link of its own making.
  return event.isTrusted ? reason !== null : reason === "excluded" || (reason === "harmful" && !vouchedFor);
}

/** @param {Event} event */
function stopIfRefused(event) {
  if (!isStopped(event)) return;
  event.preventDefault();
  event.stopImmediatePropagation();
  emit({ guarded: true });
}

/** For a value that is set without a key: whether a key that changed it would be stopped. */
export function stopsChange() {
  const refused = refusesKey("ArrowDown");
  if (refused) emit({ guarded: true });
  return refused;
}

export const isWary = () => guard.wary;

/** @param {typeof guard} settings */
export function raiseGuard(settings) {
  guard = settings;
}

export function guardInput() {
  if (!config.guarded) return;
  // Before any listener of the page's.
  watchRoots((root) => {
    for (const type of GUARDED_EVENTS.split(" ")) native.addListener.call(root, type, stopIfRefused, { capture: true, passive: false });
  });
  // A page that asks whether the user is sure takes the step for harmful, in whatever language.
  wrap(window, "confirm", (original, self, args) => {
    if (!guard.wary || vouchedFor) return original.apply(self, args);
    emit({ guarded: true });
    return false;
  });
}
