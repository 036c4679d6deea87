/** @import { Case, Role, Side } from "../types.js" */
import { clamp, greatest, lastUpTo, valueAt } from "../numbers.js";

export const FRAME_MS = 1000 / 60;

/** One build's frames: their times, sizes and rectangles. */
export class BuildFrames {
  /** @param {Case} data @param {Side} side @param {Role} role */
  constructor(data, side, role) {
    this.data = data;
    this.side = side;
    this.role = role;
    this.title = (side.result ? ["Baseline", "Candidate"] : ["Before", "After"])[role] ?? "";
    this.count = side.frameCount;
    this.last = Math.max(this.count - 1, 0);
    this.durationMs = this.ms(this.last);
    const sizes = (side.sizes ?? side.pictures ?? []).map(([frame]) => this.size(frame));
    this.width = greatest(sizes.map((size) => size.width));
    this.height = greatest(sizes.map((size) => size.height));
  }

  /** @param {number} frame */
  ms(frame) {
    return this.side.timesMs?.[frame] ?? frame * FRAME_MS;
  }

  /** The frame on screen at a time. @param {number} ms */
  frameAt(ms) {
    // Stored times are rounded to hundredths.
    const frame = lastUpTo(this.count, (index) => this.ms(index), ms + 0.01);
    return this.clamped(frame);
  }

  /** @param {number} frame */
  clamped(frame) {
    return clamp(frame, 0, this.last);
  }

  /** @param {number} frame */
  picture(frame) {
    return this.data.pictures[valueAt(this.side.pictures, frame) ?? -1];
  }

  /** The viewport in CSS pixels, and how many of the picture's pixels make one. @param {number} frame */
  size(frame) {
    const picture = this.picture(frame);
    const [width, height] = valueAt(this.side.sizes, frame) ?? picture ?? [1, 1];
    return { width, height, density: picture ? picture[0] / width : 1 };
  }

  /** @param {string | undefined} target */
  track(target) {
    return (target !== undefined && Object.hasOwn(this.side.targets, target) && this.side.targets[target]) || [];
  }

  /**
   * The visible matches of a target.
   * @param {string | undefined} target
   * @param {number} frame
   */
  matches(target, frame) {
    return (valueAt(this.track(target), frame) ?? []).map(([[x, y, width, height], opacity, state]) => ({
      rect: { x, y, width, height },
      opacity,
      state,
    }));
  }

  /** The frames in which the picture or a target changes, in order. */
  changes() {
    const tracks = [this.side.pictures ?? [], this.side.sizes ?? [], ...Object.values(this.side.targets)];
    return [...new Set(tracks.flatMap((track) => track.map(([frame]) => frame)))].sort((a, b) => a - b);
  }
}
