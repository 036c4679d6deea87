// Images. The compositor plays animated ones on real time, so the driver sends their frames and these show the right one.

import { clock, schedule } from "../clock/clock.js";
import { listen, native, wrap } from "../clock/natives.js";
import { inAllRoots, treeVersion } from "../dom/tree.js";
import { ownAnimations, realAnimations } from "./animations.js";

/** @typedef {{frames: string[], endsMs: number[], loops: number, start: number}} Reel */
/** @typedef {{element: Element, pseudo: string | null, property: string, value: string, url: string}} ReelUse */

/** By URL. @type {Map<string, Reel>} */
const reels = new Map();
/** Each use of a reel, with the paused animation that overrides its picture.
 * @type {{use: ReelUse, override: Animation, shown: number}[]} */
export let reelUses = [];
let reelsVersion = -1;

/** @param {string} url @param {Omit<Reel, "start">} reel */
export function addReel(url, reel) {
  reels.set(url, { ...reel, start: clock.now });
  reelsVersion = -1;
}

/** @returns {Generator<ReelUse>} */
function* findReelUses() {
  for (const element of inAllRoots("*")) {
    if (element instanceof HTMLImageElement && reels.has(element.currentSrc)) {
      const url = element.currentSrc;
      yield { element, pseudo: null, property: "content", value: `url("${url}")`, url };
    }
    for (const pseudo of [null, "::before", "::after"]) {
      const style = getComputedStyle(element, pseudo);
      for (const property of /** @type {const} */ (["backgroundImage", "content", "maskImage", "listStyleImage"])) {
        const value = style[property];
        const url = value.includes("url(") && [...reels.keys()].find((known) => value.includes(`"${known}"`));
        if (url) yield { element, pseudo, property, value, url };
      }
    }
  }
}

/** @param {number} now */
export function stepReels(now) {
  if (!reels.size) return;
  if (reelsVersion !== treeVersion) {
    reelsVersion = treeVersion;
    for (const { override } of reelUses) override.cancel();
    reelUses = [...findReelUses()].map((use) => {
      const override = realAnimations.animate.call(use.element, [], { duration: 1, fill: "both", pseudoElement: use.pseudo });
      override.pause();
      ownAnimations.add(override);
      return { use, override, shown: -1 };
    });
  }
  for (const entry of reelUses) {
    const { property, value, url } = entry.use;
    const { frames, endsMs, loops, start } = /** @type {Reel} */ (reels.get(url));
    const lengthMs = endsMs[endsMs.length - 1];
    const over = loops > 0 && now - start >= loops * lengthMs;
    const index = over ? frames.length - 1 : endsMs.findIndex((endMs) => (now - start) % lengthMs < endMs);
    if (index === entry.shown) continue;
    entry.shown = index;
    const keyframe = { [property]: value.replace(url, frames[index]) };
    /** @type {KeyframeEffect} */ (entry.override.effect).setKeyframes([keyframe, keyframe]);
    clock.stirred = true;
  }
}

export function holdImages() {
  // The browser's own decode() waits on the compositor. Painting decodes anyway, so a loaded image is a decoded one.
  wrap(HTMLImageElement.prototype, "decode", async (_, image) => {
    if (!image.complete) await new native.Promise((resolve) => listen(image, "load error", resolve));
    if (!image.naturalWidth && !/\.svg|image\/svg/.test(image.currentSrc)) {
      throw new DOMException("The source image cannot be decoded.", "EncodingError");
    }
  });
  // The browser's own toBlob() encodes in idle time, which comes only with real frames.
  wrap(HTMLCanvasElement.prototype, "toBlob", (_, canvas, [callback, type, quality]) => {
    const [, mime, encoded] = /^data:([^;]+);base64,(.*)/.exec(canvas.toDataURL(type, quality)) ?? [];
    const bytes = Uint8Array.from(atob(encoded ?? ""), (character) => character.charCodeAt(0));
    schedule(() => callback(mime ? new Blob([bytes], { type: mime }) : null));
  });
}
