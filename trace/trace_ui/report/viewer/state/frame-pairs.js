// Which frame of one build goes with which frame of the other.

/** @import { Pair, Role } from "../types.js" */
/** @import { BuildFrames } from "./build-frames.js" */
import { lastUpTo } from "../numbers.js";

/** The pairs of frames that the player walks through, each with its place on the timeline. */
export class Steps {
  /** @param {Pair[]} pairs @param {(pair: Pair) => number} time */
  constructor(pairs, time) {
    this.pairs = pairs;
    this.time = time;
    this.last = pairs.length - 1;
  }

  /** @param {number} index @returns {Pair} */
  pair(index) {
    return this.pairs[Math.max(0, Math.min(index, this.last))] ?? [0, 0];
  }

  /** @param {number} index */
  ms(index) {
    return this.time(this.pair(index));
  }

  /** @param {number} ms */
  indexAt(ms) {
    const index = lastUpTo(this.pairs.length, (step) => this.ms(step), ms + 0.01);
    return Math.max(index, 0);
  }

  /**
   * The step that shows a pair or, failing that, its frame of one build.
   * @param {Pair} pair
   * @param {Role} role
   */
  indexOf(pair, role) {
    const other = role ? 0 : 1;
    let index = lastUpTo(this.pairs.length, (step) => this.pair(step)[role], pair[role]);
    while (index > 0 && this.pair(index - 1)[role] === pair[role] && this.pair(index)[other] > pair[other]) index--;
    return Math.max(index, 0);
  }
}

/** A step whenever either build shows a new frame. The shorter one holds its last. @param {BuildFrames[]} playable */
export function clockSteps(playable) {
  const times = playable.flatMap((build) => Array.from({ length: build.count }, (_, frame) => build.ms(frame)));
  /** @type {Pair[]} */
  const pairs = [];
  for (const ms of times.sort((a, b) => a - b)) {
    /** @type {Pair} */
    const pair = [0, 0];
    for (const build of playable) pair[build.role] = build.frameAt(ms);
    if (!samePair(pair, pairs.at(-1))) pairs.push(pair);
  }
  return new Steps(pairs, (pair) => Math.max(0, ...playable.map((build) => build.ms(pair[build.role]))));
}

/** @param {Pair} one @param {Pair | undefined} other */
export const samePair = (one, other) => one[0] === other?.[0] && one[1] === other[1];

/**
 * A frame, and the other build's frame as long after the same action. The builds may reach that action at different
 * times, such as after a wait-for.
 * @param {BuildFrames[]} playable
 * @param {BuildFrames} build
 * @param {number} frame
 * @returns {Pair}
 */
export function pairWith(playable, build, frame) {
  const other = playable.find((candidate) => candidate !== build);
  const own = build.side.actions;
  const action = lastUpTo(own.length, (index) => own[index]?.frame ?? 0, frame);
  const [mine, theirs] = [own[action], other?.side.actions[action]];
  const partner = mine && theirs ? other?.clamped(theirs.frame + frame - mine.frame) : other?.frameAt(build.ms(frame));
  return build.role ? [partner ?? 0, frame] : [frame, partner ?? 0];
}
