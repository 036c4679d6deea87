"""A short summary for a pull-request comment or a job summary."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, get_args
from urllib.parse import quote

from trace_ui.diff.model import Finding
from trace_ui.report.by_engine import engine_lines
from trace_ui.report.text import caveats, printable
from trace_ui.result import ComparisonResult, RequirementResult, Result, ScenarioResult, Verdict
from trace_ui.review.model import Review
from trace_ui.scenario.words import counted

if TYPE_CHECKING:
    from trace_ui.explore.crawling.results import ExploreResult

MAX_CHARACTERS = 60_000
"""A GitHub comment holds 65,536."""
MAX_ITEMS = 8
MAX_SENTENCE = 300

_ICONS: dict[Verdict, str] = {"error": "⚠️", "regression": "❌", "broken": "❌", "fixed": "✅", "pass": "✅"}
_STATUSES = {"held": "held", "broken": "**broken**", "not-exercised": "not exercised"}
_CLAIMS = {False: "Unclaimed changes", True: "Claimed changes"}
_DESCRIBED = {
    False: "Not in the description, by a second opinion",
    True: "In the description, by a second opinion",
    None: "What looks different",
}
# Markup, and the starts of bare links, emoji codes and formulas.
_MARKUP = re.compile(r"[\\`*_\[\]|~!$#]|:(?=\S)|(?<=www)\.|^[-+=]|(?<=\d)[.)](?= |$)", re.IGNORECASE)
# GitHub finds mentions, addresses and issue numbers after it has undone escapes. A word joiner hides them.
_REFERENCE = re.compile(r"(?<![A-Za-z0-9])@|@(?=[^\s@]+\.\w)|#(?=\d)")


def markdown_summary(result: Result, pictures_url: str | None = None, review: Review | None = None) -> str:
    """`pictures_url` is where the output folder will be served."""
    scenarios = sorted(result.scenarios, key=lambda scenario: get_args(Verdict).index(scenario.verdict))
    blocks = [f"## {_ICONS[result.verdict]} Trace: {result.verdict}"]
    if len(scenarios) > 1:
        counts = Counter(scenario.verdict for scenario in scenarios)
        blocks.append(f"{len(scenarios)} scenarios: {', '.join(f'{n} {verdict}' for verdict, n in counts.items())}.")
    if lines := engine_lines(result.scenarios):
        blocks.append(_bullets(lines))
    notable = [scenario for scenario in scenarios if len(scenarios) == 1 or _is_notable(scenario)]
    sections = [_section(scenario, pictures_url, review) for scenario in notable]
    return _comment(blocks, sections, review)


def comparison_summary(compared: ComparisonResult, pictures_url: str | None, review: Review) -> str:
    diff, scenarios = compared.diff, defaultdict[str | None, list[Finding]](list)
    for finding in diff.findings:
        scenarios[finding.scenario].append(finding)
    blocks = [
        f"## Trace: {counted(len(diff.findings), 'difference')}",
        f"{_text(compared.before)} against {_text(compared.after)}",
    ]
    sections = [
        [*([f"### {_text(name)}"] if name else []), *_changes(name, findings, pictures_url, review)]
        for name, findings in scenarios.items()
    ]
    return _comment(blocks, [*sections, [_text(diff.summary)]], review)


def _comment(opening: Sequence[str], sections: Sequence[Iterable[str]], review: Review | None) -> str:
    blocks, closing = list(opening), list(_second_opinions(review)) if review else []
    for done, parts in enumerate(sections):
        section = "\n\n".join(parts)
        if sum(map(len, (*blocks, section, *closing))) > MAX_CHARACTERS:
            blocks.append(f"{len(sections) - done} more are in the HTML report.")
            break
        blocks.append(section)
    blocks += closing
    return "\n\n".join(blocks) + "\n"


def exploration_summary(result: "ExploreResult") -> str:
    verdicts: tuple[Verdict, ...] = ("pass", "broken", "error")
    verdict = verdicts[result.exit_code]
    failures = sorted(result.failures, key=lambda one: one.accepted)
    lines = [f"- **{one.label}** {_text(one.message)} ({_text(one.scenario)})" for one in failures]
    lines += [f"- **error** {_text(one.message)}" for one in result.errors]
    more = [f"- and {len(lines) - MAX_ITEMS} more in the HTML report"] * (len(lines) > MAX_ITEMS)
    heading = f"## {_ICONS[verdict]} Trace: {verdict}"
    return "\n".join([heading, "", _text(result.tally), "", *lines[:MAX_ITEMS], *more]) + "\n"


def _is_notable(scenario: ScenarioResult) -> bool:
    return scenario.verdict != "pass" or bool(caveats(scenario) or (scenario.diff and scenario.diff.findings))


def _section(scenario: ScenarioResult, pictures_url: str | None, review: Review | None) -> Iterator[str]:
    yield f"### {_ICONS[scenario.verdict]} {_text(scenario.name)}"
    yield _text(scenario.summary)
    if scenario.same_last_frame and scenario.verdict != "pass":
        yield "Both builds end on the same frame, so a screenshot test would pass."
    if table := list(_table(scenario)):
        yield "\n".join(table)
    if notes := caveats(scenario):
        yield _bullets(notes)
    if scenario.diff:
        yield from _changes(scenario.name, scenario.diff.findings, pictures_url, review)
    if scenario.verdict not in ("pass", "fixed"):
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", scenario.command)))
        yield f"{fence}sh\n{printable(scenario.command)}\n{fence}"


def _changes(
    scenario: str | None, findings: Sequence[Finding], pictures_url: str | None, review: Review | None
) -> Iterator[str]:
    """What nobody claimed comes first. A declared change outweighs an opinion."""
    groups: dict[str, list[str]] = {heading: [] for heading in (*_CLAIMS.values(), *_DESCRIBED.values())}
    for finding in findings:
        reviewed = review.of(scenario, finding) if review else None
        lines = [f"- {_text(finding.sentence)}"]
        if pictures_url and finding.proof:
            address = quote(f"{pictures_url.rstrip('/')}/", safe=":/%") + quote(finding.proof)
            lines.append(f"  ![Before, after, and their edges]({address})")
        lines += [f"  - {_text(opinion.sentence)}" for opinion in (reviewed.opinions[:MAX_ITEMS] if reviewed else ())]
        described = reviewed.described if reviewed else None
        groups[_DESCRIBED[described] if finding.claimed is None else _CLAIMS[finding.claimed]].append("\n".join(lines))
    for heading, items in groups.items():
        if items:
            yield f"**{heading}**"
            yield _listed(items)


def _second_opinions(review: Review) -> Iterator[str]:
    if review.standings:
        yield "### Second opinions"
        yield "They come from a model or a person, and change no verdict."
        yield _bullets([standing.sentence for standing in review.standings])
    if review.unseen:
        yield "**In the description, but not seen by Trace**"
        yield _bullets([opinion.sentence for opinion in review.unseen])


def _table(scenario: ScenarioResult) -> Iterator[str]:
    """The requirements that some build does not hold. The rest are only counted."""
    builds = {side: build for side, build in scenario.sides.items() if build.requirements}
    rows = list(zip(*(build.requirements for build in builds.values()), strict=True))
    shown = [row for row in rows if any(judged.status != "held" for judged in row)]
    if not shown:
        return
    yield "| Requirement |" + "".join(f" {side.title()} ({_text(build.build)}) |" for side, build in builds.items())
    yield "|---" * (len(builds) + 1) + "|"
    for row in shown[:MAX_ITEMS]:
        yield f"| {_text(row[0].words)} | {' | '.join(map(_cell, row))} |"
    if len(shown) > MAX_ITEMS:
        yield f"| {len(shown) - MAX_ITEMS} more |" + " |" * len(builds)
    if held := len(rows) - len(shown):
        yield f"| {held} other{'s' * (held > 1)} |" + " held |" * len(builds)


def _cell(judged: RequirementResult) -> str:
    status = "known failure" if judged.known_failure and judged.violations else _STATUSES[judged.status]
    return f"{status}: {_text(judged.violations[0].message)}" if judged.violations else status


def _bullets(sentences: Sequence[str]) -> str:
    return _listed([f"- {_text(sentence)}" for sentence in sentences])


def _listed(items: Sequence[str]) -> str:
    more = [f"- and {len(items) - MAX_ITEMS} more"] if len(items) > MAX_ITEMS else []
    return "\n".join([*items[:MAX_ITEMS], *more])


def _text(text: str) -> str:
    line = printable(text).strip()
    if len(line) > MAX_SENTENCE:
        line = line[:MAX_SENTENCE] + "…"
    escaped = html.escape(_MARKUP.sub(r"\\\g<0>", line), quote=False)
    return _REFERENCE.sub(r"\g<0>&#8288;", escaped)
