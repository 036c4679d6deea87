// Everything that the report says about a case, each with the pair of frames that shows it.

/** @import { Case, Mark, Moment, Pair, Rect, Scan } from "../types.js" */
/** @import { BuildFrames } from "./build-frames.js" */
import { pairWith } from "./frame-pairs.js";

/** @param {Case} data @param {BuildFrames[]} playable @param {BuildFrames} lead @returns {Moment[]} */
export function findMoments(data, playable, lead) {
  /** @param {Moment["kind"]} kind @param {Mark} mark @param {number} index @returns {Moment} */
  const marked = (kind, mark, index) => ({
    id: `${kind}-${index}`,
    kind,
    words: mark.words,
    pair: pairWith(playable, lead, lead.clamped(mark.frame)),
    role: lead.role,
    fromMs: lead.ms(mark.frame),
    toMs: lead.ms(mark.end ?? mark.frame),
  });
  /** @type {Pair} */
  const lastPair = [0, 0];
  for (const build of playable) lastPair[build.role] = build.last;

  return [
    ...playable.toReversed().flatMap((build) => violationMoments(data, playable, build)),
    ...findingMoments(data),
    ...lead.side.actions.map((mark, index) => ({
      ...marked("action", mark, index),
      idle: mark.idle,
      problem: lead.side.result?.actions[index]?.problem,
    })),
    ...lead.side.requests.map((mark, index) => marked("request", mark, index)),
    ...(data.diff?.checkpoints.length
      ? checkpointMoments(data, playable, lead)
      : lead.side.checkpoints.map((mark, index) => marked("checkpoint", mark, index))),
    { ...marked("end", { frame: lead.last, words: "The last frame of each build" }, 0), pair: lastPair },
  ];
}

/** @param {Case} data @param {BuildFrames[]} playable @param {BuildFrames} build @returns {Moment[]} */
function violationMoments(data, playable, build) {
  return (build.side.result?.requirements ?? []).flatMap((requirement) => {
    const stated = data.stated[requirement.index];
    const anchors = [stated?.["anchor"] ?? stated?.["with"] ?? []].flat().map(String);
    return requirement.violations.map((violation, index) => ({
      id: `${build.title.toLowerCase()}-${requirement.index}-${index}`,
      kind: /** @type {const} */ ("violation"),
      words: violation.message,
      pair: pairWith(playable, build, violation.fromFrame ?? violation.frame),
      role: build.role,
      fromMs: build.ms(violation.fromFrame ?? violation.frame),
      toMs: build.ms(violation.frame),
      target: requirement.target ?? requirement.key,
      anchors,
      requirement,
      violation,
    }));
  });
}

/** @param {Case} data @returns {Moment[]} */
function findingMoments(data) {
  return (data.diff?.findings ?? []).map((finding, index) => ({
    id: `finding-${index}`,
    kind: "finding",
    words: finding.sentence,
    pair: [finding.baselineFrame, finding.candidateFrame],
    role: 1,
    fromMs: finding.fromMs,
    toMs: finding.toMs,
    target: finding.target,
    regions: [finding.region],
    finding,
  }));
}

/** @param {Case} data @param {BuildFrames[]} playable @param {BuildFrames} lead @returns {Moment[]} */
function checkpointMoments(data, playable, lead) {
  return (data.diff?.checkpoints ?? []).map((checkpoint, index) => {
    const frames = [checkpoint.baselineFrame, checkpoint.candidateFrame];
    const build = playable.findLast(({ role }) => frames[role] !== null) ?? lead;
    const frame = frames[build.role] ?? build.last;
    const nearest = pairWith(playable, build, frame);
    return {
      id: `checkpoint-${index}`,
      kind: "checkpoint",
      words: checkpoint.name,
      pair: [frames[0] ?? nearest[0], frames[1] ?? nearest[1]],
      role: build.role,
      fromMs: build.ms(frame),
      toMs: build.ms(frame),
      regions: checkpoint.regions,
      checkpoint,
    };
  });
}

/**
 * What the report opens on: the cause that the verdict names, or else the first thing worth seeing.
 * @param {Moment[]} moments
 * @param {string} summary
 */
export function openingMoment(moments, summary) {
  const notable = moments.filter(
    ({ violation, problem, finding, checkpoint }) =>
      violation ?? problem ?? finding ?? (checkpoint && checkpoint.verdict !== "unchanged"),
  );
  return (
    notable.find(({ problem, words, checkpoint }) => !checkpoint && summary.includes(problem ?? words)) ?? notable[0]
  );
}

/**
 * Whether it is a displacement too small to take in on a whole frame.
 * @param {Moment | undefined} moment
 * @param {number} width
 */
export function isSubtle(moment, width) {
  const offsetPx = moment?.violation?.offsetPx ?? Math.hypot(moment?.finding?.dx ?? 0, moment?.finding?.dy ?? 0);
  return moment?.requirement?.kind !== "geometry-fits" && width > 600 && offsetPx > 0 && offsetPx < width / 8;
}

/**
 * The rectangles that a moment is about, the offending one first.
 * @param {Moment} moment
 * @param {BuildFrames[]} playable
 */
export function momentRects(moment, playable) {
  const { rect, expected, anchor } = moment.violation ?? {};
  const targets = playable.flatMap((build) => build.matches(moment.target, moment.pair[build.role]));
  // The viewport's bounds say nothing about where to look.
  const local = moment.requirement?.kind !== "geometry-fits";
  const rects = [rect, ...(moment.regions ?? []), ...targets.map((match) => match.rect), local && expected, anchor];
  return rects.flatMap((found) => (found ? [found] : []));
}

/**
 * A scan line through what went wrong, along the direction in which it went wrong.
 * @param {Moment | undefined} moment
 * @param {BuildFrames[]} playable
 * @param {BuildFrames} lead
 * @param {Scan["axis"]} [axis] The direction, if the user has chosen one.
 * @returns {Scan}
 */
export function scanThrough(moment, playable, lead, axis) {
  const busiest = Object.values(lead.side.targets).sort((a, b) => b.length - a.length)[0];
  const [x = 0, y = 0, width = lead.width, height = lead.height] =
    busiest?.findLast(([, matches]) => matches.length)?.[1][0]?.[0] ?? [];
  const rect = (moment && momentRects(moment, playable)[0]) ?? { x, y, width, height };
  const { dx = 0, dy = 0 } = moment?.finding ?? {};
  const expected = moment?.violation?.expected;
  const vertical = expected ? overhang(rect, expected).vertical : Math.abs(dy) > Math.abs(dx);
  /**
   * The middle of the part that is on screen.
   * @param {number} from
   * @param {number} size
   * @param {number} limit
   */
  const middle = (from, size, limit) =>
    Math.max(0, Math.min(Math.floor((Math.max(from, 0) + Math.min(from + size, limit)) / 2), limit - 1));
  return (axis ? axis === "column" : vertical)
    ? { axis: "column", at: middle(rect.x, rect.width, lead.width) }
    : { axis: "row", at: middle(rect.y, rect.height, lead.height) };
}

/**
 * The edge at which a rectangle sticks furthest out of its bounds: from the bounds' edge to its own.
 * @param {Rect} rect
 * @param {Rect} bounds
 */
export function overhang(rect, bounds) {
  const edges = [
    { vertical: false, from: bounds.x, to: rect.x, sign: -1 },
    { vertical: false, from: bounds.x + bounds.width, to: rect.x + rect.width, sign: 1 },
    { vertical: true, from: bounds.y, to: rect.y, sign: -1 },
    { vertical: true, from: bounds.y + bounds.height, to: rect.y + rect.height, sign: 1 },
  ];
  return edges.reduce((worst, edge) =>
    (edge.to - edge.from) * edge.sign > (worst.to - worst.from) * worst.sign ? edge : worst,
  );
}
