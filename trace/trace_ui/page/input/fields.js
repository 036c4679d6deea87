// Gets the chosen field ready for the input that fills it, pastes into it or chooses in it.

import { listen, native } from "../clock/natives.js";
import { focusedElement } from "../dom/focus.js";
import { elementsOf } from "../dom/locate.js";
import { describe, idOf, paintedSubtree, squeeze } from "../dom/tree.js";
import { aiming, isDisabled } from "./aim.js";
import { stopsChange } from "./guard.js";

/** No text can be inserted into these. Their pickers set the value. */
const SET_AT_ONCE = "input:is([type=color], [type^=date], [type=month], [type=week], [type=time], [type=range])";
const NO_TEXT = "input:is([type=button], [type=checkbox], [type=file], [type=image], [type=radio], [type=reset], [type=submit])";
const MAX_OPTIONS_NAMED = 20;
const onMac = /Mac/.test(navigator.platform);
// Frameworks watch `value` on the element itself, and drop an event for a value that they saw being set.
const setValue = /** @type {Loose} */ (Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value")).set;
const { execCommand } = Document.prototype;

const next = {
  /** What the paste shortcut is to find on the clipboard. @type {string | null} */
  pasted: null,
  /** The next key only stands for a choice in the browser's own list. */
  keyUnheard: false,
};

/** The chosen element, the control that it labels, or one in it. @param {string} selector @returns {Loose} */
function aimedAt(selector) {
  /** @type {Loose} */
  const element = aiming.element;
  return [element.closest("label")?.control, ...paintedSubtree(element)].find((one) => one?.matches(selector) && (one === element || !element.matches(selector)) && one.checkVisibility());
}

const aimedField = () => aimedAt(`input:not(${NO_TEXT}), textarea, :read-write`);

/** @param {string} reason @param {string} outcome @param {boolean} mayPass It is worth waiting. */
const refusal = (reason, outcome = "missing", mayPass = true) => ({ reason, outcome, mayPass });

/** @param {Element} field */
function announceChange(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/** @param {HTMLInputElement} field @param {string} text */
function isWellFormed(field, text) {
  if (!field.matches(`${SET_AT_ONCE}, input[type=number]`)) return true;
  const trial = document.createElement("input");
  for (const key of ["type", "min", "max", "step"]) if (field.hasAttribute(key)) trial.setAttribute(key, field.getAttribute(key) ?? "");
  trial.value = text.trim();
  if (field.type === "range") return text.trim() !== "" && trial.valueAsNumber === Number(text);
  // The browser empties what it can't read, but for a colour, which turns black.
  return field.type === "color" ? trial.value === text.trim().toLowerCase() : trial.value !== "" || text.trim() === "";
}

/** @param {string} text */
function whyNoFill(text) {
  const field = aimedField();
  if (!field) return refusal(`is ${describe(/** @type {Element} */ (aiming.element))}, which takes no text`);
  if (isDisabled(field)) return refusal("was disabled", "disabled");
  if (field.readOnly || field.ariaReadOnly === "true") return refusal("was read-only", "disabled");
  if (!isWellFormed(field, text)) return refusal(`is a ${field.type} field, and does not take that value`, "missing", false);
  aiming.element = field;
  return null;
}

/**
 * Select all that the focused field holds, or else give it its value.
 * @param {string} text
 * @returns {{value: string} | {chord: string | null}} The chord is for an editor that keeps a selection of its own.
 */
function beginFill(text) {
  /** @type {Loose} */
  const field = aiming.element;
  if (field.matches(SET_AT_ONCE)) {
    if (!stopsChange()) {
      setValue.call(field, text.trim());
      announceChange(field);
    }
    return { value: field.value };
  }
  if (field.matches("input, textarea")) field.select();
  else if (field.parentElement?.isContentEditable) getSelection()?.selectAllChildren(field);
  else return { chord: onMac ? "Meta+a" : "Control+a" };
  return { chord: null };
}

/** @param {HTMLSelectElement} select @param {string} wanted */
function optionFor(select, wanted) {
  return [...select.options].find(({ value, label }) => value === wanted || squeeze(label) === squeeze(wanted));
}

/** @param {string[]} wanted */
function whyNoSelect(wanted) {
  const select = aimedAt("select");
  if (!select) return refusal(`is ${describe(/** @type {Element} */ (aiming.element))}, not a <select>. Click it, and then its option`, "missing", false);
  if (isDisabled(select)) return refusal("was disabled", "disabled");
  if (wanted.length > 1 && !select.multiple) return refusal("takes only one option", "missing", false);
  for (const one of wanted) {
    const option = optionFor(select, one);
    if (option?.matches(":disabled")) return refusal(`has the option "${one}" disabled`, "disabled");
    if (option) continue;
    const labels = [...select.options].map(({ label }) => `"${squeeze(label)}"`);
    const more = labels.length > MAX_OPTIONS_NAMED ? ` and ${labels.length - MAX_OPTIONS_NAMED} more` : "";
    return refusal(`has no option "${one}". It has ${labels.slice(0, MAX_OPTIONS_NAMED).join(", ") || "none"}${more}`);
  }
  aiming.element = select;
  return null;
}

/**
 * Where the down arrow can make the choice, so that its events are trusted, put the selection just above it.
 * @param {string[]} wanted
 * @returns {{value: string, byKey: boolean}}
 */
function beginSelect(wanted) {
  const select = /** @type {HTMLSelectElement} */ (aiming.element);
  const options = wanted.flatMap((one) => optionFor(select, one) ?? []);
  const [first] = options;
  const arrowsChoose = !onMac && !select.multiple && select.size < 2 && getComputedStyle(select).appearance !== "base-select";
  const listed = first && [first, first.parentElement ?? first].every((one) => getComputedStyle(one).display !== "none");
  if (stopsChange()) return { value: select.value, byKey: false };
  next.keyUnheard = arrowsChoose && Boolean(listed);
  if (next.keyUnheard) select.selectedIndex = first.index - 1;
  else {
    select.selectedIndex = -1;
    for (const option of options) option.selected = true;
    announceChange(select);
  }
  return { value: first?.value ?? "", byKey: next.keyUnheard };
}

/** A page may copy only while it handles a key or a click, and not from a password field. @param {string} text */
function copy(text) {
  /** @type {Loose} */
  const field = focusedElement();
  const caret = field?.type === "password" && [field.selectionStart, field.selectionEnd, field.selectionDirection];
  if (caret) getSelection()?.removeAllRanges();
  copying = text;
  execCommand.call(document, "copy");
  copying = null;
  if (caret) field.setSelectionRange(...caret);
}

/** @type {string | null} */
let copying = null;

/** The file input that a target is or labels. It is often hidden. @param {string} targetName @param {number} nth */
function aimAtFileInput(targetName, nth) {
  const found = elementsOf(targetName).map((/** @type {Loose} */ one) => (one.localName === "label" ? one.control : one));
  const input = found.filter((one) => one?.matches("input[type=file]"))[nth];
  aiming.element = input ?? null;
  return input ? { id: idOf(input), disabled: input.matches(":disabled") } : null;
}

export const fieldCommands = {
  aimAtFileInput,
  aimed: () => aiming.element,
  beginFill,
  beginPaste: (/** @type {string} */ text) => void (next.pasted = text),
  beginSelect,
  whyNoFill,
  whyNoSelect,
};

export function assistFields() {
  listen(window, "keydown", (event) => {
    if (!event.isTrusted) return;
    if (next.keyUnheard) event.stopImmediatePropagation();
    next.keyUnheard = false;
    if (next.pasted === null || event.key !== "v") return;
    copy(next.pasted);
    next.pasted = null;
  });
  /** @param {Loose} event */
  const supply = (event) => {
    if (copying === null) return;
    event.stopImmediatePropagation();
    event.preventDefault();
    if (event.type === "copy") event.clipboardData.setData("text/plain", copying);
  };
  for (const type of ["beforecopy", "copy"]) native.addListener.call(window, type, supply, true);
}
