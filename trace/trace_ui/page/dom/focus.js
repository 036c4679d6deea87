// Where the keyboard focus is, and why it was lost.

import { listen, wrap } from "../clock/natives.js";
import { rounded, Survey } from "./boxes.js";
import { popupsAround } from "./popups.js";
import { describe, idOf, inAllRoots, innermost, lineage, watchRoots } from "./tree.js";

const END_MARKERS = ':is(span, div)[tabindex="0"][aria-hidden=true]:empty';

/** The element that last had the focus, until the page or the user lets go of it. @type {Element | null} */
let lastFocused = null;
/** @type {{element: string, problem: string, dropped: true} | null} */
let droppedFocus = null;
/** Libraries call blur() on what they are about to remove, so the frame's sample decides whether that was a drop. */
let blurring = false;
/** In the order in which they were opened. @type {Set<Element>} */
const modalDialogs = new Set();

/** @returns {Element | null} */
export function focusedElement() {
  const element = innermost((root) => root.activeElement);
  return element === document.body && !document.body?.isContentEditable ? null : element;
}

export function isAboutToLoseFocus() {
  const element = focusedElement();
  return element !== null && (element.matches(":disabled, [inert], [inert] *") || !element.checkVisibility({ visibilityProperty: true }));
}

export function topModal() {
  const open = inAllRoots("dialog").filter((dialog) => dialog.matches(":modal"));
  return [...modalDialogs].findLast((dialog) => open.includes(dialog)) ?? open.at(-1) ?? null;
}

/** @param {Element} element @param {Element | null} modal */
export function isInert(element, modal) {
  for (const above of lineage(element)) {
    if (above.hasAttribute("inert")) return true;
    // A modal dialog escapes the inertness of its ancestors.
    if (above === modal) return false;
  }
  return modal !== null || /** @type {Loose} */ (getComputedStyle(element)).interactivity === "inert";
}

/** @param {Element} element */
function focusProblem(element, survey = new Survey()) {
  if (!element.isConnected) return "detached";
  if (!survey.of(element).rendered) return "hidden";
  if (isInert(element, topModal())) return "inert";
  if (element.matches(":disabled")) return "disabled";
  return lineage(element).some((above) => above.getAttribute("aria-hidden") === "true") ? "aria-hidden" : null;
}

/** A known failure names it, and a bare "a" would stand for every link. @param {Element} element */
function describeFaulty(element) {
  const named = lineage(element).find((above) => describe(above) !== above.localName);
  return named && named !== element ? `${describe(named)} ${element.localName}` : describe(element);
}

/** The browser moves the focus to the body when its element can no longer have it. Tell that from a plain blur. */
function explainBlur() {
  if (!lastFocused || focusedElement()) return;
  // Tab onto a popup's empty end marker is Tab past the popup. When that goes, the user has lost no place.
  const problem = lastFocused.matches(END_MARKERS) ? null : focusProblem(lastFocused);
  // aria-hidden never takes the focus away.
  if (problem && problem !== "aria-hidden") droppedFocus = { element: describeFaulty(lastFocused), problem, dropped: true };
  lastFocused = null;
}

export function focusState(survey = new Survey()) {
  explainBlur();
  const element = focusedElement();
  if (!element) return droppedFocus ?? {};
  [lastFocused, droppedFocus] = [element, null];
  steadyCaret(element);
  const problem = focusProblem(element, survey);
  return {
    element: problem ? describeFaulty(element) : describe(element),
    id: idOf(element),
    rect: rounded(element.getBoundingClientRect()),
    problem,
    popups: popupsAround(element, survey).map(idOf),
    takesText: element.matches(":read-write"),
  };
}

/** A sheet belongs to one document, and a new window's first page takes over its realm. @type {WeakMap<Document, CSSStyleSheet>} */
const steadySheets = new WeakMap();

/** The caret blinks and a tap's highlight fades on real time. @param {Node} node Anything in the root to be styled. */
export function steadyCaret(node) {
  if (!config.virtualTime) return;
  let steadySheet = steadySheets.get(document);
  if (!steadySheet) {
    const caret = CSS.supports("caret-animation", "manual") ? "caret-animation: manual" : "caret-color: transparent";
    steadySheet = new CSSStyleSheet();
    steadySheets.set(document, steadySheet);
    steadySheet.replaceSync(`:focus { ${caret} !important } :root { -webkit-tap-highlight-color: transparent }`);
  }
  const root = /** @type {Document | ShadowRoot} */ (node.getRootNode());
  if (root.adoptedStyleSheets?.includes(steadySheet) === false) root.adoptedStyleSheets.push(steadySheet);
}

export function watchFocus() {
  watchRoots((root) => {
    listen(root, "focusin", () => {
      [lastFocused, droppedFocus] = [focusedElement(), null];
      if (lastFocused) steadyCaret(lastFocused);
    });
    // A microtask later, an element that is being removed is gone, while one that the user clicked away from is intact.
    listen(root, "focusout", (event) => event.relatedTarget || blurring || queueMicrotask(explainBlur));
  });
  // A press puts the focus where the user wants it, if only on the body.
  listen(window, "mousedown", (event) => event.isTrusted && (droppedFocus = null));
  for (const owner of [HTMLElement, SVGElement]) {
    wrap(owner.prototype, "blur", (original, element) => {
      blurring = true;
      original.call(element);
      blurring = false;
    });
  }
  wrap(HTMLDialogElement.prototype, "showModal", (original, dialog) => {
    modalDialogs.delete(dialog);
    modalDialogs.add(dialog);
    original.call(dialog);
  });
}
