// Two frames in one picture.

/** @import { View } from "../types.js" */
import { el, pen } from "../dom.js";

/**
 * @param {HTMLCanvasElement} canvas
 * @param {View} view
 * @param {HTMLCanvasElement} baseline
 * @param {HTMLCanvasElement} candidate
 * @param {number} noiseLevels Differences up to this are a video codec's, and are not shown.
 */
export function blendFrames(canvas, view, baseline, candidate, noiseLevels) {
  const width = (canvas.width = Math.max(baseline.width, candidate.width));
  const height = (canvas.height = Math.max(baseline.height, candidate.height));
  const context = pen(canvas);
  if (view === "overlay") {
    context.drawImage(baseline, 0, 0);
    context.globalAlpha = 0.5;
    context.drawImage(candidate, 0, 0);
    return;
  }
  const [one, other] = [channels(baseline, width, height), channels(candidate, width, height)];
  const image = context.createImageData(width, height);
  if (view === "difference") paintDifference(image.data, one, other, noiseLevels);
  else paintEdges(image.data, one, other, width);
  context.putImageData(image, 0, 0);
}

/** @param {HTMLCanvasElement} frame @param {number} width @param {number} height */
function channels(frame, width, height) {
  const context = pen(el("canvas", { width, height }));
  context.drawImage(frame, 0, 0);
  return context.getImageData(0, 0, width, height).data;
}

/** @param {Uint8ClampedArray} one @param {number} at @param {Uint8ClampedArray} other @param {number} otherAt */
function distance(one, at, other, otherAt) {
  let most = 0;
  for (let channel = 0; channel < 4; channel++) {
    most = Math.max(most, Math.abs((one[at + channel] ?? 0) - (other[otherAt + channel] ?? 0)));
  }
  return most;
}

/**
 * Red where the frames differ, stronger the more they do, over a pale copy of the candidate.
 * @param {Uint8ClampedArray} out
 * @param {Uint8ClampedArray} one
 * @param {Uint8ClampedArray} other
 * @param {number} noiseLevels
 */
function paintDifference(out, one, other, noiseLevels) {
  for (let at = 0; at < out.length; at += 4) {
    const change = distance(one, at, other, at);
    const pale = 205 + (other[at + 1] ?? 0) / 5.1;
    const red = change > noiseLevels ? Math.min(0.15 + change / 48, 1) : 0;
    out[at] = pale + (225 - pale) * red;
    out[at + 1] = pale + (29 - pale) * red;
    out[at + 2] = pale + (72 - pale) * red;
    out[at + 3] = 255;
  }
}

/**
 * The baseline's edges in magenta and the candidate's in green, which add up to white.
 * @param {Uint8ClampedArray} out
 * @param {Uint8ClampedArray} one
 * @param {Uint8ClampedArray} other
 * @param {number} width
 */
function paintEdges(out, one, other, width) {
  const stride = width * 4;
  /** @param {Uint8ClampedArray} frame @param {number} at */
  const edge = (frame, at) => {
    const across = at % stride ? distance(frame, at, frame, at - 4) : 0;
    const down = at >= stride ? distance(frame, at, frame, at - stride) : 0;
    return (Math.max(across, down) - 2) * 12;
  };
  for (let at = 0; at < out.length; at += 4) {
    out[at] = out[at + 2] = edge(one, at);
    out[at + 1] = edge(other, at);
    out[at + 3] = 255;
  }
}
