// Playing: in recorded time, except that failures are slowed down and quiet stretches are hurried through.

/** @import { Player } from "./player.js" */
import { clamp, lastUpTo } from "../numbers.js";
import { FRAME_MS } from "./build-frames.js";

const SLOW_RATE = 0.15;
const SLOW_BEFORE_MS = 70;
const SLOW_AFTER_MS = 250;
/** Stillness is played for this long on each side of a change, and the rest of it is skipped. */
const QUIET_MS = 300;
const SKIP_TAKES_MS = 200;

/** @param {Player} player @returns {(step: number) => number} How fast to play a step, against recorded time. */
function pacing(player) {
  const { steps } = player;
  const events = player.moments.filter(({ violation, finding }) => violation ?? finding);
  const failures = events.map(({ pair, role }) => steps.ms(steps.indexOf(pair, role)));
  const changed = player.playable.map((build) => ({ role: build.role, frames: new Set(build.changes()) }));
  const busy = steps.pairs.flatMap((pair, step) => {
    const moved = changed.some(
      ({ role, frames }) => frames.has(pair[role]) && pair[role] !== steps.pair(step - 1)[role],
    );
    return moved ? [steps.ms(step)] : [];
  });
  const inputs = player.momentsOf("action").flatMap(({ idle, fromMs }) => (idle ? [] : [fromMs]));
  const times = [0, ...busy, ...inputs, ...failures, steps.ms(steps.last)].sort((a, b) => a - b);

  return (step) => {
    const ms = steps.ms(step);
    if (failures.some((at) => at - SLOW_BEFORE_MS <= ms && ms < at + SLOW_AFTER_MS)) return SLOW_RATE;
    const index = lastUpTo(times.length, (at) => times[at] ?? 0, ms);
    const [from, to] = [(times[index] ?? ms) + QUIET_MS, (times[index + 1] ?? ms) - QUIET_MS];
    return from <= ms && ms < to ? Math.max((to - from) / SKIP_TAKES_MS, 1) : 1;
  };
}

/** @param {Player} player @param {(pace: string) => void} announce */
export function drivePlayback(player, announce) {
  let request = 0;
  player.watch(["playing", "sync"], ({ playing }) => {
    cancelAnimationFrame(request);
    announce("");
    if (!playing) return;
    const { steps } = player;
    const paceOf = pacing(player);
    let step = player.step < steps.last ? player.step : 0;
    let before = performance.now();
    let creditMs = 0;

    const tick = () => {
      const now = performance.now();
      // A tab that was in the background carries on from where it was.
      creditMs += clamp(now - before, 0, 100) * player.state.speed;
      before = now;
      let rate = 1;
      for (; step < steps.last; step++) {
        rate = player.state.paced ? paceOf(step) : 1;
        // Along the aligned path, the candidate may hold its frame while the baseline moves on.
        const costMs = (steps.ms(step + 1) - steps.ms(step) || FRAME_MS) / rate;
        if (creditMs < costMs) break;
        creditMs -= costMs;
      }
      announce(rate < 1 ? "slow motion" : rate > 1 ? "skipping" : "");
      if (step < steps.last) request = requestAnimationFrame(tick);
      player.set({ pair: steps.pair(step), playing: step < steps.last });
    };
    request = requestAnimationFrame(tick);
  });
}
