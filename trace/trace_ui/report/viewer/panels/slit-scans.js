// Slit scans: one line of pixels from every frame, stacked in time order with the oldest on top.

/** @import { Rect, Scan } from "../types.js" */
/** @import { Player } from "../state/player.js" */
/** @import { BuildFrames } from "../state/build-frames.js" */
import { card, choice, el, pen, svg, toggle } from "../dom.js";
import { clamp, percent, seconds, stretches, ticks } from "../numbers.js";
import { paintLine } from "../drawing/painter.js";
import { keepFramesInSight } from "./dock.js";
import { buildName, shownWindow } from "./stage.js";
import { pairWith } from "../state/frame-pairs.js";

/** The tallest canvas that every browser draws. */
const MAX_ROWS = 16384;
const STRETCHED_ROW_PX = 8;
const ROWS_AT_A_GLANCE = 150;
const PARALLEL_DECODES = 8;

class Slit {
  /** @param {Player} player @param {BuildFrames} build @param {number} rowMs @param {number} rows */
  constructor(player, build, rowMs, rows) {
    this.player = player;
    this.build = build;
    this.rowMs = rowMs;
    this.rows = rows;
    this.canvas = el("canvas", { role: "img", "aria-label": `${build.title} slit scan`, height: rows });
    this.drawing = svg("svg", { preserveAspectRatio: "none", "aria-hidden": "true" });
    this.element = el("div", { class: "slit", "data-slit": build.title.toLowerCase() }, this.canvas, this.drawing);
    this.element.addEventListener("click", ({ clientY }) => {
      const { y, height } = this.element.getBoundingClientRect();
      const frame = build.frameAt((Math.floor(((clientY - y) / height) * rows) + 0.49) * rowMs);
      player.seek(player.steps.pair(player.steps.indexOf(pairWith(player.playable, build, frame), build.role)));
    });
  }

  /**
   * The first row that shows a frame.
   * @param {number} frame
   * @returns {number}
   */
  row(frame) {
    return frame > this.build.last ? this.row(this.build.last) + 1 : Math.round(this.build.ms(frame) / this.rowMs);
  }

  /** Paints over the old scan, so that dragging the line never blanks it. @param {Scan} scan */
  async paint(scan) {
    const { canvas, build, player } = this;
    const width = Math.round((scan.axis === "row" ? player.width : player.height) * build.size(0).density);
    if (canvas.width !== width) canvas.width = width;
    const wanted = () => player.state.scan === scan && canvas.isConnected;
    const changes = build.side.pictures ?? build.changes().map((frame) => /** @type {[number, number]} */ ([frame, 0]));
    // In a long session, the part around the shown frame is ready well before the rest.
    const now = player.state.pair[build.role];
    const bands = stretches(changes, build.count)
      .sort((a, b) => Math.abs(a.from - now) - Math.abs(b.from - now))
      .values();
    this.element.ariaBusy = "true";
    // The element joins the page just after it is made.
    await Promise.resolve();
    const work = async () => {
      for (const { from, to } of bands) {
        if (!wanted()) return;
        const [top, rows] = [this.row(from), this.row(to) - this.row(from)];
        if (rows) await paintLine(pen(canvas), build, from, scan, { top, rows, wanted });
      }
    };
    await Promise.all(Array.from({ length: PARALLEL_DECODES }, work));
    if (wanted()) this.element.ariaBusy = "false";
  }

  /**
   * The outline of a target's extent along the line, frame by frame.
   * @param {(frame: number) => Rect[]} rectsAt
   * @param {boolean} across
   */
  outline(rectsAt, across) {
    /** @type {{ left: string[], right: string[] }[]} */
    const shapes = [];
    /** @type {typeof shapes} */
    let open = [];
    for (let frame = 0; frame < this.build.count; frame++) {
      const [top, bottom] = [this.row(frame), this.row(frame + 1)];
      open = rectsAt(frame).map((rect, index) => {
        const shape = open[index] ?? { left: [], right: [] };
        if (!open[index]) shapes.push(shape);
        const [from, to] = across ? [rect.x, rect.x + rect.width] : [rect.y, rect.y + rect.height];
        if (!shape.left.length) {
          shape.left.push(`${from} ${top}`);
          shape.right.push(`${to} ${top}`);
        }
        shape.left.push(`${from} ${(top + bottom) / 2}`);
        shape.right.push(`${to} ${(top + bottom) / 2}`);
        if (frame === this.build.last || !rectsAt(frame + 1)[index]) {
          shape.left.push(`${from} ${bottom}`);
          shape.right.push(`${to} ${bottom}`);
        }
        return shape;
      });
    }
    return shapes.map(({ left, right }) => `M${[...left, ...right.reverse()].join("L")}Z`).join("");
  }

  /** @param {string | undefined} target */
  annotate(target) {
    const { player, build, rows } = this;
    const { scan, moment, geometry } = player.state;
    const across = scan.axis === "row";
    const window = shownWindow(player);
    const [from, size, whole] = across
      ? [window.x, window.width, player.width]
      : [window.y, window.height, player.height];
    Object.assign(this.canvas.style, { left: percent(-from / size), width: percent(whole / size) });
    this.drawing.setAttribute("viewBox", `${from} 0 ${size} ${rows}`);
    if (!geometry) return this.drawing.replaceChildren();

    /** @param {BuildFrames} source @param {number} frame */
    const rects = (source, frame) => source.matches(target, frame).map((match) => match.rect);
    const reference = referenceBuild(player);
    const expected = moment?.role === build.role ? moment.violation?.expected : undefined;
    /** @param {number} frame */
    const expectedAt = (frame) => {
      if (reference)
        return reference === build ? [] : rects(reference, pairWith(player.playable, build, frame)[reference.role]);
      return expected && frame === moment?.pair[build.role] ? [expected] : [];
    };
    this.drawing.replaceChildren(
      svg("path", { class: "extent", d: this.outline((frame) => rects(build, frame), across) }),
      svg("path", { class: "expected", d: this.outline(expectedAt, across) }),
    );
  }
}

/**
 * The build whose motion is the one to expect: the other one, unless it breaks the same requirement.
 * @param {Player} player
 */
function referenceBuild({ playable, state: { moment } }) {
  const other =
    playable.length > 1 ? playable.find((build) => build.role !== (moment?.violation ? moment.role : 1)) : undefined;
  const index = moment?.requirement?.index ?? -1;
  return other?.side.result?.requirements[index]?.status === "broken" ? undefined : other;
}

/** @param {Player} player */
export function slitCard(player) {
  const { playable, durationMs } = player;
  const finestMs = Math.min(...playable.map((build) => build.durationMs / build.last || durationMs));
  const rowMs = Math.max(finestMs, durationMs / (MAX_ROWS - 1));
  const rows = Math.round(durationMs / rowMs) + 1;
  const slits = playable.map((build) => new Slit(player, build, rowMs, rows));
  /** @param {number} ms */
  const down = (ms) => percent((ms / rowMs + 0.5) / rows);

  const ruler = el("div", { class: "slit-times", "aria-hidden": "true" });
  const sheet = el("div", { class: "slit-sheet" }, [ruler, ...slits.map((slit) => slit.element)]);
  const scroller = el("div", { class: "slit-scroller", tabindex: 0, role: "group", "aria-label": "Scans" }, sheet);
  for (const type of ["click", "keydown"]) scroller.addEventListener(type, () => keepFramesInSight(scroller));
  const heads = slits.map((slit) => {
    const flags = player.momentsOf("violation").filter(({ role }) => role === slit.build.role);
    const head = el("div", { class: "slit-head" });
    slit.element.append(
      head,
      ...flags.map(({ fromMs }) => el("div", { class: "flag", style: `top: ${down(fromMs)}` })),
    );
    return { head, build: slit.build };
  });
  const follow = () => {
    const y = ((player.steps.ms(player.step) / rowMs + 0.5) / rows) * sheet.clientHeight - scroller.scrollTop;
    if (y < 0 || y > scroller.clientHeight * 0.8) scroller.scrollTop += y - scroller.clientHeight * 0.25;
  };
  /** @param {boolean} stretched */
  const layOut = (stretched) => {
    const heightPx = stretched ? rows * STRETCHED_ROW_PX : 0;
    sheet.classList.toggle("stretched", stretched);
    sheet.style.minHeight = `${heightPx}px`;
    const times = ticks(durationMs, Math.max(heightPx / 50, 6));
    ruler.replaceChildren(...times.map((ms) => el("span", { style: `top: ${down(ms)}` }, seconds(ms))));
    follow();
  };
  // A fault often lasts a few frames, which vanish when a long session is squeezed into the card.
  const brief = Boolean(player.opening?.violation) && rows > ROWS_AT_A_GLANCE;
  layOut(brief);
  new ResizeObserver(follow).observe(scroller);

  /** @type {[Scan["axis"], string][]} */
  const axes = [
    ["row", "Row"],
    ["column", "Column"],
  ];
  const axis = choice("Scan line", axes, (value) => player.turnScan(value));
  const place = el("input", { type: "range", min: 0, "aria-label": "Position of the scan line" });
  place.addEventListener("input", () =>
    player.set({ scan: { axis: player.state.scan.axis, at: place.valueAsNumber } }),
  );
  const readout = el("span", { class: "time readout" });
  const explanation = el("p", { class: "quiet" });
  const legend = el("p", { class: "legend" });

  player.watch(["scan"], ({ scan }) => {
    axis.show(scan.axis);
    place.max = String((scan.axis === "row" ? player.height : player.width) - 1);
    place.valueAsNumber = clamp(scan.at, 0, Number(place.max));
    readout.textContent = `${scan.axis === "row" ? "y" : "x"} = ${scan.at}`;
    const laid = scan.axis === "row" ? "" : " (top of the page at the left)";
    explanation.textContent =
      `One ${scan.axis} of pixels from each frame${laid}, oldest on top. ` +
      "Still things draw stripes and moving things draw slopes. Click to seek.";
    for (const slit of slits) void slit.paint(scan);
  });
  player.watch(["scan", "moment", "geometry", "zoom"], ({ moment, geometry }) => {
    const required = player.lead.side.result?.requirements.find(({ target, key }) => target ?? key);
    const target = moment?.target ?? required?.target ?? required?.key;
    for (const slit of slits) slit.annotate(target);
    const reference = referenceBuild(player);
    const dashed = reference ? `where it is in the ${reference.title.toLowerCase()}` : "where it should be";
    legend.hidden = !target || !geometry;
    legend.replaceChildren(
      el("span", {}, el("i", { class: "extent" }), `where ${target} is`),
      el("span", { hidden: !reference && !moment?.violation?.expected }, el("i", { class: "expected" }), dashed),
    );
  });
  player.watch(["pair"], ({ pair }) => {
    for (const { head, build } of heads) head.style.top = down(build.ms(pair[build.role]));
    follow();
  });

  const stretch = toggle("Stretch time", `Give every frame ${STRETCHED_ROW_PX} pixels`, layOut);
  stretch.input.checked = brief;
  const names = playable.map((build) => el("div", {}, buildName(build)));
  return card(
    "Slit scans",
    "slits",
    el("div", { class: "group end" }, stretch.element, axis.element, place, readout),
    explanation,
    el("div", { class: "slit-names" }, el("span"), names),
    scroller,
    legend,
  );
}
