// The list of a <select> and the pickers of date and colour fields are windows of their own. They are in no frame,
// and a capture would wait for them for ever, so they stay shut. The arrow keys and typing still change the value.

import { listen, native, wrap } from "../clock/natives.js";
import { watchRoots } from "../dom/tree.js";

const PICKER_FIELDS = "input:is([type=color], [type^=date], [type=month], [type=week], [type=time])";
const UNCHANGEABLE = ":disabled, input[readonly]:not([type=color])";

/** @param {Loose} event @param {Loose} control */
function opensPicker(event, control) {
  const byKey = event.key === " " || event.key === "F4" || (event.altKey && /^Arrow(Up|Down)$/.test(event.key));
  if (!(control instanceof HTMLSelectElement)) return control.matches?.(PICKER_FIELDS) && (event.type === "click" || byKey);
  if (control.multiple || control.size > 1 || getComputedStyle(control).appearance === "base-select") return false;
  return event.type === "mousedown" || byKey || event.key === "Enter";
}

export function keepPickersShut() {
  watchRoots((root) =>
    listen(root, "mousedown click keydown", (event) => {
      const [control] = event.composedPath();
      if (!opensPicker(event, control)) return;
      const keepShut = () => {
        if (event.type === "mousedown" && !event.defaultPrevented) control.focus();
        event.preventDefault();
      };
      // Added now, it runs after the page's own listeners on the control.
      native.addListener.call(control, event.type, keepShut, { once: true });
    }),
  );
  for (const owner of [HTMLSelectElement, HTMLInputElement]) {
    wrap(owner.prototype, "showPicker", (original, control) => {
      // Only for a file, or where the browser will refuse. An activation runs out in real time, so any earlier one counts.
      if (control.type === "file" || control.matches(UNCHANGEABLE) || !navigator.userActivation.hasBeenActive) original.call(control);
    });
  }
}
