"""Scores Trace on the corpus: `python -m corpus.scorecard [PART...]`. Exits 1 if any verdict is wrong."""

import argparse
import re
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from corpus.cases import load_cases
from corpus.scoring import Score, score
from corpus.sites import CORPUS, build_real, build_stock
from trace_ui.errors import TraceError
from trace_ui.runner.runner import Runner

PARTS = ("seeded", "real", "stock")
BUILDERS = {"real": build_real, "stock": build_stock}
PAGE = CORPUS.parent / "docs" / "figures.md"
JUDGES = "Trace's requirements | Last screenshot | Whole recording"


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
        others = " | ".join({True: "differs", False: "same", None: "-"}[vote] for vote in _votes(s)[1:])
        yield f"| {name} | {s.case.what} | {verdict} | {others} |"


def _votes(s: Score) -> tuple[bool | None, ...]:
    return s.requirements, s.last_screenshot, s.whole_recording


def _count(votes: Sequence[bool | None]) -> str:
    return "-" if None in votes else f"{sum(map(bool, votes))} of {len(votes)}"


def _write(part: str, scores: Sequence[Score]) -> None:
    """Replace what stands between the part's two markers in the docs."""
    marker = f"<!-- {part} -->"
    between = re.compile(f"{re.escape(marker)}.*{re.escape(marker)}", re.S)
    page, found = between.subn(
        lambda _: "\n".join([marker, *summary(scores), "", marker]), PAGE.read_text(encoding="utf-8")
    )
    if not found:
        raise TraceError(f"{PAGE} has no place for these figures. Put two lines of {marker} where they belong.")
    PAGE.write_text(page, encoding="utf-8")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m corpus.scorecard", description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, metavar="PART", help="a folder in corpus/ with a cases.json")
    parser.add_argument("--no-frames", action="store_true", help="quicker, but only the requirements judge")
    parser.add_argument("--write", action="store_true", help="put the figures into docs/figures.md")
    parser.add_argument("--jobs", type=int, help="how many browsers to use (one for each core)")
    options = parser.parse_args()
    if options.write and options.no_frames:
        parser.error("--write needs all three judges, so leave out --no-frames")
    mistakes: list[str] = []
    with tempfile.TemporaryDirectory() as frames, Runner(options.jobs) as runner:
        for part in options.parts:
            cases = load_cases(CORPUS / part)
            if part in BUILDERS:
                BUILDERS[part]()
            scores = score(CORPUS / part, cases, runner, None if options.no_frames else Path(frames))
            print(f"## {part}", "", *details(scores), "", *summary(scores), "", sep="\n", flush=True)
            mistakes += [f"{part}/{s.case.name}: {mistake}" for s in scores for mistake in s.mistakes]
            if options.write:
                _write(part, scores)
    print(*mistakes or ["Every verdict matches its known answer."], sep="\n")
    return 1 if mistakes else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except TraceError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
