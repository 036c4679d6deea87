"""Times each feature as whole processes, beside the first release, and prints a Markdown table, worst gap first.

    python -m corpus.benchmarks.speed [ROW ...] [--quick]

Each row runs through the Python API and the command line, and there on two inputs, one ten times as large as the other.
"""

import argparse
import math
import sys
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from corpus.benchmarks.speed.meter import FailedError
from corpus.benchmarks.speed.rows import GOALS, OTHERS, Cost, Row, playwright_loop_s
from corpus.benchmarks.speed.subject import RELEASE, ROOT, Interface, Subject, check_out_release, compile_package
from trace_ui.errors import TraceError

_NO_SLOWER = 1 / 1.05
_HEADINGS = ("Row", "Work", "Unit", RELEASE, "Now", "Times faster", "Goal", "Gap", "CPU s", "Peak MB")
_GROWTH_HEADING = "Ten times the input: time, memory"


def timed(row: Row, interface: Interface, release: Path, *, quick: bool) -> tuple[float, list[str]]:
    """The row's gap, which is its figure over its goal, and its cells."""

    def subject(checkout: Path) -> Subject:
        return Subject(checkout, interface, Path(mkdtemp(dir=release.parent)))

    cells = [f"`{row.name}`, {interface}", row.what.format(f"{row.size:,}"), row.unit]
    try:
        new = row.work(subject(ROOT), row.size)
        old = row.work(subject(release), row.size)
        goal = row.limit(subject(ROOT)) if row.limit else old.figure / (row.gain or _NO_SLOWER)
        growth = [] if quick or interface == "API" else [_growth(row, new, row.work(subject(ROOT), row.other_size))]
    except (FailedError, TraceError) as error:
        return math.inf, [*cells, f"Failed: {error}"]
    cells += map(_short, (old.figure, new.figure, old.figure / new.figure, goal))
    cells += [f"{new.figure / goal:.2f}" if new.figure > goal else "reached"]
    cells += [f"{old.usage.cpu_s:.1f} to {new.usage.cpu_s:.1f}", f"{old.usage.peak_mb:.0f} to {new.usage.peak_mb:.0f}"]
    return new.figure / goal, cells + growth


def _growth(row: Row, cost: Cost, other: Cost) -> str:
    small, large = (cost.usage, other.usage) if row.size < row.other_size else (other.usage, cost.usage)
    return f"{large.cpu_s / small.cpu_s:.1f}, {large.peak_mb / max(small.peak_mb, 1):.1f}"


def _short(figure: float) -> str:
    return f"{figure:.3g}" if figure < 100 else f"{figure:,.0f}"


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"


def main() -> None:
    rows = {row.name: row for row in (*GOALS, *OTHERS)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=", ".join(rows))
    parser.add_argument("--quick", action="store_true", help="only the rows with a goal, at its size, by command line")
    asked = parser.parse_args()
    if unknown := set(asked.rows) - rows.keys():
        parser.error(f"there is no row {min(unknown)}. Choose from: {', '.join(rows)}")
    chosen = [rows[name] for name in asked.rows] or (GOALS if asked.quick else rows.values())
    results = []
    with TemporaryDirectory() as scratch:
        release = check_out_release(Path(scratch, "release"))
        compile_package(release)
        compile_package(ROOT)
        for row in chosen:
            for interface in ("CLI", "API") if row.in_api and not asked.quick else ("CLI",):
                results.append(timed(row, interface, release, quick=asked.quick))
                print(_line(results[-1][1]), file=sys.stderr, flush=True)
    headings = [*_HEADINGS, *[_GROWTH_HEADING] * (not asked.quick)]
    print(_line(headings), "|---" * len(headings) + "|", sep="\n")
    print(*(_line(cells) for _, cells in sorted(results, reverse=True)), sep="\n")
    if playwright_loop_s.cache_info().currsize:
        print(f"\nThe Playwright loop took {playwright_loop_s():.1f} s.")


if __name__ == "__main__":
    main()
