// The scrubber, and a lane of marks for each kind of moment.

/** @import { Moment } from "../types.js" */
/** @import { Player } from "../state/player.js" */
import { el, onDrag } from "../dom.js";
import { clamp, milliseconds, percent, seconds, ticks } from "../numbers.js";

/** @type {[Moment["kind"], string][]} */
const LANES = [
  ["action", "Actions"],
  ["request", "Requests"],
  ["checkpoint", "Checkpoints"],
  ["violation", "Violations"],
  ["finding", "Findings"],
];

/** @param {Player} player */
export function timeline(player) {
  /** @param {number} ms */
  const along = (ms) => percent(clamp(ms / player.durationMs, 0, 1));
  const lanes = LANES.flatMap(([kind, title]) => {
    const moments = player.momentsOf(kind).filter(({ idle }) => !idle);
    const marks = moments.map((moment) => {
      const build = moment.violation ? `${player.playable.find(({ role }) => role === moment.role)?.title}: ` : "";
      const title = `${build}${moment.words} (${milliseconds(moment.fromMs)})`;
      const look = moment.problem ? "violation" : moment.violation && !moment.role ? "baseline" : "";
      const lengthMs = Math.min(moment.toMs, player.durationMs) - moment.fromMs;
      const style = `left: ${along(moment.fromMs)}; width: ${along(lengthMs)}`;
      // The same links are listed beside the player, where the keyboard reaches them.
      return player.link(moment, { class: `mark ${kind} ${look}`, title, "aria-label": title, style, tabindex: -1 });
    });
    return marks.length ? [el("span", { class: "lane-name" }, title), el("div", { class: "lane" }, marks)] : [];
  });

  const head = el("div", { class: "playhead" });
  const scale = ticks(player.durationMs, 7).map((ms) => el("span", { style: `left: ${along(ms)}` }, seconds(ms)));
  const scrubber = el(
    "div",
    { class: "scrubber", role: "slider", tabindex: 0, "aria-label": "Time", "aria-valuemin": 0 },
    scale,
  );
  onDrag(scrubber, ({ clientX }) => {
    const { x, width } = scrubber.getBoundingClientRect();
    player.seek(player.steps.pair(player.steps.indexAt(((clientX - x) / width) * player.durationMs)));
  });
  player.watch(["pair", "sync"], () => {
    const { steps, step } = player;
    head.style.left = along(steps.ms(step));
    scrubber.setAttribute("aria-valuemax", String(steps.last));
    scrubber.setAttribute("aria-valuenow", String(step));
    scrubber.setAttribute("aria-valuetext", milliseconds(steps.ms(step)));
  });
  return el("div", { class: "timeline" }, el("span"), scrubber, lanes, el("div", { class: "playhead-rail" }, head));
}
