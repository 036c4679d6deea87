// For `trace record`: tells what is done with the browser's own controls, and what the page does to the same effect.

import { emit, listen, native, scope, wrapAfter } from "../clock/natives.js";

const now = () => performance.timeOrigin + native.now();

/** @param {Loose} event */
function noteDeparture({ navigationType, destination, userInitiated, sourceElement }) {
  const byControls = userInitiated && !sourceElement;
  if (!destination.sameDocument) {
    // Of the browser's controls, only a step through the history is announced.
    if (!(byControls && navigationType === "traverse")) emit({ kind: "led", ms: now() });
  } else if (byControls && navigationType === "traverse") {
    emit({ kind: "traverse", ms: now(), dy: destination.index - scope.navigation.currentEntry.index, inPlace: true });
  } else if (byControls) emit({ kind: "address", ms: now(), text: destination.url, inPlace: true });
}

function noteArrival() {
  const { navigationType, from, entry } = scope.navigation.activation ?? {};
  const ms = performance.timeOrigin;
  if (navigationType === "reload") emit({ kind: "reload", ms });
  else if (navigationType === "traverse") emit({ kind: "traverse", ms, dy: from?.index >= 0 ? entry.index - from.index : 0 });
  else if (navigationType && !document.referrer && history.length > 1) emit({ kind: "address", ms, text: entry.url });
}

export function watchHistory() {
  listen(scope.navigation, "navigate", noteDeparture);
  wrapAfter(window, "close", () => void emit({ kind: "led", ms: now() }));
  native.setTimeout(noteArrival);
}
