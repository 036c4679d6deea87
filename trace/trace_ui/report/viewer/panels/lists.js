// The findings, the steps of the session, the checkpoints and the command.

/** @import { Moment } from "../types.js" */
/** @import { Player } from "../state/player.js" */
/** @import { BuildFrames } from "../state/build-frames.js" */
import { button, card, el, pen } from "../dom.js";
import { milliseconds } from "../numbers.js";
import { paintFrame } from "../drawing/painter.js";

const THUMBNAIL_PX = 480;

/** @type {import("../types.js").Review | null} */
const review = JSON.parse(document.getElementById("review")?.textContent ?? "null");

/** @param {{ sentence: string }} opinion */
const opinionLine = ({ sentence }) => el("p", { class: "opinion" }, sentence);

export function reviewCard() {
  if (!review) return null;
  const standings = review.standings.map(({ status, sentence }) =>
    el("li", {}, el("span", { class: `chip ${status === "reliable" ? "pass" : "violation"}` }, status), " ", sentence),
  );
  const words = standings.length ? "They come from a model or a person, and change no verdict." : "No answers yet.";
  return card(
    "Second opinions",
    "review",
    el("p", { class: "quiet" }, words),
    review.unseen.map(opinionLine),
    el("ul", {}, standings),
  );
}

/** @param {Player} player */
export function findingsCard(player) {
  const { diff, summary } = player.data;
  if (!diff || (diff.summary === summary && !diff.findings.length)) return null;
  const items = player.momentsOf("finding").map((moment) => {
    const { label = "", claimed } = moment.finding ?? {};
    const claim =
      claimed !== undefined &&
      el("span", { class: `chip ${claimed ? "pass" : "violation"}` }, claimed ? "claimed" : "unclaimed");
    const chip = el("span", { class: "chip finding" }, label);
    const reviewed = review?.findings.find(
      ({ finding: { sentence, proof, scenario = player.data.name } }) =>
        sentence === moment.words && proof === moment.finding?.proof && scenario === player.data.name,
    );
    const link = player.link(moment, { class: "sentence" }, chip, " ", claim, " ", moment.words);
    return el("li", {}, link, reviewed?.opinions.map(opinionLine));
  });
  const list = items.length > 0 && el("ul", { class: "scrolls" }, items);
  return card(
    "What looks different",
    "findings",
    list,
    diff.summary !== summary && el("p", { class: "quiet" }, diff.summary),
  );
}

/** @param {Player} player */
export function stepsCard(player) {
  const moments = player.moments.filter(
    ({ kind, idle }) => !idle && ["action", "request", "checkpoint"].includes(kind),
  );
  // A checkpoint names the frame before any input that has the same time.
  moments.sort((a, b) => a.fromMs - b.fromMs || Number(b.kind === "checkpoint") - Number(a.kind === "checkpoint"));
  const items = moments.map((moment) => {
    const time = el("span", { class: "time" }, milliseconds(moment.fromMs));
    const words = el(
      "span",
      {},
      moment.kind === "checkpoint" && "checkpoint ",
      moment.words,
      moment.problem && el("strong", {}, ` Not done: ${moment.problem}`),
    );
    return el("li", {}, player.link(moment, { class: `step ${moment.kind}` }, time, words));
  });
  return items.length ? card("Session", "steps", el("ol", { class: "scrolls" }, items)) : null;
}

/** @param {Player} player */
export function checkpointsCard(player) {
  const items = player.momentsOf("checkpoint").map((moment, index) => {
    const { verdict, mismatchPercentage, reason } = moment.checkpoint ?? {};
    const share = mismatchPercentage ? ` ${Number(mismatchPercentage.toPrecision(2))}%` : "";
    const look = verdict === "unchanged" ? "pass" : "finding";
    const chip = verdict && el("span", { class: `chip ${look}` }, verdict.replace("-", " ") + share);
    const title = el("span", { class: "title" }, el("strong", {}, `${index + 1}. ${moment.words}`), chip);
    const pictures = el(
      "span",
      { class: "thumbnails" },
      player.playable.map((build) => thumbnail(moment, build)),
    );
    return el("li", {}, player.link(moment, {}, title, pictures, reason && el("span", { class: "quiet" }, reason)));
  });
  return items.length ? card("Checkpoints", "checkpoints", el("ol", {}, items)) : null;
}

/**
 * Painted when it first scrolls into view.
 * @param {Moment} moment
 * @param {BuildFrames} build
 */
function thumbnail({ checkpoint, pair, regions = [] }, build) {
  const absent = checkpoint && (build.role ? checkpoint.candidateFrame : checkpoint.baselineFrame) === null;
  if (absent) return el("span", { class: "quiet" }, `${build.title}: not there`);
  const { width, height } = build.size(pair[build.role]);
  const scale = THUMBNAIL_PX / Math.max(width, height);
  const canvas = el("canvas", { width: Math.ceil(width * scale), height: Math.ceil(height * scale) });
  const observer = new IntersectionObserver(async (entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    const full = el("canvas");
    await paintFrame(full, build, pair[build.role]);
    const context = pen(canvas);
    context.imageSmoothingQuality = "high";
    context.drawImage(full, 0, 0, canvas.width, canvas.height);
    context.scale(scale, scale);
    context.strokeStyle = "#d97706";
    context.lineWidth = 4 / scale;
    for (const region of regions) context.strokeRect(region.x, region.y, region.width, region.height);
  });
  observer.observe(canvas);
  return el("span", { class: "quiet" }, canvas, build.title);
}

/** @param {string} command */
export function commandCard(command) {
  const code = el(
    "code",
    {},
    command.split(/( )/).map((word) => (word === " " ? word : el("span", {}, word))),
  );
  const copy = button({}, "Copy", async () => {
    // Where the clipboard is not allowed, the selection is left for the user to copy.
    getSelection()?.selectAllChildren(code);
    await navigator.clipboard?.writeText(command).then(
      () => (copy.textContent = "Copied"),
      () => (copy.textContent = "Selected"),
    );
  });
  return card("Reproduce", "command", copy, code);
}
