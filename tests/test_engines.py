"""Choosing an engine, and what the jobs and reports make of several."""

import json
import os
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest

import trace_ui
from tests.cli.process import OPEN_PANEL, PAGE, ROOT, one_message, report, trace, write_project, write_scenario
from tests.commands.searching import PAGE as SLIPPING
from tests.commands.searching import read, write_site
from tests.installed import OTHERS, need
from tests.replay.pages import server
from trace_ui.driver import engines
from trace_ui.scenario.browsers import first_engine
from trace_ui.scenario.load import load_scenarios

NOT_CHROMIUM = "!/HeadlessChrome/.test(navigator.userAgent)"
# The panel sticks out, in every engine but Chromium.
UNEVEN = PAGE % 20 + f"<script>if ({NOT_CHROMIUM}) panel.style.left = '250px'</script>"
NO_CHROMIUM = os.environ | {"TRACE_BROWSER": "absent"}


@pytest.fixture(params=OTHERS)
def other(request):
    return need(request.param)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(write_project(tmp_path))
    (tmp_path / "uneven.html").write_text(UNEVEN)
    return tmp_path


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (None, {"s [wide]": "webkit", "s [fox]": "firefox"}),
        ("chromium", {"s [wide]": "chromium"}),
        (
            ["chromium", "firefox"],
            {"s [wide] [chromium]": "chromium", "s [wide] [firefox]": "firefox", "s [fox]": "firefox"},
        ),
    ],
)
def test_the_option_replaces_the_scenarios_browser_and_selects_among_those_of_contexts(project, given, expected):
    contexts = [{"name": "wide"}, {"name": "fox", "browser": "firefox"}]
    file = project / write_scenario(project, "s", context={"browser": "webkit"}, contexts=contexts)
    assert {one.scenario.name: one.scenario.context.browser for one in load_scenarios([file], given)} == expected


def test_a_choice_that_cannot_be_met_is_one_message(project):
    file = write_scenario(project, "s", contexts=[{"name": "fox", "browser": "firefox"}])
    said = [
        one_message(trace(project, *words))
        for words in (
            ["run", file, "--candidate=good.html", "--browser=Firefx"],
            ["run", file, "--candidate=good.html", "--browser=chromium"],
            ["init", "good.html", "--browser=chromium", "--browser=firefox"],
        )
    ]
    assert 'Did you mean "firefox"?' in said[0] and "names another browser" in said[1] and "one browser at" in said[2]


def test_no_browser_starts_early_for_a_scenario_that_may_name_another(project):
    (project / "base.json").write_text(json.dumps({"context": {"browser": "firefox"}}))
    (project / "plain.json").write_text(json.dumps({"targets": {"browser": "#browser"}}))
    files = [write_scenario(project, base, extends=f"{base}.json") for base in ("base", "plain")]
    assert [first_engine(None, project / file) for file in files] == [None, "chromium"]


def test_every_report_says_which_engines_break_a_requirement(project, other):
    done = trace(
        project,
        "run",
        "open.scenario.json",
        "--baseline=good.html",
        "--candidate=uneven.html",
        "--jobs=1",
        "--browser=chromium",
        f"--browser={other}",
    )
    out, sentence = project / "trace-report", f"is broken in {engines.title(other)}; held in Chromium."
    assert done.returncode == 1 and f"open: geometry-fits (panel) {sentence}" in done.stdout
    assert all(sentence in (out / name).read_text("utf-8") for name in ("report.html", "junit.xml", "summary.md"))
    same, broken = report(out)["scenarios"]
    assert [(one["browser"], one["verdict"]) for one in (same, broken)] == [("chromium", "pass"), (other, "regression")]
    assert same["diff"]["findings"] == [] != broken["diff"]["findings"]
    assert broken["command"].endswith(f"--browser {other}")
    assert [one.get("value") for one in ElementTree.parse(out / "junit.xml").iter("property")] == ["chromium", other]


def test_pixels_stay_within_one_engine_in_kept_baselines_comparisons_and_merges(project, other):
    with trace_ui.Runner(1) as runner:
        for engine in ("chromium", other):
            given = {"baseline": "uneven.html", "candidate": "uneven.html", "out": engine, "browser": engine}
            [judged] = trace_ui.run("open.scenario.json", runner=runner, **given).scenarios
            assert judged.baseline.pixel_hash == judged.candidate.pixel_hash
    assert "only compared within one engine" in one_message(trace(project, "compare", "chromium", other))
    merged = trace(project, "merge", "chromium", other, "--out", "merged")
    assert f"open [{other}]" in merged.stdout and "held in Chromium" in merged.stdout
    assert trace(project, "judge", other, "open.scenario.json").returncode == 1


def test_what_a_search_saves_replays_in_its_engine_and_chromium_is_not_needed(project, other):
    write_site(project, SLIPPING.replace("!location.search", NOT_CHROMIUM), fuzz={"maxInputs": 8})
    options = ["--candidate=site", f"--browser={other}", "--max-candidates=3"]
    fuzzed = trace(project, "fuzz", "s.json", *options, "--fail-fast", "--no-frames", "--jobs=2", env=NO_CHROMIUM)
    assert fuzzed.returncode == 1 and f"in {engines.title(other)}" in fuzzed.stdout, fuzzed.stderr
    saved = project / "trace-report" / read(project / "trace-report/fuzz.json")["failures"][0]["scenario"]
    reduced = trace(project, "reduce", saved, *options[::2], "--out=less.json", "--jobs=1", env=NO_CHROMIUM)
    assert reduced.returncode == 0 and read(project / "less.json")["context"] == {"browser": other}


def test_explore_and_init_name_their_engine_in_each_scenario(project, other):
    (project / "app.html").write_text("<button onclick='sheet.showModal()'>Open</button><dialog id=sheet>Hi</dialog>")
    for words in (["init"], ["explore", "--sessions=1", "--no-frames"]):
        done = trace(project, *words, "app.html", f"--browser={other}", "--jobs=1", "--out", words[0], env=NO_CHROMIUM)
        assert done.returncode == 0, done.stdout + done.stderr
        assert {read(file)["context"]["browser"] for file in (project / words[0]).rglob("*.scenario.json")} == {other}


def test_what_an_engine_lacks_is_refused_before_the_page_loads_and_never_generated(project, monkeypatch):
    monkeypatch.setattr("trace_ui.driver.chromium.LACKS", {"paste": "it has no glue"})
    pasting = OPEN_PANEL | {"actions": [{"kind": "paste", "target": "field", "text": "a"}]}
    with server({"/": "<input data-trace-id=field onpaste='throw 1'>"}) as (url, seen), trace_ui.Runner(1) as runner:
        refused = trace_ui.run(pasting, candidate=url, runner=runner)
        assert (refused.exit_code, seen) == (2, [])
        assert 'actions[0] (paste) needs "paste", which Trace can\'t do in Chromium: it has no glue' in str(refused)
        fuzzed = {"actions": [], "requirements": [{"kind": "no-errors"}], "fuzz": {"kinds": ["paste"]}}
        with pytest.raises(trace_ui.TraceError, match=r'"paste" in fuzz\.kinds needs "paste"'):
            trace_ui.fuzz(fuzzed, candidate=url, runner=runner)
        monkeypatch.setattr("trace_ui.scenario.actions.Paste.fuzz_weight", 1000)
        result = trace_ui.fuzz(fuzzed | {"fuzz": {"maxInputs": 5}}, candidate=url, sessions=2, runner=runner)
        assert (result.errors, result.failures) == ((), ()) and result.actions


def test_only_a_driver_knows_an_engine_by_name():
    package, name = ROOT / "trace" / "trace_ui", re.compile(r'"(chromium|firefox|webkit)"|userAgent', re.I)
    sources = (path for kind in ("py", "js") for path in package.rglob(f"*.{kind}"))
    naming = {path.relative_to(package) for path in sources if name.search(path.read_text("utf-8"))}
    assert {path.as_posix() for path in naming if path.parts[0] != "driver"} == {"scenario/browsers.py"}


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have browsers at fixed places")
def test_a_missing_engine_is_said_to_be_skipped_and_in_ci_it_fails(tmp_path):
    def run(*words, **more):
        environment = {"PATH": str(tmp_path), "HOME": str(tmp_path), "PYTHONPATH": str(ROOT / "trace"), **more}
        return subprocess.run([sys.executable, *words], cwd=ROOT, env=environment, capture_output=True, text=True)

    assert "Skipped firefox" in run(".ci/get_engines.py", "firefox").stdout
    tests = ["-m", "pytest", "tests/conformance/test_downloads.py", "--engine=firefox"]
    skipped, failed = run(*tests), run(*tests, TRACE_TESTS_SKIP_NOTHING="1")
    assert (skipped.returncode, failed.returncode) == (0, 1)
    assert re.search("SKIPPED.*No Firefox found", skipped.stdout)
    assert "TRACE_TESTS_SKIP_NOTHING=1" in (ROOT / ".ci/run").read_text()
