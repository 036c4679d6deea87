// Which geometry to draw over a frame, and what to call it.

/** @import { Moment, Rect } from "../types.js" */
/** @import { Player } from "../state/player.js" */
/** @import { BuildFrames } from "../state/build-frames.js" */
/** @import { Point, Sketch } from "./overlay.js" */
import { overhang } from "../state/moments.js";
import { clamp, pixels, valueAt } from "../numbers.js";
import { coveredArea } from "./overlay.js";

/**
 * Whether a frame is one of those that a moment speaks of.
 * @param {Moment} moment
 * @param {number} frame
 * @param {BuildFrames} build
 */
export function shows(moment, frame, build) {
  if (frame === moment.pair[build.role]) return true;
  const lasts = moment.kind === "finding" || moment.kind === "violation";
  return lasts && moment.fromMs - 1 <= build.ms(frame) && build.ms(frame) <= moment.toMs + 1;
}

/**
 * What a violation's rectangles stand for, where that is not the target, its anchor and its rightful place.
 * @type {Record<string, { offender?: string, expected?: string, anchor?: string }>}
 */
const MEANINGS = {
  "focus-valid": { offender: "focus" },
  "focus-returns": { offender: "focus", expected: "focus should be here" },
  "focus-trapped": { offender: "focus", expected: "focus must stay inside" },
  "geometry-fits": { expected: "must stay inside" },
  "no-jump": { expected: "one frame earlier" },
  "no-overlap": { anchor: "overlapped" },
  "single-interactive": { offender: "takes input", anchor: "takes input too" },
};

/** @param {Sketch} sketch @param {Player} player @param {BuildFrames} build @param {number} frame */
export function annotate(sketch, player, build, frame) {
  const { moment: chosen, pair } = player.state;
  const here = player.violationsAt(build, frame);
  const broken = here.find((found) => found === chosen) ?? here[0];
  const moment = broken ?? chosen;
  const { rect, expected, anchor, offsetPx } = broken?.violation ?? {};
  const kind = moment?.requirement?.kind ?? "";
  const meaning = MEANINGS[kind] ?? {};
  const aboutFocus = meaning.offender === "focus";

  const focus = valueAt(build.side.focus, frame);
  const focusWords = `focus: ${focus?.[1] ?? "nothing"}`;
  if (focus && !(aboutFocus && rect)) {
    const [x, y, width, height] = focus[0];
    const ring = { x, y, width, height };
    // On an element that is named anyway, one more label would only crowd.
    const named = [moment?.target, ...(moment?.anchors ?? [])].flatMap((name) => build.matches(name, frame));
    const crowded = !aboutFocus && named.some((match) => coveredArea(ring, [match.rect]));
    sketch.box(ring, "focus", aboutFocus ? focusWords : crowded ? undefined : "focus");
  } else if (aboutFocus && !rect) {
    sketch.box({ ...sketch.window, width: 0, height: 0 }, broken ? "offender" : "focus", focusWords);
  }

  const anchors = (moment?.anchors ?? []).flatMap((name) =>
    build.matches(name, frame).map((match) => ({ name, ...match })),
  );
  for (const found of anchors) sketch.box(found.rect, "anchor", found.name);
  if (anchor && !anchors.some((found) => nearlySame(found.rect, anchor)))
    sketch.box(anchor, "anchor", meaning.anchor ?? "anchor");

  const required = (build.side.result?.requirements ?? []).map(({ target, key }) => target ?? key);
  const targets = (moment?.violation ?? moment?.finding) ? [moment?.target] : new Set(required);
  for (const target of targets) {
    for (const match of build.matches(target, frame)) {
      if ([rect, anchor].some((drawn) => drawn && nearlySame(drawn, match.rect))) continue;
      sketch.box(
        match.rect,
        broken && !rect && !aboutFocus ? "offender" : "target",
        moment?.finding ? undefined : target,
      );
    }
  }

  if (expected) sketch.box(expected, "expected", meaning.expected ?? "should be here");
  if (rect) sketch.box(rect, "offender", aboutFocus ? focusWords : (meaning.offender ?? moment?.target));
  const ends = rect && offsetPx && rulerEnds(kind, rect, expected, anchor);
  if (ends) sketch.ruler(...ends, pixels(offsetPx));
  if (chosen?.regions && shows(chosen, pair[player.lead.role], player.lead)) drawRegions(sketch, chosen, build);
  const pointer = valueAt(build.side.pointer, frame);
  if (pointer) sketch.pointer(pointer);
}

/** @param {Sketch} sketch @param {Moment} moment @param {BuildFrames} build */
function drawRegions(sketch, { regions = [], finding }, build) {
  for (const region of regions) sketch.box(region, "region", build.role ? finding?.label : undefined);
  const { dx = 0, dy = 0, region } = finding ?? {};
  if (!region || !build.role || !(dx || dy)) return;
  const [x, y] = [region.x + region.width / 4, region.y];
  const way = Math.abs(dy) >= Math.abs(dx) ? (dy > 0 ? "lower" : "higher") : dx > 0 ? "right" : "left";
  const [fromX, fromY] = dy < 0 ? [x, y - dy] : [x, y];
  const words = dx && dy ? pixels(Math.hypot(dx, dy)) : `${pixels(Math.abs(dx + dy))} ${way}`;
  sketch.ruler([fromX, fromY], [fromX + dx, fromY + dy], words);
}

/**
 * The span that a violation's offset measures.
 * @param {string} kind
 * @param {Rect} rect
 * @param {Rect | undefined} expected
 * @param {Rect | undefined} anchor
 * @returns {[Point, Point] | undefined}
 */
function rulerEnds(kind, rect, expected, anchor) {
  if (expected && kind === "no-jump") return [centre(expected), centre(rect)];
  if (expected) {
    const { vertical, from, to } = overhang(rect, expected);
    const [x, y] = [rect.x + rect.width, rect.y + rect.height];
    return [vertical ? [x, from] : [from, y], vertical ? [x, to] : [to, y]];
  }
  if (!anchor || kind !== "geometry-anchored") return undefined;
  const near = nearestIn(rect, centre(anchor));
  return [nearestIn(anchor, near), near];
}

/** @param {Rect} rect @returns {Point} */
const centre = (rect) => [rect.x + rect.width / 2, rect.y + rect.height / 2];

/** @param {Rect} rect @param {Point} point @returns {Point} */
const nearestIn = (rect, [x, y]) => [clamp(x, rect.x, rect.x + rect.width), clamp(y, rect.y, rect.y + rect.height)];

/** @param {Rect} one @param {Rect} other */
const nearlySame = (one, other) =>
  Math.hypot(one.x - other.x, one.y - other.y, one.width - other.width, one.height - other.height) < 0.1;
