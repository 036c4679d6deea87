// Types that all of the page's modules share. scripts.py wraps each bundle in a function that takes `config`.

interface Box { x: number; y: number; width: number; height: number }

interface Position { x: number; y: number }

interface Locator {
  css?: string;
  role?: string;
  name?: string;
  text?: string;
  label?: string;
  placeholder?: string;
  testId?: string;
  exact?: boolean;
  index?: number;
  hasText?: string;
  within?: string;
  state?: "text" | "value" | { attribute: string };
  frames: string[];
  /** Whether requirements look at it, which takes the costlier measurements. */
  probed: boolean;
  /** Whether a rule says that it opens something. */
  opens?: boolean;
}

type Finder = Partial<Locator>;

/** Where a document or worker joins the session's clock. */
interface Birth { now: number; seed: number; cause: number }

interface Task {
  due: number;
  run: () => unknown;
  cause: Cause;
  /** How many tasks led to it with no time passing. */
  depth: number;
  /** Among tasks due together, lower runs first. */
  rank?: number;
  order?: number;
  /** Those of scheduler.postTask, which scheduler.yield inherits. */
  options?: TaskOptions;
  /** Set for timers, which are what the page waits on: how many timers deep it is. */
  nesting?: number;
}

/** One thing that happens on a socket or a stream. replay/network/scripts.py explains it. */
interface Signal { kind: "dial" | "open" | "data" | "close"; text?: string; binary?: string; code?: number; failed?: boolean }

interface TaskOptions { signal?: Loose; priority?: string; delay?: number }

/** What some code stems from, through any timers, messages, frames and requests between. */
interface Cause {
  action: number;
  /**
   * The timers on the way, counted since a target last changed: the latest one's call site, how often that has re-armed
   * itself, and how many in all.
   */
  chain?: { site: string; repeats: number; length: number; since: number };
}

/** How a document's iframe element places and affects what is in it. */
interface Host {
  x: number; y: number; scale: number; clip: Box | null; opacity: number; rendered: boolean; inert: boolean;
  animating: boolean; scrollX: number; scrollY: number;
}

declare const config: {
  epochMs: number;
  /** Unless it is 0, ids differ from those of other replays. */
  identity: number;
  birth: Birth;
  /** False for the control run of a calibration: time and chance are left alone. */
  virtualTime: boolean;
  /** Whether the browser runs real frames whenever it likes, and not only when asked. */
  freeFrames: boolean;
  workLimitMs: number;
  targets: Record<string, Locator>;
  masked: string[];
  /** Whether some targets will be kept from input. */
  scrollBars?: boolean;
  guarded: boolean;
  /** Whether a requirement asks what keeps the user from the page. */
  watchesObstacles: boolean;
  /** Set in a window that a person works in, where no driver keeps the time. */
  live?: boolean;
};

// What lib.dom lacks, or types too narrowly to be patched by name.
type Loose = any;
