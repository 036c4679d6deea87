"""What is timed, and how fast each should be. A new feature adds a row here."""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from corpus.benchmarks.speed import inputs
from corpus.benchmarks.speed.meter import FailedError, Usage, measure
from corpus.benchmarks.speed.subject import ROOT, Subject
from trace_ui.builds.manifest import load_manifest
from trace_ui.builds.resolve import from_manifest
from trace_ui.builds.server import serve
from trace_ui.builds.start import start_build
from trace_ui.driver.chromium.locate import find_browser

_HERE = Path(__file__).parent
_BOARD, _BOARD_S = _HERE / "board.html", 10
_APPS = ROOT / "corpus" / "apps" / "manifest.json"
_INSPECTOR = ROOT / "fixtures" / "inspector"
_REOPEN = ROOT / "scenarios" / "reopen-after-resize.scenario.json"


class Cost(NamedTuple):
    figure: float
    """In the row's unit. Less is better."""
    usage: Usage


Work = Callable[[Subject, int], Cost]
"""Makes an input of that size, and times the feature on it."""


@dataclass(frozen=True)
class Row:
    name: str
    what: str
    """With {} for the size."""
    unit: str
    work: Work
    size: int
    """The one that the goal speaks of."""
    other_size: int
    """Ten times that, or a tenth."""
    gain: float | None = None
    """The goal, as so many times faster than the release. Without any goal, it must be no more than 5% slower."""
    limit: Callable[[Subject], float] | None = None
    """The goal, as a figure."""
    in_api: bool = True


def _cpu(usage: Usage) -> Cost:
    return Cost(usage.cpu_s, usage)


def _fuzz(trace: Subject, scenario: Path, candidate: object, sessions: int, **options: Any) -> Cost:
    usage = trace.call(
        "fuzz", scenario, candidate=candidate, sessions=sessions, max_candidates=0, frames=False, **options
    )
    if errors := (result := trace.read("fuzz.json"))["errors"]:
        raise FailedError(errors[0]["message"])
    return Cost(1000 * result["searchSeconds"] / result["actions"], usage)


def _fuzz_app(name: str, trace: Subject, sessions: int) -> Cost:
    """The release can't read the apps' manifest or their own flows, so it gets a URL and a flow in its format."""
    build = from_manifest(load_manifest(_APPS), _APPS, name)
    on_free_port = replace(build, source=build.source.model_copy(update={"url": "http://127.0.0.1:{port}/"}))
    with start_build(on_free_port) as started:
        return _fuzz(trace, _HERE / "flows" / f"{name}.scenario.json", started.url, sessions, jobs=1)


def _fuzz_small(trace: Subject, sessions: int) -> Cost:
    return _fuzz(trace, _REOPEN, _INSPECTOR, sessions, jobs=2)


def _fuzz_page(body: Callable[[int], str], trace: Subject, elements: int) -> Cost:
    return _fuzz(trace, inputs.menu_scenario(trace.folder), inputs.site(trace.folder, body(elements)), 2, jobs=1)


def _init(trace: Subject, elements: int) -> Cost:
    return _cpu(trace.call("init", inputs.site(trace.folder, inputs.table(elements))))


def _board(trace: Subject, seconds: int, *, frames: bool = True, browser: str | None = None) -> Cost:
    """A run of under a second is too short to be timed once, so that is the median of five."""
    scenario, options = inputs.board_scenario(trace.folder, seconds), {} if frames else {"frames": False}
    # The release has only Chromium, and is timed in that.
    options |= {"browser": browser} if browser and trace.checkout == ROOT else {}
    usages = [trace.run(scenario, _BOARD, **options) for _ in range(1 if frames or seconds > _BOARD_S else 5)]
    usage = sorted(usages, key=lambda one: one.wall_s)[len(usages) // 2]
    return Cost(usage.wall_s, usage)


@cache
def playwright_loop_s() -> float:
    with TemporaryDirectory() as out:
        return measure([sys.executable, _HERE / "playwright_loop.py", find_browser(), _BOARD, _BOARD_S, out], {}).wall_s


def _long(body: str, trace: Subject, seconds: int) -> Cost:
    scenario = inputs.menu_scenario(trace.folder, seconds * 500, seconds * 500)
    return _cpu(trace.run(scenario, inputs.site(trace.folder, body)))


def _many(trace: Subject, count: int) -> Cost:
    return _cpu(trace.run(inputs.menu_scenarios(trace.folder, count), inputs.site(trace.folder)))


def _kept_baseline(trace: Subject, count: int) -> Cost:
    """What the baseline adds to a second run."""
    scenarios, candidate = inputs.menu_scenarios(trace.folder, count), inputs.site(trace.folder)
    baseline = inputs.site(trace.folder / "baseline", "<!-- earlier -->")
    trace.run(scenarios, candidate, baseline=baseline)
    second, alone = trace.run(scenarios, candidate, baseline=baseline), trace.run(scenarios, candidate)
    return Cost(second.cpu_s / alone.cpu_s, second)


def _later_load(trace: Subject, modules: int, *, as_folder: bool = False) -> Cost:
    """Given a URL, Trace knows as little of the files as it does of a development server's."""
    site = inputs.module_site(trace.folder, modules)
    with nullcontext(site) if as_folder else serve(site) as build:
        once, twice = (
            trace.run(inputs.menu_scenarios(trace.folder, loads), build, frames=False, jobs=1) for loads in (1, 2)
        )
    return Cost(twice.cpu_s - once.cpu_s, twice)


def _live_page(trace: Subject, elements: int) -> Cost:
    scenario = inputs.menu_scenario(trace.folder, 1500, 1500, targets=inputs.BY_ROLE)
    return _cpu(trace.run(scenario, inputs.site(trace.folder, inputs.TICKER + inputs.table(elements)), frames=False))


def _reduce(trace: Subject, clicks: int) -> Cost:
    site = inputs.site(trace.folder, "<script>let n = 0; onclick = () => ++n > 2 && missing()</script>")
    return _cpu(trace.call("reduce", inputs.menu_scenario(trace.folder, *[100] * clicks), candidate=site))


def _compare(make: Callable[[Path, int], list[Path]], trace: Subject, size: int) -> Cost:
    return _cpu(trace.call("compare", *make(trace.folder, size)))


def _app_row(name: str, sessions: int, gain: float) -> Row:
    what = f"`fuzz` on {name}, {{}} sessions, one job"
    return Row(f"fuzz-{name}", what, "ms an input", partial(_fuzz_app, name), sessions, 10 * sessions, gain)


_fuzz_table = partial(_fuzz_page, inputs.table)

GOALS = (
    _app_row("django-admin", 5, gain=3),
    _app_row("streamlit", 6, gain=3),
    _app_row("vite-mantine-msw", 5, gain=3),
    _app_row("jupyterlab", 4, gain=10),
    Row("fuzz-small", "`fuzz` on a small page, {} sessions, two jobs", "ms an input", _fuzz_small, 30, 300, gain=2),
    Row(
        "fuzz-large",
        "`fuzz` on {} elements",
        "ms an input",
        _fuzz_table,
        50_000,
        5000,
        limit=lambda trace: 3 * _fuzz_table(trace, 1000).figure,
    ),
    Row("init-large", "`init` on {} elements", "CPU s", _init, 50_000, 5000, gain=5, in_api=False),
    Row("run", "`run` with pixels, {} s", "s", _board, _BOARD_S, 100, limit=lambda _: playwright_loop_s() / 10),
    Row(
        "run-no-frames",
        "`run --no-frames`, {} s",
        "s",
        partial(_board, frames=False),
        _BOARD_S,
        100,
        limit=lambda _: playwright_loop_s() / 35,
    ),
    *(
        Row(
            f"run-{browser}",
            f"`run --no-frames --browser {browser}`, {{}} s",
            "s",
            partial(_board, frames=False, browser=browser),
            _BOARD_S,
            100,
            limit=lambda trace, times=times: times * _board(trace, _BOARD_S, frames=False).figure,
        )
        for browser, times in (("firefox", 3), ("webkit", 4))
    ),
    Row("spinner", "{} s with a spinner", "CPU s", partial(_long, inputs.SPINNER), 60, 6, gain=5),
    Row("many", "{} short scenarios", "CPU s", _many, 50, 5, gain=3),
    Row(
        "baseline",
        "A second `run` of {} scenarios against an unchanged baseline",
        "times the CPU of one with none",
        _kept_baseline,
        5,
        50,
        limit=lambda _: 1.1,
    ),
    Row("modules", "A later load of {} modules from a server", "CPU s", _later_load, 2000, 200, gain=3),
)
"""The quick run takes these."""

OTHERS = (
    Row(
        "modules-folder",
        "A later load of {} modules from a folder",
        "CPU s",
        partial(_later_load, as_folder=True),
        2000,
        200,
    ),
    Row(
        "fuzz-cards",
        "`fuzz` on {} elements with shadow roots",
        "ms an input",
        partial(_fuzz_page, inputs.cards),
        1000,
        10_000,
    ),
    Row("live-page", "`run` by role and text on {} elements that change", "CPU s", _live_page, 5000, 50_000),
    Row("canvas", "{} s of drawing on a canvas", "CPU s", partial(_long, inputs.CANVAS), 2, 20),
    Row("reduce", "`reduce` of {} clicks", "CPU s", _reduce, 6, 60),
    Row(
        "screenshots",
        "`compare` of screenshots {} px high",
        "CPU s",
        partial(_compare, inputs.screenshots),
        1000,
        10_000,
        in_api=False,
    ),
    Row("videos", "`compare` of {} s videos", "CPU s", partial(_compare, inputs.videos), 3, 30, in_api=False),
)
