// Keyboard shortcuts, and the dialog that lists them.

/** @import { Player } from "../state/player.js" */
import { SPEEDS, VIEWS } from "./controls.js";
import { button, el } from "../dom.js";
import { clamp } from "../numbers.js";

/** @type {[string, string][]} */
const SHORTCUTS = [
  ["Space", "Play or pause"],
  ["← →", "One frame back or forward; ten with Shift"],
  ["Home End", "The first or last frame"],
  ["P N", "The previous or next violation or finding"],
  ["- +", "Slower or faster"],
  ["1 2 3 4", "Side by side, overlay, difference or edges"],
  ["G", "Geometry on or off"],
  ["Z", "Close-up on or off"],
];

export function keysDialog() {
  const rows = SHORTCUTS.flatMap(([keys, words]) => [
    el(
      "dt",
      {},
      keys.split(" ").map((key) => el("kbd", {}, key)),
    ),
    el("dd", {}, words),
  ]);
  const close = button({}, "Close", () => dialog.close());
  const dialog = el("dialog", { "aria-label": "Keys" }, el("h2", {}, "Keys"), el("dl", {}, rows), close);
  return dialog;
}

/** @param {Player} player @param {KeyboardEvent} event */
export function onKey(player, event) {
  const { target, key } = event;
  if (event.defaultPrevented || event.ctrlKey || event.metaKey || event.altKey) return;
  if (!(target instanceof Element) || target.closest("dialog")) return;
  // A focused control keeps the keys that it needs. A menu has the up and down arrows, which the player leaves alone.
  if (key === " " && target.matches("button, summary, input")) return;
  if (/^(Arrow|Home|End)/.test(key) && target.matches("[type=radio], [type=range]")) return;
  const act = shortcuts(player, event.shiftKey ? 10 : 1).get(key.toLowerCase());
  if (!act) return;
  event.preventDefault();
  act();
}

/** @param {Player} player @param {number} stride @returns {Map<string, () => void>} */
function shortcuts(player, stride) {
  const { state, steps } = player;
  /** @param {number} way */
  const pace = (way) =>
    player.set({ speed: SPEEDS[clamp(SPEEDS.indexOf(state.speed) + way, 0, SPEEDS.length - 1)] ?? 1 });
  const keys = new Map([
    [" ", () => player.set({ playing: !state.playing })],
    ["arrowleft", () => player.stepBy(-stride)],
    ["arrowright", () => player.stepBy(stride)],
    ["home", () => player.seek(steps.pair(0))],
    ["end", () => player.seek(steps.pair(steps.last))],
    ["p", () => player.hop(-1)],
    ["n", () => player.hop(1)],
    ["-", () => pace(-1)],
    ["+", () => pace(1)],
    ["=", () => pace(1)],
    ["g", () => player.set({ geometry: !state.geometry })],
    ["z", () => player.set({ zoom: !state.zoom })],
  ]);
  if (player.playable.length > 1)
    VIEWS.forEach(([view], index) => keys.set(String(index + 1), () => player.set({ view })));
  return keys;
}
