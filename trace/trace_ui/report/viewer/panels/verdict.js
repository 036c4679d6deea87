// What the report opens on: the verdict and the requirements.

/** @import { RequirementResult } from "../types.js" */
/** @import { Player } from "../state/player.js" */
/** @import { BuildFrames } from "../state/build-frames.js" */
import { card, el, icon } from "../dom.js";

const SHOWN_VIOLATIONS = 3;
const STATUS_ICONS = { held: "M3 8.5l3.5 3.5L13 5", broken: "M4 4l8 8M12 4l-8 8", "not-exercised": "M4 8h8" };

/** @param {string} verdict */
export const verdictChip = (verdict) => el("span", { class: `chip verdict ${verdict}` }, verdict);

/** @param {Player} player */
export function verdictBanner(player) {
  const { data, opening } = player;
  const [end] = player.momentsOf("end");
  const wrong = data.verdict !== "pass" || data.diff?.findings.length;
  const notes = [
    ...player.builds.flatMap(buildNotes),
    ...data.notes,
    ...(data.diff?.notes ?? []),
    ...(player.playable.some((build) => !build.side.pictures)
      ? ["Recorded without frames: the player draws rectangles."]
      : []),
  ];
  return el(
    "section",
    { class: "banner", "aria-label": "Verdict" },
    el(
      "p",
      { class: "subject" },
      verdictChip(data.verdict),
      el("strong", {}, data.name),
      el("span", {}, data.description),
    ),
    el("h1", {}, opening ? player.link(opening, {}, ...stressed(data.summary, opening.words)) : data.summary),
    opening?.finding &&
      !data.summary.includes(opening.words) &&
      el(
        "p",
        { class: "aside" },
        data.verdict === "pass" && "But it looks different: ",
        player.link(opening, {}, opening.words),
      ),
    data.sameLastFrame &&
      end &&
      el(
        "p",
        { class: "same-end" },
        player.link(end, {}, "Both builds end on the same frame"),
        wrong ? ", so a screenshot test would pass." : ".",
      ),
    el(
      "ul",
      { class: "notes" },
      notes.filter((note) => !data.summary.includes(note)).map((note) => el("li", {}, note)),
    ),
  );
}

/**
 * The sentence with its cause standing out from the rest.
 * @param {string} sentence
 * @param {string} cause
 */
function stressed(sentence, cause) {
  const start = sentence.indexOf(cause);
  return start > 0 ? [el("span", { class: "lead-in" }, sentence.slice(0, start)), sentence.slice(start)] : [sentence];
}

/** @param {BuildFrames} build */
function buildNotes({ side: { result, name, frameCount }, title }) {
  if (!result) return frameCount ? [] : [`${name} has no recording of this scenario.`];
  const problems = [result.error, ...result.actions.map((action) => action.problem)];
  if (result.unheld.length) problems.push(`these escaped the virtual clock: ${result.unheld.join(", ")}.`);
  return problems.flatMap((problem) => (problem ? [`${title}: ${problem}`] : []));
}

/** @param {Player} player */
export function requirementsCard(player) {
  const { builds } = player;
  const rows = (builds.at(-1)?.side.result?.requirements ?? []).map((requirement) => ({
    requirement,
    results: builds.map((build) => build.side.result?.requirements[requirement.index]),
  }));
  if (!rows.length) return null;
  /** @param {(typeof rows)[number]} row */
  const rank = ({ requirement, results }) =>
    [requirement.status === "broken", results.some((result) => result?.status !== "held"), true].indexOf(true);
  const columns = ["Requirement", ...builds.map((build) => build.title)];
  const head = el(
    "tr",
    {},
    columns.map((words) => el("th", { scope: "col" }, words)),
  );
  const bodies = rows
    .sort((a, b) => rank(a) - rank(b))
    .map((row) => requirementRows(player, row.requirement, row.results));
  return card("Requirements", "requirements", el("table", {}, el("thead", {}, head), bodies));
}

/** @param {Player} player @param {RequirementResult} requirement @param {(RequirementResult | undefined)[]} results */
function requirementRows(player, requirement, results) {
  const stated = player.data.stated[requirement.index] ?? { kind: requirement.kind };
  const fields = Object.entries({ kind: requirement.kind, ...stated });
  const source = `{${fields.map((field) => field.map((part) => JSON.stringify(part)).join(":\u00a0")).join(", ")}}`;
  const statuses = results.map((result) => {
    const status = result?.status ?? "not-exercised";
    return el(
      "td",
      {},
      el("span", { class: `status ${status}` }, icon(STATUS_ICONS[status]), status.replace("-", " ")),
    );
  });

  const moments = player.moments.filter((moment) => moment.requirement?.index === requirement.index);
  const twoSided = moments.some(({ role }) => role === 0);
  const links = moments.map((moment) =>
    player.link(
      moment,
      { class: "sentence violation" },
      twoSided && (moment.role ? "Candidate: " : "Baseline: "),
      moment.violation?.accepted && "Known: ",
      moment.words,
    ),
  );
  const more = links.splice(SHOWN_VIOLATIONS);
  const remarks = new Set([
    requirement.knownFailure && `Known failure: ${requirement.knownFailure}`,
    requirement.toAccept && `To accept it, list in "knownFailure": ${requirement.toAccept.slice(0, SHOWN_VIOLATIONS).join(", ")}`,
    requirement.optional && requirement.status === "not-exercised" && "Optional.",
    ...results.map((result) => result?.note),
  ]);
  const details = [
    ...links,
    more.length > 0 && el("details", {}, el("summary", {}, `${more.length} more`), more),
    ...[...remarks].map((remark) => remark && el("p", { class: "quiet" }, remark)),
    el("code", {}, source),
  ];
  return el(
    "tbody",
    { class: requirement.status },
    el("tr", {}, el("th", { scope: "row" }, requirement.words), statuses),
    el("tr", {}, el("td", { colspan: results.length + 1 }, details)),
  );
}
