// Why the diff says "timing": how far the candidate lags, and the path through the frames that look alike.

/** @import { Player } from "../state/player.js" */
/** @import { BuildFrames } from "../state/build-frames.js" */
/** @import { Steps } from "../state/frame-pairs.js" */
import { card, el, svg } from "../dom.js";
import { greatest, milliseconds, percent, seconds } from "../numbers.js";

/** @typedef {[x: number, y: number]} Share A place in a chart, from 0 to 1 each way. */

/** @param {Player} player */
export function timingCard(player) {
  const { byPath: path, data } = player;
  const [baseline, candidate] = player.playable;
  if (!path || !baseline || !candidate || !data.diff?.findings.some(({ label }) => label === "timing")) return null;

  /** @param {import("../types.js").Pair} pair */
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
  const lag = chart(player, path, "lag", (pair) => [
    candidate.ms(pair[1]) / (candidate.durationMs || 1),
    level(lagMs(pair)),
  ]);
  lag.prepend(...[...new Set([laterMs, 0, 0 - earlierMs])].flatMap(gridLine));

  const matrix = chart(player, path, "matrix", (pair) => [
    (pair[1] + 0.5) / candidate.count,
    (pair[0] + 0.5) / baseline.count,
  ]);
  if (data.similarity) matrix.prepend(el("img", { src: `data:image/png;base64,${data.similarity}`, alt: "" }));

  const [before, after] = [baseline, candidate].map((build) => build.title.toLowerCase());
  return card(
    "Timing",
    "timing",
    figure(lag, candidate, "Lag over time", `How much later the ${after} shows the same picture.`),
    figure(
      matrix,
      candidate,
      "Which frames look alike",
      `Frames of the ${before} go down and those of the ${after} across. Light is alike, and the line pairs them.`,
    ),
  );
}

/** @param {HTMLElement} plot @param {BuildFrames} build @param {string} title @param {string} words */
function figure(plot, build, title, words) {
  plot.role = "img";
  plot.ariaLabel = title;
  const axis = el(
    "div",
    { class: "axis" },
    el("span", {}, seconds(0)),
    el("span", {}, seconds(Math.round(build.durationMs))),
  );
  return el("figure", {}, plot, axis, el("figcaption", {}, el("strong", {}, `${title}. `), words));
}

/**
 * A line through the aligned pairs. A click shows the nearest pair.
 * @param {Player} player
 * @param {Steps} path
 * @param {string} name
 * @param {(pair: import("../types.js").Pair) => Share} place
 */
function chart(player, path, name, place) {
  const points = path.pairs.map(place);
  const line = svg("polyline", { points: points.map(([x, y]) => `${x * 1000},${y * 1000}`).join(" ") });
  const dot = el("i", { class: "dot" });
  const element = el(
    "div",
    { class: `chart ${name}` },
    svg("svg", { viewBox: "0 0 1000 1000", preserveAspectRatio: "none" }, line),
    dot,
  );
  element.addEventListener("click", ({ clientX, clientY }) => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const distances = points.map((point) =>
      Math.hypot(x + point[0] * width - clientX, y + point[1] * height - clientY),
    );
    const nearest = distances.indexOf(distances.reduce((least, next) => Math.min(least, next)));
    player.set({ sync: "path", pair: path.pair(nearest), playing: false });
  });
  player.watch(["pair"], ({ pair }) => {
    const [x, y] = place(path.pair(path.indexOf(pair, 1)));
    Object.assign(dot.style, { left: percent(x), top: percent(y) });
  });
  return element;
}
