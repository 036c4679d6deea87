// Sources of time and randomness that the clock cannot control. Using one names it in the recording.

import { inWindow, listen, reportEscape, scope, wrap, wrapAfter, wrapClass, wrapProperty } from "./natives.js";

/** By class or namespace and method. */
const ESCAPING_CALLS = {
  "AudioScheduledSourceNode.start": "Web Audio playback",
  "Atomics.wait": "Atomics.wait",
  "Atomics.waitAsync": "Atomics.waitAsync",
  "Geolocation.getCurrentPosition": "geolocation",
  "Geolocation.watchPosition": "geolocation",
  "HTMLCanvasElement.captureStream": "media streams",
  "HTMLCanvasElement.transferControlToOffscreen": "the pixels of a transferred OffscreenCanvas",
  "MediaDevices.getUserMedia": "media streams",
  "SpeechSynthesis.speak": "speech synthesis",
  "SubtleCrypto.generateKey": "crypto.subtle.generateKey",
  "Worklet.addModule": "worklets",
};
const ESCAPING_CLASSES = ["RTCPeerConnection", "WebTransport", "WebSocketStream", "MediaSource"];
// Painted by the browser itself, on real time.
export const ESCAPING_ELEMENTS = { marquee: "<marquee>", "progress:not([value])": "an indeterminate <progress>" };

/** The browser's own measurements of loading and painting are in real time. */
function watchTimings() {
  for (const { prototype } of [PerformanceEntry, PerformanceResourceTiming, scope.PerformanceNavigationTiming].filter(Boolean)) {
    for (const key of Object.keys(prototype).filter((name) => /^(startTime|duration)$|(Start|End|Complete|Interactive)$/.test(name))) {
      wrapProperty(prototype, key, {
        get: (entry, read) => {
          if (entry.entryType !== "mark" && entry.entryType !== "measure") reportEscape("the browser's performance entries");
          return read();
        },
      });
    }
  }
}

export function watchEscapes() {
  for (const [path, source] of Object.entries(ESCAPING_CALLS)) {
    const [owner, key] = path.split(".");
    wrap(scope[owner]?.prototype ?? scope[owner], key, (original, self, args) => (reportEscape(source), original.apply(self, args)));
  }
  for (const key of ESCAPING_CLASSES) wrapClass(key, (make, args) => (reportEscape(key), make(...args)));
  if (scope.BaseAudioContext) {
    wrapProperty(BaseAudioContext.prototype, "currentTime", { get: (_, read) => (reportEscape("Web Audio's clock"), read()) });
  }
  wrapAfter(PerformanceObserver.prototype, "observe", (_, _self, [{ type, entryTypes = [type] }]) => {
    if ([...entryTypes].some((one) => one !== "mark" && one !== "measure")) reportEscape("PerformanceObserver");
  });
  watchTimings();
  if (inWindow) {
    listen(document.fonts, "loading", () => {
      const timed = [...document.fonts].find(({ status, display }) => status === "loading" && /optional|fallback/.test(display));
      if (timed) reportEscape(`the deadline of font-display: ${timed.display}`);
    });
    listen(document, "DOMContentLoaded", () => document.querySelector('meta[http-equiv="refresh" i]') && reportEscape("<meta> refresh"));
    // Only the document's own timeline is frozen.
    wrapClass("DocumentTimeline", (make, args) => {
      const made = make(...args);
      if (Object.getPrototypeOf(made) !== DocumentTimeline.prototype) return reportEscape("a subclass of DocumentTimeline"), made;
      if (args[0]?.originTime) reportEscape("a timeline's originTime");
      return document.timeline;
    });
  }
}
