/** @import { Track } from "./types.js" */

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.max(low, Math.min(value, high));

/** @param {number} share */
export const percent = (share) => `${share * 100}%`;

/** @param {number} ms */
export const milliseconds = (ms) => `${Math.round(ms)} ms`;

/** @param {number} px */
export const pixels = (px) => `${Number(px.toFixed(px < 10 ? 1 : 0))} px`;

/** @param {number[]} values */
export const greatest = (values) => values.reduce((most, value) => Math.max(most, value), 0);

/**
 * The last index whose key is at most `limit`, or -1. Keys never go down.
 * @param {number} count
 * @param {(index: number) => number} key
 * @param {number} limit
 */
export function lastUpTo(count, key, limit) {
  let [low, high] = [0, count];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (key(middle) <= limit) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** @template Value @param {Track<Value> | null | undefined} track @param {number} frame */
export function valueAt(track, frame) {
  return track?.[lastUpTo(track.length, (index) => track[index]?.[0] ?? 0, frame)]?.[1];
}

/**
 * Each value with its first frame and the frame after its last.
 * @template Value
 * @param {Track<Value>} track
 * @param {number} end
 */
export function stretches(track, end) {
  return track.map(([from, value], index) => ({ from, to: track[index + 1]?.[0] ?? end, value }));
}

/**
 * Round values from 0 up to `limit`, for an axis.
 * @param {number} limit
 * @param {number} most
 */
export function ticks(limit, most) {
  const power = 10 ** Math.floor(Math.log10(Math.max(limit, 1) / most));
  const step = [1, 2, 5].map((factor) => factor * power).find((size) => limit / size <= most) ?? 10 * power;
  return Array.from({ length: Math.floor(limit / step) + 1 }, (_, index) => index * step);
}

/** @param {number} ms */
export const seconds = (ms) => `${Number((ms / 1000).toFixed(3))} s`;
