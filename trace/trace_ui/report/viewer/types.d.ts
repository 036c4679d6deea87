// The data that report/html/model.py writes into the page, and the viewer's own shared shapes.

export type Track<Value> = [frame: number, value: Value][];
export type Box = [x: number, y: number, width: number, height: number];
export type Rect = { x: number; y: number; width: number; height: number };
export type Patch = [x: number, y: number, width: number, height: number, base64: string];
export type Picture = [width: number, height: number, patches: number[]];
export type Mark = { frame: number; words: string; end?: number; idle?: boolean };

export interface Violation {
  atMs: number;
  frame: number;
  fromFrame?: number;
  message: string;
  accepted?: string;
  after?: string;
  offsetPx?: number;
  rect?: Rect;
  expected?: Rect;
  anchor?: Rect;
}

export interface RequirementResult {
  index: number;
  kind: string;
  target?: string;
  key?: string;
  status: "held" | "broken" | "not-exercised";
  violations: Violation[];
  words: string;
  note?: string;
  optional?: boolean;
  knownFailure?: string;
  toAccept?: string[];
}

export interface BuildResult {
  requirements: RequirementResult[];
  actions: { kind: string; frame: number; problem?: string }[];
  unheld: string[];
  error: string | null;
}

export interface Side {
  name: string;
  result: BuildResult | null;
  frameCount: number;
  timesMs: number[] | null;
  pictures: Track<number> | null;
  sizes: Track<[number, number]> | null;
  targets: Record<string, Track<[box: Box, opacity: number, state: string | null][]>>;
  focus: Track<[Box, string] | null>;
  pointer: Track<[number, number] | null>;
  actions: Mark[];
  checkpoints: Mark[];
  requests: Mark[];
}

export interface Finding {
  label: string;
  sentence: string;
  fromMs: number;
  toMs: number;
  region: Rect;
  baselineFrame: number;
  candidateFrame: number;
  dx?: number;
  dy?: number;
  target?: string;
  claimed?: boolean;
  proof?: string;
  scenario?: string;
}

/** What review/model.py adds to the page. */
export interface Review {
  standings: { status: string; sentence: string }[];
  findings: { finding: Finding; opinions: { sentence: string }[] }[];
  unseen: { sentence: string }[];
}

export interface CheckpointDiff {
  name: string;
  verdict: string;
  mismatchPercentage: number | null;
  regions: Rect[];
  reason: string | null;
  baselineFrame: number | null;
  candidateFrame: number | null;
}

export interface Diff {
  summary: string;
  findings: Finding[];
  checkpoints: CheckpointDiff[];
  alignment: { path: Pair[] } | null;
  notes: string[];
}

export interface Case {
  name: string;
  verdict: string;
  summary: string;
  command: string;
  baseline: Side | null;
  candidate: Side | null;
  diff: Diff | null;
  patches: Patch[];
  pictures: Picture[];
  similarity: string | null;
  description: string;
  stated: Record<string, unknown>[];
  sameLastFrame: boolean;
  notes: string[];
}

/** 0 is the baseline and 1 the candidate. */
export type Role = 0 | 1;
export type Pair = [baseline: number, candidate: number];

/** A sentence of the report and the pair of frames that shows it. */
export interface Moment {
  id: string;
  kind: "violation" | "finding" | "action" | "request" | "checkpoint" | "end";
  words: string;
  pair: Pair;
  /** The build that it happened in, whose time `fromMs` and `toMs` give. */
  role: Role;
  fromMs: number;
  toMs: number;
  target?: string | undefined;
  anchors?: string[];
  regions?: Rect[];
  requirement?: RequirementResult;
  violation?: Violation;
  finding?: Finding;
  checkpoint?: CheckpointDiff | undefined;
  problem?: string | undefined;
  idle?: boolean | undefined;
}

export type View = "side" | "overlay" | "difference" | "edges";
export type Sync = "clock" | "path";
export type Scan = { axis: "row" | "column"; at: number };

export interface State {
  pair: Pair;
  moment: Moment | undefined;
  view: View;
  sync: Sync;
  scan: Scan;
  geometry: boolean;
  zoom: boolean;
  playing: boolean;
  speed: number;
  paced: boolean;
}
