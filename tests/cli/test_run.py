import json
import os
import re
import shutil
import subprocess

import pytest

import trace_ui
from tests.cli.process import ROOT, TRACE, complaints, contents, report, trace, write_project, write_scenario
from trace_ui.builds.server import serve


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path)


def test_the_tabs_example_as_typed(tmp_path):
    folder = shutil.copytree(ROOT / "fixtures/tabs", tmp_path / "tabs")
    shutil.copy(ROOT / "scenarios/switch-tabs-quickly.scenario.json", folder / "my.scenario.json")
    assert trace(folder, *["fixtures", "add", "manifest.json"]).returncode == 0
    command = "run my.scenario.json --baseline tabs@main --candidate tabs@branch"
    done = trace(folder, *command.split())
    assert (done.returncode, complaints(done.stderr)) == (1, "")
    assert ["latest-request-wins", "held", "broken"] in [
        [*line.split()[:1], *line.split()[-2:]] for line in done.stdout.splitlines()
    ]
    assert done.stdout.splitlines()[-1] == f"Report: {os.path.join('trace-report', 'report.html')}"  # noqa: PTH118

    written = report(folder / "trace-report")
    (scenario,) = written["scenarios"]
    assert (written["formatVersion"], written["verdict"], scenario["command"]) == (1, "regression", f"trace {command}")
    assert {requirement["status"] for requirement in scenario["baseline"]["requirements"]} == {"held"}
    (broken,) = [one for one in scenario["candidate"]["requirements"] if one["status"] == "broken"]
    assert broken["violations"][0].keys() >= {"atMs", "frame", "message"}
    assert broken["violations"][0]["message"] in done.stdout
    assert scenario["candidate"]["pixelHash"] != scenario["baseline"]["pixelHash"]
    assert scenario["diff"]["findings"]


def test_demo(tmp_path):
    done = trace(tmp_path, "demo", "--out", "out")
    assert (done.returncode, complaints(done.stderr)) == (0, "")
    assert 'FAILURE The "Inspect" popover' in done.stdout
    assert "screenshot test would pass" in done.stdout
    assert report(tmp_path / "out")["verdict"] == "regression"
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    assert (tmp_path / "out/report.html").is_file()


def test_without_frames_or_a_baseline_then_export(project):
    assert trace(project, "run", "open.scenario.json", "--candidate", "bad.html", "--no-frames").returncode == 1
    (scenario,) = report(project / "trace-report")["scenarios"]
    assert (scenario["verdict"], scenario["baseline"], scenario["diff"]) == ("broken", None, None)
    assert scenario["candidate"]["pixelHash"] is None

    lines = [
        json.loads(line)
        for line in trace(project, "export", "trace-report", "--build", "candidate").stdout.splitlines()
    ]
    assert [line["ms"] for line in lines[:4]] == [0, 16.67, 33.33, 50]
    assert not lines[0]["targets"]["panel"][0]["visible"]
    assert lines[-1]["targets"]["panel"] == [{"x": 250, "y": 50, "width": 100, "height": 80, "visible": True}]
    assert "has no baseline" in trace(project, "export", "trace-report", "--build", "baseline").stderr


def test_contexts_and_known_failures(project):
    contexts = [{"name": "narrow"}, {"name": "wide", "viewport": {"width": 800}}]
    known = [{"kind": "geometry-fits", "target": "panel", "knownFailure": "needs a redesign"}]
    name = write_scenario(project, "[bold]open", contexts=contexts, requirements=known)
    done = trace(project, "run", name, "--candidate", "bad.html", "--no-frames")
    assert done.returncode == 0
    narrow, wide = done.stdout.split("[bold]open [wide]")
    assert "[bold]open [narrow]" in narrow
    assert "accepted: needs a redesign" in narrow
    assert "no longer fails" in wide


def test_a_visual_difference_fails_only_on_request(project):
    (project / "moved.html").write_text((project / "good.html").read_text().replace("left: 20px", "left: 60px"))
    command = ["run", "open.scenario.json", "--baseline", "good.html", "--candidate", "moved.html"]
    flags = [], ["--fail-on-unclaimed", "--pictures-url", "https://ci.test/7/"]
    assert [trace(project, *command, *flag).returncode for flag in flags] == [0, 1]
    proofs = re.findall(r"!\[.*\]\(https://ci.test/7/(.*)\)", (project / "trace-report/summary.md").read_text("utf-8"))
    assert proofs
    assert all((project / "trace-report" / proof).is_file() for proof in proofs)
    with pytest.raises(trace_ui.TraceError, match="Give an address"):
        trace_ui.run(project / "open.scenario.json", candidate="good.html", pictures_url="https://me:secret@ci.test")
    assert trace(project, "judge", "trace-report", "open.scenario.json").returncode == 1
    assert trace(project, *command, "--fail-on-unclaimed", "--no-frames").returncode == 2


def test_a_recorded_har_answers_later_runs(project):
    (project / "index.html").write_text("<script>fetch('a.txt').then(r => r.text()).then(t => window.got = t)</script>")
    (project / "a.txt").write_text("recorded")
    got = [{"kind": "eventually", "expression": "window.got === 'recorded'"}]
    name = write_scenario(project, "fetch", actions=[], requirements=got, har={"path": "a.har"})
    options = ["--candidate", ".", "--no-frames"]
    assert trace(project, "run", name, *options, "--record-har").returncode == 0
    (project / "a.txt").write_text("changed")
    assert trace(project, "run", name, *options).returncode == 0
    assert 'Add "har"' in trace(project, "run", "open.scenario.json", *options, "--record-har").stderr


def test_secrets_stay_out_of_everything_written(project):
    (project / "index.html").write_text('<input data-trace-id="field" type="password"><script src="a.js"></script>')
    (project / "a.js").write_text("onkeyup = () => { throw new Error(location.href) }")
    typing = [{"kind": "type", "target": "field", "text": "typed-secret"}]
    name = write_scenario(project, "sign-in", actions=typing, requirements=[{"kind": "no-errors"}])
    with serve(project) as url:
        candidate = url.replace("//", "//ann:url-secret@") + "?token=q7Zp2-secret"
        done = trace(
            project,
            "run",
            name,
            "--baseline",
            candidate.replace("/?", "/no.html?"),
            "--candidate",
            candidate,
            "--no-frames",
        )
    assert report(project / "trace-report")["scenarios"][0]["candidate"]["requirements"][0]["status"] == "broken"
    written = contents(project / "trace-report") | {"terminal": (done.stdout + done.stderr).encode()}
    assert [name for name, content in written.items() if b"-secret" in content] == []


def test_a_reader_that_leaves_changes_neither_the_report_nor_the_exit_code(project):
    command = [*TRACE, "run", "open.scenario.json", "--candidate", "good.html", "--no-frames"]
    with subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.close()
        assert (complaints(process.stderr.read().decode()), process.wait()) == ("", 0)
    assert report(project / "trace-report")["verdict"] == "pass"
