"""Scores Trace on the corpus: `python -m corpus.scorecard [PART...]`. Exits 1 if any verdict is wrong."""

import argparse
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from pathlib import Path

from corpus.cases import Case, load_cases
from corpus.scoring import Score, score
from corpus.sites import CORPUS, build_real, build_stock
from trace_ui.driver import engines
from trace_ui.errors import TraceError
from trace_ui.runner.runner import Runner
from trace_ui.scenario.abilities import needs_of
from trace_ui.scenario.browsers import DEFAULT_ENGINE, ENGINES, Engine

PARTS = ("seeded", "real", "stock")
BUILDERS = {"real": build_real, "stock": build_stock}
PAGE = CORPUS.parent / "docs" / "figures.md"
JUDGES = "Trace's requirements | Last screenshot | Whole recording"
BY_ENGINE = "| Part | Engine | Bugs caught | Correct builds flagged | Cases with another answer | Cases refused |"


def summary(scores: Sequence[Score]) -> Iterator[str]:
    groups = {
        "Bugs caught": [s for s in scores if s.case.breaks and not s.case.shared],
        "Bugs caught that both builds have": [s for s in scores if s.case.shared],
        "Harmless changes flagged": [s for s in scores if not s.case.breaks and s.baseline],
        "Correct components flagged": [s for s in scores if not s.case.breaks and not s.baseline],
    }
    yield f"| | {JUDGES} |\n|---|---|---|---|"
    for title, group in groups.items():
        if group:
            yield f"| {title} | {' | '.join(map(_count, zip(*map(_votes, group), strict=True)))} |"
    correct = {(s.case.scenario, s.case.baseline): s.baseline for s in scores if not s.case.shared}
    if flagged := [bool(side.complaints) for side in correct.values() if side]:
        yield f"| Correct baselines flagged | {_count(flagged)} | - | - |"


def details(scores: Sequence[Score]) -> Iterator[str]:
    yield f"| Case | What it is | {JUDGES} |\n|---|---|---|---|---|"
    for s in scores:
        name = f"[{s.case.name}]({s.case.source})" if s.case.source else s.case.name
        verdict = ", ".join(f"`{kind}`" for kind in sorted(s.candidate.broken))
        verdict = verdict or ("could not judge" if s.candidate.complaints else "pass")
        if difference := s.case.differs.get(s.case.browser):
            verdict += f" ({difference.why})"
        others = " | ".join({True: "differs", False: "same", None: "-"}[vote] for vote in _votes(s)[1:])
        yield f"| {name} | {s.case.what} | {verdict} | {others} |"


def engine_row(part: str, engine: Engine, scores: Sequence[Score], refused: int) -> str:
    caught = [s.requirements for s in scores if s.case.breaks]
    correct = {(s.case.scenario, s.case.baseline): s.baseline for s in scores if not s.case.shared}
    correct |= {(s.case.scenario, s.case.candidate): s.candidate for s in scores if not s.case.breaks}
    flagged = [bool(side.complaints) for side in correct.values() if side]
    differing = sum(engine in s.case.differs for s in scores)
    counts = (_count(caught) if caught else "-", _count(flagged), differing, refused)
    return f"| {part} | {engines.title(engine)} | {' | '.join(map(str, counts))} |"


def runnable(folder: Path, cases: Sequence[Case], engine: Engine) -> list[Case]:
    """With their known answers in that engine, and without those that need what it lacks."""
    lacking = engines.lacks(engine)
    return [
        case.in_engine(engine)
        for case in cases
        if not any(ability in lacking for _, ability in needs_of(case.load_scenario(folder).scenario))
    ]


def _engine_table(rows: Sequence[str]) -> list[str]:
    """Of two rows for the same part and engine, the later one."""
    latest = {tuple(row.split("|")[1:3]): row for row in rows}
    return [BY_ENGINE, "|---" * (BY_ENGINE.count("|") - 1) + "|", *(latest[key] for key in sorted(latest))]


def _votes(s: Score) -> tuple[bool | None, ...]:
    return s.requirements, s.last_screenshot, s.whole_recording


def _count(votes: Sequence[bool | None]) -> str:
    return "-" if None in votes else f"{sum(map(bool, votes))} of {len(votes)}"


def _write(name: str, lines: Callable[[list[str]], Iterable[str]]) -> None:
    """Replace the lines between two markers in the docs with what is made of them."""
    marker = f"<!-- {name} -->"
    parts = PAGE.read_text(encoding="utf-8").split(marker)
    if len(parts) != 3:
        raise TraceError(f"{PAGE} has no place for these figures. Put two lines of {marker} where they belong.")
    parts[1] = "\n".join(["", *lines(parts[1].strip().splitlines()), "", ""])
    PAGE.write_text(marker.join(parts), encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m corpus.scorecard", description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, metavar="PART", help="a folder in corpus/ with a cases.json")
    parser.add_argument("--no-frames", action="store_true", help="quicker, but only the requirements judge")
    parser.add_argument("--write", action="store_true", help="put the figures into docs/figures.md")
    parser.add_argument("--jobs", type=int, help="how many browsers to use (one for each core)")
    parser.add_argument("--browser", action="append", choices=ENGINES, help="the engine; repeat it for several")
    parser.add_argument("--only", action="append", metavar="WORD", help="only the cases with this in their name")
    options = parser.parse_args()
    if options.write and options.only:
        parser.error("--write needs every case of a part, so leave out --only")
    mistakes: list[str] = []
    rows: list[str] = []
    with tempfile.TemporaryDirectory() as frames, Runner(options.jobs) as runner:
        for part, engine in product(options.parts, options.browser or [DEFAULT_ENGINE]):
            folder, words = CORPUS / part, options.only or [""]
            cases = [case for case in load_cases(folder) if any(word in case.name for word in words)]
            if part in BUILDERS:
                BUILDERS[part]()
            scores = score(folder, runnable(folder, cases, engine), runner, None if options.no_frames else Path(frames))
            print(f"## {part} in {engines.title(engine)}", "", *details(scores), "", *summary(scores), sep="\n")
            print(flush=True)
            mistakes += [f"{part}/{s.case.name} in {engine}: {mistake}" for s in scores for mistake in s.mistakes]
            rows.append(engine_row(part, engine, scores, len(cases) - len(scores)))
            if options.write and engine == DEFAULT_ENGINE and not options.no_frames:
                _write(part, lambda _, scores=scores: summary(scores))
    print(*_engine_table(rows), "", sep="\n")
    if options.write:
        _write("engines", lambda old: _engine_table([*old[2:], *rows]))
    print(*mistakes or ["Every verdict matches its known answer."], sep="\n")
    return 1 if mistakes else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except TraceError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
