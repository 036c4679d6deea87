// Bundles the JavaScript that the package ships, so that its users need no Node. With --check, fails if any is stale.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { buildSync } from "esbuild";

const VIEWER = "trace/trace_ui/report/viewer";
const BUNDLES = [
  { entryPoints: ["trace/trace_ui/page/entries/*.js"], outdir: "trace/trace_ui/page/bundles" },
  { entryPoints: [`${VIEWER}/main.js`, `${VIEWER}/styles/main.css`], entryNames: "viewer", outdir: `${VIEWER}/bundles` },
];

// Every document of every replay parses these, so they are minified. Names stay, for the stack of an error.
const SETTINGS = { bundle: true, format: "iife", minifyWhitespace: true, lineLimit: 200, preserveSymlinks: true, write: false };

for (const { path, text } of BUNDLES.flatMap((bundle) => buildSync({ ...SETTINGS, ...bundle }).outputFiles)) {
  if (!process.argv.includes("--check")) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  } else if (readFileSync(path, "utf8") !== text) {
    console.error(`${path} is stale. Run: make bundles`);
    process.exitCode = 1;
  }
}
