// Bundles the JavaScript that the package ships, so that its users need no Node. With --check, fails if any is stale.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { buildSync } from "esbuild";

const VIEWER = "trace/trace_ui/report/viewer";
const PAGE = "trace/trace_ui/page";
const WINDOW_VALUES = ["innerWidth", "innerHeight", "scrollX", "scrollY"];
const BUNDLES = [
  {
    entryPoints: [`${PAGE}/entries/*.js`],
    outdir: `${PAGE}/bundles`,
    inject: [`${PAGE}/clock/window_values.js`],
    define: Object.fromEntries(WINDOW_VALUES.flatMap((key) => [key, `window.${key}`].map((name) => [name, `windowValues.${key}`]))),
    finish: pinGlobals,
  },
  { entryPoints: [`${VIEWER}/main.js`, `${VIEWER}/styles/main.css`], entryNames: "viewer", outdir: `${VIEWER}/bundles` },
];

// Every document of every replay parses these, so they are minified. Names stay, for the stack of an error.
const SETTINGS = { bundle: true, format: "iife", minifyWhitespace: true, lineLimit: 200, preserveSymlinks: true, write: false };

/** A page may declare a Map, a URL or a Promise of its own, so a page script takes the browser's before the page runs. */
function pinGlobals(text) {
  const names = text.match(/(?<![\w$.])([A-Z][A-Za-z\d]+|atob|getComputedStyle|getSelection|navigator|performance|queueMicrotask)\b/g);
  return `{const{${[...new Set(names)].sort()}}=globalThis;\n${text}}\n`;
}

function build({ finish = String, ...bundle }) {
  return buildSync({ ...SETTINGS, ...bundle }).outputFiles.map(({ path, text }) => ({ path, text: finish(text) }));
}

for (const { path, text } of BUNDLES.flatMap(build)) {
  if (!process.argv.includes("--check")) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  } else if (readFileSync(path, "utf8") !== text) {
    console.error(`${path} is stale. Run: make bundles`);
    process.exitCode = 1;
  }
}
