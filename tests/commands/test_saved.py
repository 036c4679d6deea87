"""Judging, rendering and merging saved runs."""

import shutil

import pytest

import trace_ui
from tests.cli.process import OPEN_PANEL, contents, one_message, report, trace, write_project, write_scenario
from trace_ui.commands.judge import rejudge
from trace_ui.commands.merge import merge
from trace_ui.commands.render import render
from trace_ui.errors import TraceError
from trace_ui.scenario.load import load_scenarios

FITS = OPEN_PANEL["requirements"][0]
TRUE, FALSE = ({"kind": "always", "expression": text} for text in ("1 < 2", "1 > 2"))


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = write_project(tmp_path_factory.mktemp("saved"))
    name = write_scenario(folder, "open", requirements=[FITS, FALSE, TRUE])
    trace_ui.run(folder / name, baseline=folder / "good.html", candidate=folder / "bad.html", out=folder / "run")
    return folder / "run"


def judged(saved, tmp_path, stem="open", **changes):
    return rejudge(saved, load_scenarios([tmp_path / write_scenario(tmp_path, stem, **changes)]), tmp_path / "out")


def test_unedited_it_gives_the_same_report(saved, tmp_path):
    rejudge(saved, [], tmp_path)
    assert report(tmp_path) == report(saved)


@pytest.mark.parametrize(
    ("requirements", "verdict"),
    [
        ([FITS], "regression"),
        ([FITS | {"tolerancePx": 40}], "pass"),
        ([FITS | {"insetPx": 30}], "broken"),
        ([TRUE], "pass"),
        ([TRUE, FALSE], "broken"),
        ([{"kind": "no-jump", "target": "trigger", "optional": True}], "pass"),
    ],
)
def test_edited_requirements(saved, tmp_path, requirements, verdict):
    before = contents(saved)
    assert judged(saved, tmp_path, requirements=requirements).verdict == verdict
    assert (tmp_path / "out/report.html").is_file()
    assert contents(saved) == before


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"actions": []}, '"actions" has changed'),
        ({"viewport": {"width": 500}}, '"viewport" has changed'),
        ({"targets": {"panel": "div"}}, 'the target "panel" was not recorded'),
        ({"requirements": [{"kind": "always", "expression": "true"}]}, "`true` was not recorded"),
        ({"requirements": [{"kind": "single-interactive", "target": "trigger"}]}, "takes input"),
        ({"requirements": [{"kind": "comes-to-rest", "withinMs": 9000}]}, "needs 11000 ms"),
        ({"name": "opne"}, 'Did you mean "open"?'),
    ],
)
def test_what_was_not_recorded_is_refused(saved, tmp_path, changes, words):
    with pytest.raises(TraceError) as caught:
        judged(saved, tmp_path, **changes)
    assert words in str(caught.value)
    assert not (tmp_path / "out").exists()


def test_a_scenario_that_types_a_password_can_be_judged_again(tmp_path):
    (tmp_path / "index.html").write_text('<input data-trace-id="field" type="password">')
    typing = {"actions": [{"kind": "type", "target": "field", "text": "typed-secret"}]}
    name = write_scenario(tmp_path, "open", requirements=[], **typing)
    trace_ui.run(tmp_path / name, candidate=tmp_path, out=tmp_path / "run", frames=False)
    assert judged(tmp_path / "run", tmp_path, requirements=[{"kind": "no-errors"}], **typing).passed
    assert not any(b"typed-secret" in content for content in contents(tmp_path / "out").values())


def test_render_restores_the_reports_in_place(saved, tmp_path):
    copy = shutil.copytree(saved, tmp_path / "copy")
    (copy / "report.html").unlink()
    render(copy, copy)
    assert contents(copy) == contents(saved)


def test_runs_with_the_same_names_merge(saved, tmp_path):
    result = merge([saved, shutil.copytree(saved, tmp_path / "copy"), saved], tmp_path / "out")
    assert [scenario.name for scenario in result.scenarios] == ["open", "open (2)"]
    assert len(list((tmp_path / "out/recordings").iterdir())) == 4
    assert contents(tmp_path / "out/frames") == contents(saved / "frames")


def test_shards_merge_into_the_whole_run(tmp_path):
    write_project(tmp_path)
    write_scenario(tmp_path, "a", requirements=[])
    write_scenario(tmp_path, "z", requirements=[])
    run = ["run", ".", "--candidate", "bad.html", "--no-frames"]
    assert trace(tmp_path, *run, "--out", "whole").returncode == 1
    assert [trace(tmp_path, *run, "--shard", f"{i}/2", "--out", i).returncode for i in (1, 2)] == [0, 1]
    assert "Shard 2/2 is missing" in one_message(trace(tmp_path, "merge", "1"))
    assert trace(tmp_path, "merge", "2", "1").returncode == 1
    assert report(tmp_path / "trace-report") == report(tmp_path / "whole")

    assert trace(tmp_path, *run, "--shard", "4/4", "--out", "spare").returncode == 0
    assert "such as 2/4" in one_message(trace(tmp_path, *run, "--shard", "0/2"))
