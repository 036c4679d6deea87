"""Records each Playwright test, imports it and judges it: `python -m corpus.imported [NAME...]`.

An app is to pass. A real bug is recorded and imported on the bad build, and is to fail there and pass on the good one.
The bugs must have been built, as the scorecard does. Exits 1 on any deviation.
"""

import inspect
import os
import sys
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Error, Page, sync_playwright

from corpus.imported import tests
from trace_ui.api import run
from trace_ui.builds.command import run_reset_command
from trace_ui.builds.manifest import load_manifest
from trace_ui.builds.resolve import Build, from_manifest, resolve_build
from trace_ui.commands.import_traces import Import, import_traces
from trace_ui.driver.chromium.locate import find_browser
from trace_ui.errors import TraceError
from trace_ui.runner.runner import Runner

CORPUS = Path(__file__).parents[1]
APPS = CORPUS / "apps/manifest.json"
OUT = CORPUS / ".built/imported"

Test = Callable[[Page, str], None]


def record(test: Test, build: Build, runner: Runner, trace: Path) -> None:
    with (
        runner.batch([build]) as batch,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=find_browser()) as browser,
    ):
        if build.source.reset:
            run_reset_command(build, batch.builds[0].url, lambda: False)
        context = browser.new_context(viewport={"width": 960, "height": 600})
        context.tracing.start(snapshots=True)
        test(context.new_page(), batch.builds[0].url)
        context.tracing.stop(path=trace)


def judge(name: str, test: Test) -> tuple[bool, str]:
    manifest, bug = load_manifest(APPS), CORPUS / ".built/real" / name
    is_app = name in manifest.builds
    build = from_manifest(manifest, APPS, name) if is_app else resolve_build(bug / "bad")
    with Runner(1) as runner:
        record(test, build, runner, trace := OUT / f"{name}.zip")
        job = Import(source=trace, out=OUT, build=build, allow_writes=True, overwrite=True, runner=runner)
        files = import_traces(job, lambda text: print(text, file=sys.stderr))
        baseline = None if is_app else bug / "good"
        [result] = run(files, candidate=build, baseline=baseline, frames=False, runner=runner, out=OUT / name).scenarios
    good_passes = not result.baseline or all(one.status != "broken" for one in result.baseline.requirements)
    return result.verdict == ("pass" if is_app else "regression") and good_passes, f"{result.verdict}: {result.summary}"


def main() -> int:
    members = inspect.getmembers(tests, inspect.isfunction)
    known = {name.replace("_", "-"): test for name, test in members if test.__module__ == tests.__name__}
    if unknown := set(sys.argv[1:]) - known.keys():
        sys.exit(f"There is no test {min(unknown)}. Choose from: {', '.join(known)}")
    os.environ["TRACE_PASSWORD"] = tests.PASSWORD
    deviated = False
    print("| Test | As expected | Verdict |\n|---|---|---|")
    for name in sys.argv[1:] or known:
        try:
            expected, words = judge(name, known[name])
        except (TraceError, Error, AssertionError) as error:
            expected, words = False, " ".join(str(error).split())[:300]
        deviated |= not expected
        print(f"| {name} | {'yes' if expected else 'NO'} | {words} |", flush=True)
    return int(deviated)


if __name__ == "__main__":
    sys.exit(main())
