// Math.random and crypto, from the scenario's seed.

import { birth } from "./clock.js";
import { emit, inWindow, wrap, wrapAfter } from "./natives.js";

/**
 * A counter passed through a 32-bit mixing function.
 * @param {number} seed
 * @returns {() => number} Unsigned 32-bit integers.
 */
function seededWords(seed) {
  /** @param {number} word */
  const mix = (word) => {
    word = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
    word = Math.imul(word ^ (word >>> 13), 0xc2b2ae35);
    return (word ^ (word >>> 16)) >>> 0;
  };
  const key = mix(seed + 1);
  let counter = 0;
  return () => mix(mix((counter = (counter + 0x9e3779b9) | 0)) ^ key);
}

// So many random bits make an identity, and not a number to show.
const IDENTITY_BYTES = 16;

export const nextChildSeed = seededWords(~birth.seed);

/** The first eight digits of each id that is this replay's own. @type {Set<string>} */
const ownIds = new Set();

/** Tell the driver if the page shows this id. @param {string} digits */
function watchForId(digits) {
  if (!config.identity || !inWindow || ownIds.add(digits).size > 1) return;
  new MutationObserver((changes) => {
    for (const node of changes.flatMap((change) => (change.type === "childList" ? [...change.addedNodes] : [change.target]))) {
      for (const word of node.textContent?.toLowerCase().match(/[\da-f]{8}/g) ?? []) if (ownIds.has(word)) emit({ showsId: word });
    }
  }).observe(document, { subtree: true, childList: true, characterData: true });
}

export function seedRandomness() {
  const nextWord = seededWords(birth.seed);
  const nextIdWord = config.identity ? seededWords(birth.seed ^ config.identity) : nextWord;
  wrap(Math, "random", () => ((nextWord() >>> 6) * 2 ** 27 + (nextWord() >>> 5)) / 2 ** 53);
  wrapAfter(Crypto.prototype, "getRandomValues", (array) => {
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    for (let index = 0; index < bytes.length; index++) bytes[index] = bytes.length < IDENTITY_BYTES ? nextWord() : nextIdWord();
    if (bytes.length >= IDENTITY_BYTES) watchForId(new DataView(bytes.buffer, bytes.byteOffset).getUint32(0).toString(16).padStart(8, "0"));
  });
  wrapAfter(Crypto.prototype, "randomUUID", () => {
    const id = "xxxxxxxx-xxxx-4xxx-vxxx-xxxxxxxxxxxx".replace(/[xv]/g, (slot) =>
      (slot === "v" ? 8 + (nextIdWord() & 3) : nextIdWord() & 15).toString(16),
    );
    watchForId(id.slice(0, 8));
    return id;
  });
}
