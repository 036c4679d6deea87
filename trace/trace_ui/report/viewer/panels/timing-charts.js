// Why the diff says "timing": how far the candidate lags, and the path through the frames that look alike.

/** @import { Player } from "../state/player.js" */
/** @import { BuildFrames } from "../state/build-frames.js" */
/** @import { Pair } from "../types.js" */
import { card, el, onDrag, svg } from "../dom.js";
import { clamp, greatest, milliseconds, percent, seconds, ticks } from "../numbers.js";
import { FRAME_MS } from "../state/build-frames.js";
import { keepFramesInSight } from "./dock.js";

/** @typedef {[x: number, y: number]} Share A place in a chart, from 0 to 1 each way. */

/**
 * @typedef {object} Plot
 * @property {string} name
 * @property {string} title
 * @property {string} words
 * @property {number} mostTicks
 * @property {(pair: Pair) => Share} place
 * @property {(share: Share) => Pair} pairAt
 * @property {(pair: Pair, across: number, down: number) => Pair} moved Where an arrow key leads.
 * @property {(pair: Pair) => Pair} marked The pair that the chart marks while another is on show.
 * @property {(pair: Pair) => string} reading
 * @property {Element[]} ground
 */

/** @type {Record<string, [across: number, down: number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {Player} player */
export function timingCard(player) {
  const { byPath: path, data } = player;
  const [baseline, candidate] = player.playable;
  if (!path || !baseline || !candidate || !data.diff?.findings.some(({ label }) => label === "timing")) return null;

  /** @param {Pair} pair */
  const lagMs = (pair) => candidate.ms(pair[1]) - baseline.ms(pair[0]);
  const lags = path.pairs.map(lagMs);
  const [laterMs, earlierMs] = [greatest(lags), greatest(lags.map((lag) => -lag))];
  /** @param {number} lag */
  const level = (lag) => 0.08 + (0.84 * (laterMs - lag)) / (laterMs + earlierMs || 1);
  /** @param {number} lag */
  const gridLine = (lag) => [
    el("i", { class: "grid", style: `top: ${percent(level(lag))}` }),
    el("span", { class: "level", style: `top: ${percent(level(lag))}` }, `${lag > 0 ? "+" : ""}${milliseconds(lag)}`),
  ];
  const [before, after] = [baseline, candidate].map((build) => build.title.toLowerCase());

  /** @type {Plot} */
  const lag = {
    name: "lag",
    title: "Lag over time",
    words: `How much later the ${after} shows the same picture.`,
    mostTicks: 8,
    place: (pair) => [candidate.ms(pair[1]) / (candidate.durationMs || 1), level(lagMs(pair))],
    pairAt: ([x]) => path.pair(path.indexAt(x * candidate.durationMs + FRAME_MS / 2)),
    moved: (pair, across, down) => path.pair(path.indexOf(pair, 1) + across - down),
    marked: (pair) => path.pair(path.indexOf(pair, 1)),
    reading: (pair) =>
      `At ${milliseconds(candidate.ms(pair[1]))}: ` +
      (lagMs(pair) ? `${milliseconds(Math.abs(lagMs(pair)))} ${lagMs(pair) > 0 ? "later" : "earlier"}` : "no lag"),
    ground: [...new Set([laterMs, 0, 0 - earlierMs])].flatMap(gridLine),
  };
  /** @type {Plot} */
  const matrix = {
    name: "matrix",
    title: "Which frames look alike",
    words: `Frames of the ${before} go down and those of the ${after} across. Light is alike, and the line pairs them.`,
    mostTicks: 5,
    place: (pair) => [(pair[1] + 0.5) / candidate.count, (pair[0] + 0.5) / baseline.count],
    pairAt: ([x, y]) => [
      baseline.clamped(Math.floor(y * baseline.count)),
      candidate.clamped(Math.floor(x * candidate.count)),
    ],
    moved: (pair, across, down) => [baseline.clamped(pair[0] + down), candidate.clamped(pair[1] + across)],
    marked: (pair) => pair,
    reading: (pair) => `${milliseconds(baseline.ms(pair[0]))} against ${milliseconds(candidate.ms(pair[1]))}`,
    ground: [
      ...(data.similarity ? [el("img", { src: `data:image/png;base64,${data.similarity}`, alt: "" })] : []),
      ...ticks(baseline.durationMs, 5).map((ms) =>
        el("span", { class: "down", style: `top: ${percent(baseline.frameAt(ms) / baseline.count)}` }, seconds(ms)),
      ),
    ],
  };
  return card("Timing", "timing", ...[lag, matrix].map((plot) => figure(player, path.pairs, candidate, plot)));
}

/**
 * A line through the aligned pairs, over a plot in which the pointer and the arrow keys choose a pair.
 * @param {Player} player
 * @param {Pair[]} path
 * @param {BuildFrames} candidate
 * @param {Plot} plot
 */
function figure(player, path, candidate, plot) {
  const points = path.map(plot.place).map(([x, y]) => `${x * 1000},${y * 1000}`);
  const line = svg("polyline", { points: points.join(" ") });
  const dot = el("i", { class: "dot" });
  const chart = el(
    "div",
    { class: `chart ${plot.name}`, role: "slider", tabindex: 0, "aria-label": plot.title },
    plot.ground,
    svg("svg", { viewBox: "0 0 1000 1000", preserveAspectRatio: "none" }, line),
    dot,
  );
  chart.ariaValueMax = String(candidate.last);
  const scale = ticks(candidate.durationMs, plot.mostTicks).map((ms) =>
    el("span", { style: `left: ${percent(plot.place([0, candidate.frameAt(ms)])[0])}` }, seconds(ms)),
  );
  const readout = el("p", { class: "time reading" });
  const used = el("div", {}, readout, chart, el("div", { class: "axis" }, scale));

  /** @param {Pair} pair */
  const pick = (pair) => {
    player.pick(pair);
    keepFramesInSight(used);
  };
  onDrag(chart, ({ clientX, clientY }) => {
    const { x, y, width, height } = chart.getBoundingClientRect();
    pick(plot.pairAt([clamp((clientX - x) / width, 0, 1), clamp((clientY - y) / height, 0, 1)]));
  });
  chart.addEventListener("keydown", (event) => {
    const way = ARROWS[event.key];
    if (!way || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    const stride = event.shiftKey ? 10 : 1;
    pick(plot.moved(player.state.pair, way[0] * stride, way[1] * stride));
  });
  player.watch(["pair"], (state) => {
    const pair = plot.marked(state.pair);
    const [x, y] = plot.place(pair);
    Object.assign(dot.style, { left: percent(x), top: percent(y) });
    chart.ariaValueNow = String(pair[1]);
    readout.textContent = chart.ariaValueText = plot.reading(pair);
  });
  return el("figure", {}, used, el("figcaption", {}, el("strong", {}, `${plot.title}. `), plot.words));
}
