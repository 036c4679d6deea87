// Builds the page, and shows the case that the URL names.

import { requirementsCard, verdictBanner, verdictChip } from "./panels/verdict.js";
import { playerCard } from "./panels/controls.js";
import { button, el, icon } from "./dom.js";
import { cancelFragment, readFragment, writeFragment } from "./url-fragment.js";
import { keysDialog, onKey } from "./panels/keys.js";
import { checkpointsCard, commandCard, findingsCard, reviewCard, stepsCard } from "./panels/lists.js";
import { Player } from "./state/player.js";
import { slitCard } from "./panels/slit-scans.js";
import { timingCard } from "./panels/timing-charts.js";

const WORST_FIRST = ["error", "regression", "broken", "different", "fixed", "pass", "same"];

/** A case's data is parsed only while it is shown. */
const entries = [...document.querySelectorAll("script[data-verdict]")]
  .map((script, index) => ({
    script,
    index,
    name: script.getAttribute("data-name") ?? "",
    verdict: script.getAttribute("data-verdict") ?? "",
  }))
  .sort((a, b) => WORST_FIRST.indexOf(a.verdict) - WORST_FIRST.indexOf(b.verdict));
const main = el("main");
/** What an exploration's report shows while the URL names no case. */
const exploration = document.getElementById("exploration");
const caseList = entries.length > 1 ? caseIndex() : el("span");
/** @type {Player | undefined} */
let current;

function masthead() {
  const dialog = keysDialog();
  const theme = button(
    { "aria-label": "Switch between light and dark" },
    icon("M8 2a6 6 0 100 12A6 6 0 008 2zv12"),
    () => {
      const { style } = document.documentElement;
      const dark = style.colorScheme
        ? style.colorScheme === "dark"
        : matchMedia("(prefers-color-scheme: dark)").matches;
      style.colorScheme = dark ? "light" : "dark";
    },
  );
  const keys = button({ "aria-haspopup": "dialog" }, "Keys", () => dialog.showModal());
  const brand = el("span", { class: "brand" }, icon("M2 3h7M5 8h7M8 13h6"), "Trace");
  return el("header", {}, brand, exploration && el("a", { href: "#all" }, "All findings"), keys, theme, dialog);
}

function caseIndex() {
  const counts = WORST_FIRST.flatMap((verdict) => {
    const count = entries.filter((entry) => entry.verdict === verdict).length;
    return count ? [`${count} ${verdict}`] : [];
  });
  const items = entries.map(({ index, name, verdict }) =>
    el(
      "li",
      {},
      el("a", { href: `#case=${index}`, "data-case": index, title: name }, verdictChip(verdict), el("span", {}, name)),
    ),
  );
  const heading = el("p", {}, el("strong", {}, `${entries.length} scenarios: `), counts.join(", "));
  return el("nav", { "aria-label": "Scenarios" }, heading, el("ul", {}, items));
}

/** @param {string} selector @param {string} value */
function markCurrent(selector, value) {
  for (const link of document.querySelectorAll(`a[${selector}]`)) {
    link.ariaCurrent = link.getAttribute(selector) === value ? "true" : null;
  }
}

/** @param {(typeof entries)[number]} entry */
function openCase({ script, index, name, verdict }) {
  current?.set({ playing: false });
  const player = new Player(JSON.parse(script.textContent ?? ""), index);
  const playable = player.playable.length > 0;
  main.replaceChildren(
    verdictBanner(player),
    el("div", { class: "area-player" }, playable && playerCard(player)),
    el(
      "div",
      { class: "area-lists" },
      requirementsCard(player),
      findingsCard(player),
      reviewCard(),
      stepsCard(player),
      commandCard(player.data.command),
    ),
    el(
      "div",
      { class: "area-evidence" },
      player.durationMs > 0 && slitCard(player),
      timingCard(player),
      checkpointsCard(player),
    ),
  );
  main.classList.toggle("unplayable", !playable);
  document.title = `${name}: ${verdict} · Trace`;
  markCurrent("data-case", String(index));
  player.watch(["moment"], ({ moment }) => markCurrent("data-moment", moment?.id ?? ""));
  player.watch(["pair", "moment", "view", "sync", "scan", "zoom"], () => writeFragment(player));
  return player;
}

/** @param {string} url */
function navigate(url) {
  const fields = new URLSearchParams(new URL(url).hash.slice(1));
  const entry = entries.find(({ index }) => String(index) === fields.get("case")) ?? (exploration ? null : entries[0]);
  main.hidden = caseList.hidden = !entry;
  if (exploration) exploration.hidden = Boolean(entry);
  if (!entry) {
    current?.set({ playing: false });
    current = undefined;
    cancelFragment();
    document.title = "Trace report";
    return;
  }
  const staying = current?.index === entry.index;
  if (!current || !staying) current = openCase(entry);
  readFragment(current, fields);
  writeFragment(current);
  if (staying) main.querySelector(".stage")?.scrollIntoView({ block: "nearest" });
}

for (const { index, name } of entries) {
  const link = exploration?.querySelector(`[data-plays="${CSS.escape(name)}"]`);
  link?.setAttribute("href", `#case=${index}`);
  link?.removeAttribute("hidden");
}
document.body.prepend(masthead());
document.body.append(entries.length > 1 ? caseList : "", main);
navigate(location.href);
addEventListener("click", (event) => {
  // After a click on an option or a button, the arrows and Space should still drive the player.
  const control = event.detail && document.activeElement?.closest("main :is(input:not([type=range]), button, summary)");
  if (control instanceof HTMLElement) control.blur();
  const link = event.target instanceof Element && event.target.closest("a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  // The browser would tell of the new URL only in a later task, by when a key may have moved on from it.
  event.preventDefault();
  navigate(link.href);
  history.pushState(null, "", link.href);
});
addEventListener("hashchange", (event) => navigate(event.newURL));
addEventListener("keydown", (event) => current?.playable.length && onKey(current, event));
