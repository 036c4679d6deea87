// Images. The compositor plays animated ones on real time, so the driver sends their frames and these show the right one.

import { clock, schedule } from "../clock/clock.js";
import { listen, wrap, wrapWithCallback } from "../clock/natives.js";
import { inAllRoots, treeVersion } from "../dom/tree.js";
import { ownAnimations, realAnimations } from "./animations.js";

/** @typedef {{frames: string[], endsMs: number[], loops: number, start: number}} AnimatedImage */
/** @typedef {{element: Element, pseudo: string | null, property: string, value: string, url: string}} ImageUse */

/** By URL. @type {Map<string, AnimatedImage>} */
const animatedImages = new Map();
/** Each use of an animated image, with the paused animation that overrides its picture.
 * @type {{use: ImageUse, override: Animation, shown: number}[]} */
export let animatedImageUses = [];
let usesVersion = -1;

/** @param {string} url @param {Omit<AnimatedImage, "start">} image */
export function addAnimatedImage(url, image) {
  animatedImages.set(url, { ...image, start: clock.now });
  usesVersion = -1;
}

/** @returns {Generator<ImageUse>} */
function* findImageUses() {
  for (const element of inAllRoots("*")) {
    if (element instanceof HTMLImageElement && animatedImages.has(element.currentSrc)) {
      const url = element.currentSrc;
      yield { element, pseudo: null, property: "content", value: `url("${url}")`, url };
    }
    for (const pseudo of [null, "::before", "::after"]) {
      const style = getComputedStyle(element, pseudo);
      for (const property of /** @type {const} */ (["backgroundImage", "content", "maskImage", "listStyleImage"])) {
        const value = style[property];
        const url = value.includes("url(") && [...animatedImages.keys()].find((known) => value.includes(`"${known}"`));
        if (url) yield { element, pseudo, property, value, url };
      }
    }
  }
}

/** @param {number} now */
export function stepAnimatedImages(now) {
  if (!animatedImages.size) return;
  if (usesVersion !== treeVersion) {
    usesVersion = treeVersion;
    for (const { override } of animatedImageUses) override.cancel();
    animatedImageUses = [...findImageUses()].map((use) => {
      const override = realAnimations.animate.call(use.element, [], { duration: 1, fill: "both", pseudoElement: use.pseudo });
      override.pause();
      ownAnimations.add(override);
      return { use, override, shown: -1 };
    });
  }
  for (const entry of animatedImageUses) {
    const { property, value, url } = entry.use;
    const { frames, endsMs, loops, start } = /** @type {AnimatedImage} */ (animatedImages.get(url));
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

/** Only an SVG can have no width and yet be whole. A canvas refuses a broken one. @param {HTMLImageElement} image */
function isBroken(image) {
  if (image.naturalWidth) return false;
  try {
    new OffscreenCanvas(1, 1).getContext("2d")?.drawImage(image, 0, 0);
    return !image.currentSrc;
  } catch {
    return true;
  }
}

export function controlImages() {
  // The browser's own decode() waits on the compositor. Painting decodes anyway, so a loaded image is a decoded one.
  wrap(HTMLImageElement.prototype, "decode", async (_, image) => {
    const { src } = image;
    await (image.complete || new Promise((resolve) => listen(image, "load error", resolve)));
    if (image.src !== src || isBroken(image)) {
      throw new DOMException("The source image cannot be decoded.", "EncodingError");
    }
  });
  // The browser's own toBlob() encodes in idle time, which comes only with real frames.
  wrapWithCallback(HTMLCanvasElement.prototype, "toBlob", (_, canvas, [callback, type, quality]) => {
    const [, mime, encoded] = /^data:([^;]+);base64,(.*)/.exec(canvas.toDataURL(type, quality)) ?? [];
    const bytes = Uint8Array.from(atob(encoded ?? ""), (character) => character.charCodeAt(0));
    schedule(() => callback(mime ? new Blob([bytes], { type: mime }) : null));
  });
}
