// Turns patches into pixels. Only a bounded number of them is ever kept decoded.

/** @import { Patch, Scan } from "../types.js" */
/** @import { BuildFrames } from "../state/build-frames.js" */
import { pen } from "../dom.js";

const DECODED_BUDGET_BYTES = 64 * 2 ** 20;
const PAPER = "#fbfbfc";

/** In order of last use. @type {Map<Patch, { bitmap: Promise<ImageBitmap>, users: number }>} */
const decoded = new Map();
let decodedBytes = 0;

/** @param {Patch} patch */
function borrow(patch) {
  let entry = decoded.get(patch);
  if (!entry) {
    const text = atob(patch[4]);
    const bytes = new Uint8Array(text.length);
    for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
    entry = { bitmap: createImageBitmap(new Blob([bytes])), users: 0 };
    decodedBytes += patch[2] * patch[3] * 4;
  }
  decoded.delete(patch);
  decoded.set(patch, entry);
  entry.users++;
  return entry;
}

function evict() {
  for (const [patch, entry] of decoded) {
    if (decodedBytes <= DECODED_BUDGET_BYTES) return;
    if (entry.users) continue;
    decoded.delete(patch);
    decodedBytes -= patch[2] * patch[3] * 4;
    void entry.bitmap.then((bitmap) => bitmap.close());
  }
}

/** @typedef {(ImageBitmap | undefined)[]} Bitmaps */
/**
 * Calls `draw` once, when all the patches are decoded.
 * @param {Patch[]} patches
 * @param {(bitmaps: Bitmaps) => void} draw
 */
async function withBitmaps(patches, draw) {
  const entries = patches.map(borrow);
  try {
    draw(await Promise.all(entries.map((entry) => entry.bitmap)));
  } finally {
    for (const entry of entries) entry.users--;
    evict();
  }
}

/** @param {BuildFrames} build @param {number} frame */
function layersOf(build, frame) {
  const patches = (build.picture(frame)?.[2] ?? []).map((index) => build.data.patches[index]);
  return patches.filter((patch) => patch !== undefined);
}

/**
 * Sizes the canvas to a frame and paints it: its picture or, without frames, its rectangles.
 * @param {HTMLCanvasElement} canvas
 * @param {BuildFrames} build
 * @param {number} frame
 */
export async function paintFrame(canvas, build, frame) {
  const picture = build.picture(frame);
  if (!picture) return paintRectangles(canvas, build, frame);
  const layers = layersOf(build, frame);
  await withBitmaps(layers, (bitmaps) => {
    [canvas.width, canvas.height] = picture;
    layers.forEach(([x, y], index) => bitmaps[index] && pen(canvas).drawImage(bitmaps[index], x, y));
  });
}

/**
 * Paints one line of a frame across rows of a slit scan. A column is laid on its side.
 * @param {CanvasRenderingContext2D} context
 * @param {BuildFrames} build
 * @param {number} frame
 * @param {Scan} scan
 * @param {{ top: number, rows: number, wanted: () => boolean }} band
 */
export async function paintLine(context, build, frame, scan, { top, rows, wanted }) {
  const { width, height, density } = build.size(frame);
  const line = Math.floor(scan.at * density);
  /** @type {(x: number, y: number, width: number, height: number) => boolean} */
  const crosses = (x, y, w, h) => (scan.axis === "row" ? y <= line && line < y + h : x <= line && line < x + w);
  const layers = layersOf(build, frame).filter(([x, y, w, h]) => crosses(x, y, w, h));
  await withBitmaps(layers, (bitmaps) => {
    if (!wanted()) return;
    context.save();
    context.imageSmoothingEnabled = false;
    context.clearRect(0, top, context.canvas.width, rows);
    if (scan.axis === "column") context.setTransform(0, 1, 1, 0, 0, 0);
    layers.forEach(([x, y, w, h], index) => {
      const bitmap = bitmaps[index];
      if (bitmap && scan.axis === "row") context.drawImage(bitmap, 0, line - y, w, 1, x, top, w, rows);
      else if (bitmap) context.drawImage(bitmap, line - x, 0, 1, h, top, y, rows, h);
    });
    if (!build.side.pictures) {
      const page = { x: 0, y: 0, width, height, fill: PAPER };
      for (const { x, y, width: w, height: h, fill } of [page, ...blocks(build, frame)]) {
        context.fillStyle = fill;
        if (!crosses(x, y, w, h)) continue;
        if (scan.axis === "row") context.fillRect(x, top, w, rows);
        else context.fillRect(top, y, rows, h);
      }
    }
    context.restore();
  });
}

/**
 * A coloured block for each visible match, the largest first.
 * @param {BuildFrames} build
 * @param {number} frame
 */
function blocks(build, frame) {
  const found = Object.keys(build.side.targets).flatMap((name) => {
    const hue = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
    return build.matches(name, frame).map(({ rect, opacity, state }) => ({
      ...rect,
      words: state === null ? name : `${name}: ${state}`,
      fill: `hsl(${hue} 55% 62% / ${0.08 + 0.4 * opacity})`,
    }));
  });
  return found.sort((a, b) => b.width * b.height - a.width * a.height);
}

/** @param {HTMLCanvasElement} canvas @param {BuildFrames} build @param {number} frame */
function paintRectangles(canvas, build, frame) {
  const size = build.size(frame);
  [canvas.width, canvas.height] = [size.width, size.height];
  const context = pen(canvas);
  context.fillStyle = PAPER;
  context.fillRect(0, 0, size.width, size.height);
  context.font = "16px system-ui, sans-serif";
  context.textAlign = "center";
  context.textBaseline = "middle";
  context.strokeStyle = "#6b7280";
  for (const { x, y, width, height, words, fill } of blocks(build, frame)) {
    context.fillStyle = fill;
    context.fillRect(x, y, width, height);
    context.strokeRect(x, y, width, height);
    context.fillStyle = "#1f2937";
    context.fillText(words, x + width / 2, y + Math.min(height / 2, 20), Math.max(width - 6, 1));
  }
}
