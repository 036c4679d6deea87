// The player's card: the stage, the sentence that it shows, the buttons and the timeline.

/** @import { Player } from "../state/player.js" */
import { shows } from "../drawing/annotations.js";
import { button, choice, el, icon, toggle } from "../dom.js";
import { milliseconds } from "../numbers.js";
import { samePair } from "../state/frame-pairs.js";
import { drivePlayback } from "../state/playback.js";
import { stage } from "./stage.js";
import { timeline } from "./timeline.js";

export const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4];
/** @type {[import("../types.js").View, string][]} */
export const VIEWS = [
  ["side", "Side by side"],
  ["overlay", "Overlay"],
  ["difference", "Difference"],
  ["edges", "Edges"],
];

/** @param {Player} player */
export function playerCard(player) {
  const moving = player.durationMs > 0;
  return el(
    "section",
    { class: "card player", "aria-label": "Player" },
    viewBar(player),
    el("div", {}, stage(player)),
    momentCaption(player),
    moving && transport(player),
    moving && timeline(player),
  );
}

/** @param {Player} player */
function viewBar(player) {
  const views = choice("View", VIEWS, (view) => player.set({ view }));
  const geometry = toggle("Geometry", "Draw the recorded rectangles over the frames", (on) =>
    player.set({ geometry: on }),
  );
  const zoom = toggle("Close-up", "Zoom in on the chosen failure or finding", (on) => player.set({ zoom: on }));
  player.watch(["view", "geometry", "zoom"], (state) => {
    views.show(state.view);
    geometry.input.checked = state.geometry;
    zoom.input.checked = state.zoom;
  });
  const toggles = el("div", { class: "group end" }, player.opening && zoom.element, geometry.element);
  return el("div", { class: "bar" }, player.playable.length > 1 && views.element, toggles);
}

/** @param {Player} player */
function momentCaption(player) {
  const element = el("p", { class: "caption" });
  /** @type {import("../types.js").Moment | undefined} */
  let captioned;
  player.watch(["moment", "pair"], ({ moment: chosen, pair }) => {
    const events = player.moments.filter(({ violation, finding }) => violation ?? finding);
    const moment = [chosen, ...events].find((event) =>
      player.playable.some((build) => build.role === event?.role && shows(event, pair[build.role], build)),
    );
    if (moment === captioned) return;
    captioned = moment;
    // The timeline below must not jump while it is dragged.
    element.style.minHeight = moment === chosen ? "" : `${element.offsetHeight}px`;
    if (!moment) return element.replaceChildren();
    const build = player.playable.find(({ role }) => role === moment.role)?.title;
    const label = moment.violation ? `${build} breaks` : (moment.finding?.label ?? moment.kind);
    const more = moment.violation?.after ? `after ${moment.violation.after}` : moment.problem;
    element.replaceChildren(
      el("span", { class: `chip ${moment.problem ? "violation" : moment.kind}` }, label),
      el("span", {}, player.link(moment, {}, moment.words), more && el("span", { class: "quiet" }, ` ${more}`)),
    );
  });
  return element;
}

/** @param {Player} player */
function transport(player) {
  const play = button({ class: "play" }, null, () => player.set({ playing: !player.state.playing }));
  const clock = el("span", { class: "clock", role: "timer", "aria-label": "Recorded time" });
  const pace = el("span", { class: "pace" });
  const options = SPEEDS.map((value) => el("option", { value }, `${value}×`));
  const speed = el("select", { "aria-label": "Speed" }, options);
  let pointed = false;
  speed.addEventListener("pointerdown", () => (pointed = true));
  speed.addEventListener("blur", () => (pointed = false));
  speed.addEventListener("change", () => {
    player.set({ speed: Number(speed.value) });
    if (pointed) speed.blur();
  });
  const paced = toggle("Auto pace", "Slow down at failures and skip quiet stretches", (on) =>
    player.set({ paced: on }),
  );
  /** @type {[import("../types.js").Sync, string][]} */
  const ways = [
    ["clock", "Same time"],
    ["path", "Aligned"],
  ];
  const sync = choice("Pair frames by", ways, (way) => player.pairBy(way));
  sync.element.title = "Pair the builds' frames by the clock, or by what they show";

  drivePlayback(player, (words) => (pace.textContent = words));
  player.watch(["playing", "speed", "paced"], (state) => {
    play.ariaLabel = state.playing ? "Pause" : "Play";
    play.replaceChildren(icon(state.playing ? "M5 3v10M11 3v10" : "M5 3l8 5-8 5z"));
    speed.value = String(state.speed);
    paced.input.checked = state.paced;
  });
  player.watch(["pair", "sync"], ({ pair, sync: way }) => {
    const { lead } = player;
    // A link or a chart may show a pair that is neither.
    sync.show(samePair(pair, player.steps.pair(player.step)) ? way : undefined);
    const ms = pair[lead.role] < lead.last ? lead.ms(pair[lead.role]) : player.steps.time(pair);
    clock.replaceChildren(el("strong", {}, milliseconds(ms)), ` frame ${pair[lead.role]}`);
  });

  const back = button({ "aria-label": "Previous frame" }, icon("M10 4L6 8l4 4"), () => player.stepBy(-1));
  const forward = button({ "aria-label": "Next frame" }, icon("M6 4l4 4-4 4"), () => player.stepBy(1));
  return el(
    "div",
    { class: "bar" },
    el("div", { class: "group buttons" }, play, back, forward, clock, pace),
    el("div", { class: "group end" }, paced.element, speed, player.byPath && sync.element),
  );
}
