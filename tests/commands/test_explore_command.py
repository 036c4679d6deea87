"""`trace explore`, from its options to its files."""

import json
import signal
import subprocess
import time

import pytest

import trace_ui
from tests.cli.process import TRACE, one_message, trace

# Each menu is built by the same code, so their overflow has one cause.
PAGE = """<!doctype html><style>.menu { position: fixed; top: 30px; background: #ddd; width: %s }</style>
<button onclick="show(a)">File <b>&lt;i&gt;</b></button><button onclick="show(b)">Edit</button>
<div id="a" role="menu" class="menu" hidden>Open</div><div id="b" role="menu" class="menu" hidden>Undo</div>
<script>const show = (menu) => { for (const one of [a, b]) one.hidden = one !== menu || !one.hidden }</script>"""


@pytest.fixture(scope="module")
def runner():
    with trace_ui.Runner(1) as started:
        yield started


@pytest.fixture
def project(tmp_path, monkeypatch):
    (tmp_path / "good.html").write_text(PAGE % "100px")
    (tmp_path / "bad.html").write_text(PAGE % "120vw")
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_one_cause_is_one_reduced_finding_that_replays_and_can_be_accepted(project, runner):
    options = {"candidate": "bad.html", "sessions": 3, "frames": False, "runner": runner}
    result = trace_ui.explore(**options, baseline="good.html", out="out")
    [failure] = result.failures
    assert (result.exit_code, failure.kind, failure.new) == (1, "geometry-fits", True)
    assert failure.message == 'The "File <i>" menu is cut off by the edge of the window.'
    assert (failure.steps, failure.also_in) == (('click "File <i>"',), ("Edit on /",))
    saved = json.loads((project / "out/explore.json").read_bytes())
    assert [(one["kind"], one["name"], one["path"]) for one in saved["components"]] == [
        ("menu", "File <i>", "/"),
        ("menu", "Edit", "/"),
    ]
    assert "File &lt;i&gt;" in (project / "out/report.html").read_text()
    files = [project / "out" / one["scenario"] for one in (*saved["failures"], saved["components"][0])]
    ran = trace_ui.run(files, candidate="bad.html", baseline="good.html", frames=False, runner=runner)
    assert [one.verdict for one in ran.scenarios] == ["regression"] * 2

    assert trace_ui.explore(**options, accepted="known.json", accept=True).passed
    assert list(json.loads((project / "known.json").read_bytes())["accepted"]) == [failure.id]
    (project / "bad.html").write_text(PAGE % "130vw" + "<script>onclick = () => missing()</script>")
    again = trace_ui.explore(**options, accepted="known.json")
    assert [(one.kind, one.new) for one in again.failures] == [("no-errors", True), ("geometry-fits", False)]
    assert again.exit_code == 1


def test_shards_share_the_sessions_and_merge(project, runner):
    options = {"candidate": "bad.html", "sessions": 6, "frames": False, "runner": runner}
    parts = [trace_ui.explore(**options, shard=f"{n}/2", out=f"part-{n}") for n in (1, 2)]
    assert all(part.sessions < 6 for part in parts)
    assert "Shard 2/2 is missing" in one_message(trace(project, "merge", "part-1"))
    assert trace(project, "merge", "part-1", "part-2", "--out", "all").returncode == 1
    merged = json.loads((project / "all/explore.json").read_bytes())
    assert {one["id"] for one in merged["failures"]} == {one.id for part in parts for one in part.failures}
    assert len(merged["components"]) == 2
    assert all((project / "all" / one["scenario"]).is_file() for one in merged["failures"] + merged["components"])


def test_it_saves_as_it_goes_and_ctrl_c_keeps_that(project):
    command = [*TRACE, "explore", "bad.html", "--seconds", "600", "--jobs", "1", "--out", "out"]
    file = project / "out/explore.json"
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            while process.poll() is None and not (file.exists() and b"geometry-fits" in file.read_bytes()):
                time.sleep(0.1)
        finally:
            process.send_signal(signal.SIGINT)
        said = process.communicate()[0]
    saved = json.loads(file.read_bytes())
    assert (process.returncode, saved["stopped"]) == (130, "interrupted")
    assert "cut off by the edge" in said
    assert (project / "out" / saved["failures"][0]["scenario"]).is_file()


def test_a_missing_file_of_accepted_findings_is_an_error(project):
    assert "Add --accept" in one_message(trace(project, "explore", "good.html", "--accepted", "known.json"))
