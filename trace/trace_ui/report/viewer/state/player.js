// One case and the position in it. Every part of the page reads this state and is told when it changes.

/** @import { Case, Moment, Pair, Role, State } from "../types.js" */
import { el } from "../dom.js";
import { findMoments, isSubtle, openingMoment, scanThrough } from "./moments.js";
import { greatest } from "../numbers.js";
import { BuildFrames } from "./build-frames.js";
import { Steps, clockSteps } from "./frame-pairs.js";

export class Player {
  /** @type {{ keys: (keyof State)[], react: (state: State) => void }[]} */
  #watchers = [];

  /** @param {Case} data @param {number} index The case's place in the report. */
  constructor(data, index) {
    this.data = data;
    this.index = index;
    /** Every build, even one that could not be replayed. */
    this.builds = [data.baseline, data.candidate].flatMap((side, role) =>
      side ? [new BuildFrames(data, side, /** @type {Role} */ (role))] : [],
    );
    /** The builds that have frames. */
    this.playable = this.builds.filter((build) => build.count);
    /** The build that the timeline follows. */
    const lead = (this.lead = /** @type {BuildFrames} */ (this.playable.at(-1) ?? this.builds.at(-1)));
    this.width = greatest(this.playable.map((build) => build.width));
    this.height = greatest(this.playable.map((build) => build.height));
    this.durationMs = greatest(this.playable.map((build) => build.durationMs));
    this.moments = this.playable.length ? findMoments(data, this.playable, lead) : [];
    this.opening = openingMoment(this.moments, data.summary);
    this.byClock = clockSteps(this.playable);
    const path = data.diff?.alignment?.path;
    this.byPath = path?.length && this.playable.length > 1 ? new Steps(path, (pair) => lead.ms(pair[1])) : undefined;
    /** @type {State} */
    this.state = {
      pair: this.opening?.pair ?? [0, 0],
      moment: this.opening,
      view: "side",
      sync: "clock",
      scan: scanThrough(this.opening, this.playable, lead),
      geometry: true,
      zoom: isSubtle(this.opening, this.width),
      playing: false,
      speed: 1,
      paced: true,
    };
  }

  get steps() {
    return (this.state.sync === "path" && this.byPath) || this.byClock;
  }

  /** Where the shown pair lies among the steps. */
  get step() {
    return this.steps.indexOf(this.state.pair, this.lead.role);
  }

  /** @param {Partial<State>} change */
  set(change) {
    const before = this.state;
    this.state = { ...before, ...change };
    for (const { keys, react } of this.#watchers) {
      if (keys.some((key) => before[key] !== this.state[key])) react(this.state);
    }
  }

  /**
   * Calls back now, and whenever one of these parts changes.
   * @param {(keyof State)[]} keys
   * @param {(state: State) => void} react
   */
  watch(keys, react) {
    this.#watchers.push({ keys, react });
    react(this.state);
  }

  /** @param {Pair} pair */
  seek(pair) {
    this.set({ pair, playing: false });
  }

  /** @param {number} count */
  stepBy(count) {
    this.seek(this.steps.pair(this.step + count));
  }

  /** @param {Moment} moment */
  visit(moment) {
    const located = moment !== this.state.moment && (moment.violation ?? moment.finding);
    const scan = located ? scanThrough(moment, this.playable, this.lead) : this.state.scan;
    this.set({ moment, scan, pair: moment.pair, playing: false });
  }

  /** @param {State["scan"]["axis"]} axis */
  turnScan(axis) {
    this.set({ scan: scanThrough(this.state.moment, this.playable, this.lead, axis) });
  }

  /** @param {BuildFrames} build @param {number} frame */
  violationsAt({ role }, frame) {
    return this.moments.filter((moment) => moment.violation?.frame === frame && moment.role === role);
  }

  /** @param {Moment["kind"]} kind */
  momentsOf(kind) {
    return this.moments.filter((moment) => moment.kind === kind);
  }

  /**
   * A link that shows a moment.
   * @param {Moment} moment
   * @param {import("../dom.js").Attributes} attributes
   * @param {import("../dom.js").Child[]} children
   */
  link(moment, attributes, ...children) {
    const href = `#case=${this.index}&at=${moment.id}`;
    return el("a", { href, "data-moment": moment.id, ...attributes }, children);
  }
}
