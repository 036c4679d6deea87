// One case and the position in it. Every part of the page reads this state and is told when it changes.

/** @import { Case, Moment, Pair, Role, State } from "../types.js" */
import { el } from "../dom.js";
import { findMoments, isSubtle, openingMoment, scanThrough } from "./moments.js";
import { greatest } from "../numbers.js";
import { BuildFrames } from "./build-frames.js";
import { Steps, clockSteps, samePair } from "./frame-pairs.js";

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

  /**
   * Every link, key and address comes through here. While the frames are aligned, the other build's is the path's.
   * @param {Pair} pair
   * @param {Role} role The build whose frame is meant.
   */
  #shownFor(pair, role) {
    return this.state.sync === "path" ? this.steps.pair(this.steps.indexOf(pair, role)) : pair;
  }

  /** @param {Pair} pair */
  seek(pair) {
    this.set({ pair: this.#shownFor(pair, this.lead.role), playing: false });
  }

  /** Keeps the leading build's frame, and pairs it anew. @param {State["sync"]} sync */
  pairBy(sync) {
    this.set({ sync });
    this.set({ pair: this.steps.pair(this.step) });
  }

  /** Shows just this pair, whether or not it lies on the aligned path. @param {Pair} pair */
  pick(pair) {
    const aligned = samePair(pair, this.byPath?.pair(this.byPath.indexOf(pair, this.lead.role)));
    this.set({ sync: aligned ? "path" : "clock", pair, playing: false });
  }

  /** Goes to the next or previous violation or finding from here, and round at the ends. @param {1 | -1} way */
  hop(way) {
    const { moment, pair } = this.state;
    const { role } = this.lead;
    /** @param {Moment} event */
    const ahead = (event) => (this.#shownFor(event.pair, event.role)[role] - pair[role]) * way;
    const events = this.moments.filter(({ violation, finding }) => violation ?? finding);
    if (way < 0) events.reverse();
    events.sort((a, b) => ahead(a) - ahead(b));
    // Several may share a frame.
    const here = events.findIndex((event) => event === moment && ahead(event) === 0);
    const next = (here < 0 ? events.find((event) => ahead(event) > 0) : events[here + 1]) ?? events[0];
    if (next) this.visit(next);
  }

  /** @param {number} count */
  stepBy(count) {
    this.seek(this.steps.pair(this.step + count));
  }

  /** @param {Moment} moment */
  visit(moment) {
    const located = moment !== this.state.moment && (moment.violation ?? moment.finding);
    const scan = located ? scanThrough(moment, this.playable, this.lead) : this.state.scan;
    this.set({ moment, scan, pair: this.#shownFor(moment.pair, moment.role), playing: false });
  }

  /** @param {State["scan"]["axis"]} axis */
  turnScan(axis) {
    this.set({ scan: scanThrough(this.state.moment, this.playable, this.lead, axis) });
  }

  /** @param {BuildFrames} build @param {number} frame */
  violationsAt({ role }, frame) {
    return this.moments.filter(
      (moment) =>
        moment.violation && moment.role === role && moment.pair[role] <= frame && frame <= moment.violation.frame,
    );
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
