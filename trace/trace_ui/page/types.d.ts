// The scripts of this folder are joined inside one function, in the order that script.py gives.

interface Box { x: number; y: number; width: number; height: number }

interface Locator {
  css?: string;
  role?: string;
  name?: string;
  text?: string;
  testId?: string;
  state?: "text" | "value" | { attribute: string };
  frames: string[];
  /** Whether requirements look at it, which takes the costlier measurements. */
  probed: boolean;
}

/** Where a document or worker joins the session's clock. */
interface Birth { now: number; seed: number; cause: number }

/** How a document's iframe element places and affects what is in it. */
interface Host {
  x: number; y: number; scale: number; clip: Box | null; opacity: number; rendered: boolean; inert: boolean;
  animating: boolean; scrollX: number; scrollY: number;
}

declare const config: {
  epochMs: number;
  birth: Birth;
  /** False for the control run of a calibration: time and chance are left alone. */
  holdTime: boolean;
  /** Whether the browser runs real frames whenever it likes, and not only when asked. */
  freeFrames: boolean;
  workLimitMs: number;
  targets: Record<string, Locator>;
  masked: string[];
  /** Whether some targets will be kept from input. */
  shields: boolean;
  /** Set in a window that a person works in, where no driver keeps the time. */
  live?: boolean;
};

// What lib.dom lacks, or types too narrowly to be patched by name.
type Loose = any;
