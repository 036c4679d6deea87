// The frames on show: one pane for each build, or one for both blended.

/** @import { Rect, State } from "../types.js" */
/** @import { Player } from "../state/player.js" */
/** @import { BuildFrames } from "../state/build-frames.js" */
import { annotate } from "../drawing/annotations.js";
import { blendFrames } from "../drawing/blend.js";
import { el, onDrag, pen, svg } from "../dom.js";
import { momentRects } from "../state/moments.js";
import { clamp, milliseconds, percent } from "../numbers.js";
import { paintFrame } from "../drawing/painter.js";
import { Sketch } from "../drawing/overlay.js";

const MAX_ZOOM = 2;
const ZOOM_MARGIN_PX = 60;
const OVERVIEW_PX = 240;
const CODEC_NOISE_LEVELS = 16;

class Pane {
  /** @param {Player} player @param {string} name @param {import("../dom.js").Child[]} heading */
  constructor(player, name, ...heading) {
    this.player = player;
    this.canvas = el("canvas", { role: "img", "aria-label": `${name} frame` });
    this.drawing = svg("svg", { class: "geometry", "aria-hidden": "true" });
    this.scanLine = el("div", { title: "The slit scan's line: drag it" }, el("span", {}, "scan"));
    this.overview = el("canvas", { class: "overview", "aria-hidden": "true" });
    this.screen = el("div", { class: "screen" }, this.canvas, this.overview, this.drawing, this.scanLine);
    this.time = el("span", { class: "time" });
    const caption = el("figcaption", {}, heading, this.time);
    this.element = el("figure", { class: "pane", "data-pane": name.toLowerCase() }, caption, this.screen);
    onDrag(this.scanLine, ({ clientX, clientY }) => {
      const { axis } = player.state.scan;
      const [window, bounds] = [shownWindow(player), this.screen.getBoundingClientRect()];
      const [x, y] = [(clientX - bounds.x) / bounds.width, (clientY - bounds.y) / bounds.height];
      const at = axis === "row" ? window.y + y * window.height : window.x + x * window.width;
      const limit = axis === "row" ? player.height : player.width;
      player.set({ scan: { axis, at: clamp(Math.floor(at), 0, limit - 1) } });
    });
  }

  /**
   * In a close-up, the whole frame stays in a corner with the shown part marked.
   * @param {Rect} window
   * @param {number} frameWidth
   */
  #paintOverview(window, frameWidth) {
    const { overview, canvas, player } = this;
    overview.hidden = window.width >= player.width;
    if (overview.hidden) return;
    // A close-up at the page's edge has its subject on that side.
    overview.classList.toggle("top", window.y + window.height / 2 > player.height / 2);
    overview.classList.toggle("right", window.x + window.width / 2 < player.width / 2);
    const scale = OVERVIEW_PX / player.width;
    [overview.width, overview.height] = [OVERVIEW_PX, Math.ceil(player.height * scale)];
    const context = pen(overview);
    context.imageSmoothingQuality = "high";
    context.scale(scale, scale);
    context.drawImage(canvas, 0, 0, frameWidth, (canvas.height * frameWidth) / canvas.width);
    context.strokeStyle = "#585e6b";
    context.lineWidth = 3 / scale;
    context.strokeRect(window.x, window.y, window.width, window.height);
  }

  /**
   * Places the canvas, and draws the geometry of these builds over it.
   * @param {BuildFrames[]} playable
   * @param {State} state
   */
  frame(playable, state) {
    const window = shownWindow(this.player);
    const sizes = playable.map((build) => build.size(state.pair[build.role]));
    const width = Math.max(...sizes.map((size) => size.width));
    const scale = this.screen.clientWidth / window.width;
    Object.assign(this.canvas.style, {
      left: percent(-window.x / window.width),
      top: percent(-window.y / window.height),
      width: percent(width / window.width),
    });
    this.#paintOverview(window, width);
    const sketch = new Sketch(window, scale);
    const build = playable.at(-1);
    if (state.geometry && build) annotate(sketch, this.player, build, state.pair[build.role]);
    this.drawing.replaceChildren(...sketch.finish());

    const { axis, at } = state.scan;
    const [subject = window] = state.moment ? momentRects(state.moment, this.player.playable) : [];
    const inTheWay =
      axis === "row" ? subject.x < window.x + window.width / 5 : subject.y < window.y + window.height / 5;
    this.scanLine.className = `scan-line ${axis} ${inTheWay ? "far" : ""}`;
    this.scanLine.hidden = !state.geometry || !this.player.durationMs;
    this.scanLine.style.top = axis === "row" ? percent((at + 0.5 - window.y) / window.height) : "0";
    this.scanLine.style.left = axis === "row" ? "0" : percent((at + 0.5 - window.x) / window.width);

    const frames = playable.map((shown) => state.pair[shown.role]);
    const times = playable.map((shown) => milliseconds(shown.ms(state.pair[shown.role])));
    this.element.dataset["frame"] = frames.join();
    this.time.textContent = this.player.durationMs ? [...new Set(times)].join(" and ") : "";
    const failing = playable.some((shown) => this.player.violationsAt(shown, state.pair[shown.role]).length);
    this.element.classList.toggle("failing", failing);
  }
}

/**
 * The part of the page on show: all of it, or a close-up of the chosen moment.
 * @param {Player} player
 * @returns {Rect}
 */
export function shownWindow(player) {
  const { width, height, playable, state } = player;
  const escaped =
    (state.geometry || state.zoom) && state.moment?.requirement?.kind === "geometry-fits" && state.moment.violation?.rect;
  const whole = escaped ? widened(width, height, escaped) : { x: 0, y: 0, width, height };
  const rects = state.zoom && state.moment ? momentRects(state.moment, playable) : [];
  if (!rects.length) return whole;
  const left = rects.reduce((least, rect) => Math.min(least, rect.x), Infinity);
  const top = rects.reduce((least, rect) => Math.min(least, rect.y), Infinity);
  const right = rects.reduce((most, rect) => Math.max(most, rect.x + rect.width), -Infinity);
  const bottom = rects.reduce((most, rect) => Math.max(most, rect.y + rect.height), -Infinity);
  const needed = Math.max((right - left + 2 * ZOOM_MARGIN_PX) / width, (bottom - top + 2 * ZOOM_MARGIN_PX) / height);
  if (needed > 0.8) return whole;
  const share = Math.max(needed, 1 / MAX_ZOOM);
  const viewport = player.lead.size(state.moment?.pair[player.lead.role] ?? 0);
  /**
   * It keeps to the viewport, except on a side where its subject does not.
   * @param {number} from
   * @param {number} to
   * @param {number} size
   * @param {number} limit
   */
  const start = (from, to, size, limit) =>
    clamp((from + to - size) / 2, from < 0 ? -Infinity : 0, to > limit ? Infinity : limit - size);
  return {
    x: start(left, right, width * share, viewport.width),
    y: start(top, bottom, height * share, viewport.height),
    width: width * share,
    height: height * share,
  };
}

/**
 * The viewport with room for what has left it, as far as that leaves the page readable.
 * @param {number} width
 * @param {number} height
 * @param {Rect} rect
 */
function widened(width, height, rect) {
  const [x, y] = [clamp(rect.x, -width / 2, 0), clamp(rect.y, -height / 2, 0)];
  const right = clamp(rect.x + rect.width, width, 1.5 * width);
  const bottom = clamp(rect.y + rect.height, height, 1.5 * height);
  const share = 1.04 * Math.max((right - x) / width, (bottom - y) / height);
  const size = { width: width * share, height: height * share };
  return { x: (x + right - size.width) / 2, y: (y + bottom - size.height) / 2, ...size };
}

/** @param {BuildFrames} build */
export function buildName(build) {
  return [
    el("strong", {}, build.title),
    el("span", { class: "build", title: build.side.name }, el("bdi", { dir: "ltr" }, build.side.name)),
  ];
}

/** @param {Player} player */
export function stage(player) {
  const shown = player.playable.map((build) => ({
    build,
    pane: new Pane(player, build.title, ...buildName(build)),
    // Both builds are decoded here first, so that the panes never show frames of two different moments.
    buffer: el("canvas"),
  }));
  const legend = el("span", { class: "legend" });
  const both = new Pane(player, "Blended", legend);
  const element = el("div", { class: "stage" }, [...shown.map(({ pane }) => pane.element), both.element]);
  element.style.setProperty("--aspect", String(player.width / player.height));
  const [first, second] = shown;
  const isVideo = player.lead.side.timesMs && player.durationMs;

  /** @param {State} state */
  const present = (state) => {
    const blended = state.view !== "side";
    both.element.hidden = !blended;
    for (const { pane } of shown) pane.element.hidden = blended;
    if (blended && first && second) {
      blendFrames(both.canvas, state.view, first.buffer, second.buffer, isVideo ? CODEC_NOISE_LEVELS : 0);
      legend.replaceChildren(...blendLegend(state.view, first.build.title, second.build.title));
      return both.frame(player.playable, state);
    }
    for (const { build, pane, buffer } of shown) {
      [pane.canvas.width, pane.canvas.height] = [buffer.width, buffer.height];
      pen(pane.canvas).drawImage(buffer, 0, 0);
      pane.frame([build], state);
    }
  };

  // While one pair is being decoded, only the latest request is kept: fast scrubbing never builds up a queue.
  let [busy, stale] = [false, false];
  const render = async () => {
    stale = true;
    if (busy) return;
    busy = true;
    element.ariaBusy = "true";
    try {
      while (stale) {
        stale = false;
        const { state } = player;
        await Promise.all(shown.map(({ build, buffer }) => paintFrame(buffer, build, state.pair[build.role])));
        present(state);
      }
    } finally {
      busy = false;
      element.ariaBusy = "false";
    }
  };
  player.watch(["pair", "moment", "view", "scan", "geometry", "zoom"], render);
  new ResizeObserver(() => requestAnimationFrame(render)).observe(element);
  return element;
}

/** @param {State["view"]} view @param {string} before @param {string} after */
function blendLegend(view, before, after) {
  /** @param {string} colour @param {string} words */
  const key = (colour, words) => el("span", {}, el("i", { style: `background: ${colour}` }), words);
  if (view === "overlay") return [el("span", {}, `${before} and ${after.toLowerCase()}, each half transparent`)];
  if (view === "difference") return [key("#e11d48", "Pixels that differ")];
  return [key("#f0f", before), key("#0f0", after), key("#fff", "Both")];
}
