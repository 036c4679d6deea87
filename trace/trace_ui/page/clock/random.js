// Math.random and crypto, from the scenario's seed.

import { birth } from "./clock.js";
import { wrap, wrapAfter } from "./natives.js";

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

export function seedRandomness() {
  const nextWord = seededWords(birth.seed);
  const nextIdWord = config.identity ? seededWords(birth.seed ^ config.identity) : nextWord;
  wrap(Math, "random", () => ((nextWord() >>> 6) * 2 ** 27 + (nextWord() >>> 5)) / 2 ** 53);
  wrapAfter(Crypto.prototype, "getRandomValues", (array) => {
    const bytes = new Uint8Array(array.buffer, array.byteOffset, array.byteLength);
    for (let index = 0; index < bytes.length; index++) bytes[index] = bytes.length < IDENTITY_BYTES ? nextWord() : nextIdWord();
  });
  wrapAfter(Crypto.prototype, "randomUUID", () =>
    "xxxxxxxx-xxxx-4xxx-vxxx-xxxxxxxxxxxx".replace(/[xv]/g, (slot) =>
      (slot === "v" ? 8 + (nextIdWord() & 3) : nextIdWord() & 15).toString(16),
    ),
  );
}
