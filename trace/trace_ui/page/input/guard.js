// Keeps generated input from the controls that it must leave alone.

import { emit, native } from "../clock/natives.js";
import { elementsOf } from "../dom/locate.js";

const SHIELDED_EVENTS = "pointerdown pointerup mousedown mouseup click dblclick touchstart touchend keydown keyup beforeinput";

/** The targets that no input may reach. @type {string[]} */
let shieldedNames = [];

/** @param {unknown[]} path */
export function isShielded(path) {
  return shieldedNames.some((targetName) => elementsOf(targetName).some((element) => path.includes(element)));
}

/** @param {Loose} event */
function stopIfShielded(event) {
  // These keys only take the user away from it.
  if (["Tab", "Shift", "Escape"].includes(event.key) || !isShielded(event.composedPath())) return;
  // The release of a key that moved the focus there.
  if (event.type === "keyup" && event.key !== " ") return;
  event.preventDefault();
  event.stopImmediatePropagation();
  emit({ shielded: true });
}

/** @param {string[]} targetNames */
export function shield(targetNames) {
  shieldedNames = targetNames;
}

export function guardInput() {
  // Before any listener of the page's.
  for (const type of config.shields ? SHIELDED_EVENTS.split(" ") : []) {
    native.addListener.call(window, type, stopIfShielded, { capture: true, passive: false });
  }
}
