// Entering and leaving full screen resizes the browser's window, which takes real frames that are drawn.

import { clock } from "../clock/clock.js";
import { listen, wrapAfter } from "../clock/natives.js";

export const fullScreen = {
  /** How many requests the browser has yet to answer. */
  changing: 0,
  /** From then on every frame is drawn, since a page can also leave full screen by removing the element. */
  used: false,
};

/** @param {Promise<unknown>} answer */
async function awaitChange(answer) {
  fullScreen.changing++;
  fullScreen.used = clock.interrupted = true;
  try {
    await answer;
  } finally {
    fullScreen.changing--;
  }
}

/** The prefixed methods answer with an event instead of a promise. */
function awaitPrefixedChange() {
  awaitChange(new Promise((resolve) => listen(window, "webkitfullscreenchange webkitfullscreenerror fullscreenchange", resolve)));
}

export function watchFullScreen() {
  wrapAfter(Element.prototype, "requestFullscreen", awaitChange);
  wrapAfter(Document.prototype, "exitFullscreen", awaitChange);
  for (const key of ["webkitRequestFullscreen", "webkitRequestFullScreen"]) {
    wrapAfter(Element.prototype, key, (_, element) => void (element.matches(":fullscreen") || awaitPrefixedChange()));
  }
  for (const key of ["webkitExitFullscreen", "webkitCancelFullScreen"]) {
    wrapAfter(Document.prototype, key, (_, owner) => void (owner.fullscreenElement && awaitPrefixedChange()));
  }
}
