// Navigation, which the browser process carries out.

import { beginWork, clock } from "./clock.js";
import { emit, listen, native, wrapAfter } from "./natives.js";

// How long a step through the history may take before Trace takes it that there was nowhere to go.
const HISTORY_STEP_MS = 300;

/** Going back or forward is done by the browser process, some real time later. */
export function controlHistory() {
  for (const key of ["back", "forward", "go"]) {
    wrapAfter(History.prototype, key, () => {
      const done = beginWork("a step through the history");
      listen(window, "popstate", done);
      native.setTimeout(done, HISTORY_STEP_MS);
    });
  }
  if (native.navigation) {
    listen(native.navigation, "navigate", (event) => {
      if (event.destination.sameDocument) return;
      clock.interrupted = true;
      emit({ now: clock.now });
      if (event.downloadRequest === null) return;
      emit({ downloads: 1 });
      native.setTimeout(() => event.defaultPrevented && emit({ downloads: -1 }), 0);
    });
  }
}
