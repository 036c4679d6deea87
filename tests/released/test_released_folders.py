"""What Trace 0.1.0 wrote still opens, whole. Its folders are kept as it left them, less their large report.html.

They were made in 0.1.0/, each with `--baseline good --candidate bad`:

    trace run scenarios --out run
    trace run scenarios --no-frames --shard I/2 --out shard-I
    trace fuzz scenarios/open.scenario.json --no-frames --sessions 3 --max-candidates 10 --out fuzz
    trace export run --scenario open > open.export.jsonl
"""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.cli.process import contents, report, trace


@pytest.fixture
def old(tmp_path):
    return shutil.copytree(Path(__file__).with_name("0.1.0"), tmp_path / "project")


def done(folder, command, code):
    process = trace(folder, *command.split())
    assert process.returncode == code, process.stdout + process.stderr
    return process.stdout


def kept(saved, now):
    """What is in `now` of the fields of `saved`. A later version may add more."""
    if isinstance(saved, dict) and isinstance(now, dict):
        return {key: kept(saved[key], now[key]) for key in saved if key in now}
    if isinstance(saved, list) and isinstance(now, list) and len(saved) == len(now):
        return list(map(kept, saved, now))
    return now


def assert_whole(saved, now):
    assert kept(saved, now) == saved


def outcomes(folder):
    return [
        (each["name"], each["verdict"], build["geometryHash"], [judged["status"] for judged in build["requirements"]])
        for each in report(folder)["scenarios"]
        for build in (each["baseline"], each["candidate"])
    ]


def test_render_keeps_every_field_and_picture(old):
    done(old, "render run --out again --video", 0)

    assert_whole(report(old / "run"), report(old / "again"))
    assert all(contents(old / "run" / part) == contents(old / "again" / part) for part in ("frames", "diff"))
    for path in (old / "run/recordings").iterdir():
        assert_whole(json.loads(path.read_bytes()), json.loads((old / "again/recordings" / path.name).read_bytes()))
    assert (old / "again/report.html").read_text("utf-8").count('type="application/json"') == 2
    assert [suite.get("time") for suite in ElementTree.parse(old / "again/junit.xml").getroot()] == ["0.350", "0.917"]


def test_render_in_place(old):
    before = report(old / "run")
    done(old, "render run", 0)
    assert_whole(before, report(old / "run"))
    assert (old / "run/report.html").is_file()


def test_export_gives_the_same_lines(old):
    saved, now = (old / "open.export.jsonl").read_text("utf-8"), done(old, "export run --scenario open", 0)
    assert_whole(*([json.loads(line) for line in text.splitlines()] for text in (saved, now)))


def test_shards_merge_into_the_whole_run(old):
    done(old, "merge shard-2 shard-1 --out merged", 1)
    assert outcomes(old / "merged") == outcomes(old / "run")


def test_a_fuzz_folder_merges_and_its_failure_still_fails(old):
    done(old, "merge fuzz --out merged", 1)
    saved, now = (json.loads((old / name / "fuzz.json").read_bytes()) for name in ("fuzz", "merged"))
    assert_whole(saved | {"folder": "merged"}, now)

    done(old, "judge fuzz --out judged", 1)
    done(old, f"run merged/{now['failures'][0]['scenario']} --baseline good --candidate bad --no-frames --jobs 1", 1)
    assert outcomes(old / "judged") == outcomes(old / "fuzz") == outcomes(old / "trace-report")


def test_a_new_run_of_the_same_builds_is_no_different(old):
    done(old, "run scenarios --baseline good --candidate bad --jobs 1 --out new", 1)
    done(old, "judge run scenarios --out judged", 1)

    assert outcomes(old / "new") == outcomes(old / "judged") == outcomes(old / "run")
    for new, judged, saved in zip(*(report(old / name)["scenarios"] for name in ("new", "judged", "run")), strict=True):
        assert new["candidate"]["pixelHash"] == judged["candidate"]["pixelHash"] != new["baseline"]["pixelHash"]
        assert_whole(saved["diff"], judged["diff"])
    assert "Same pictures in every scenario." in done(old, "compare run new", 0)
    done(old, "run scenarios --candidate good --jobs 1 --out other", 0)
    assert "panel sits 120 px to the left" in done(old, "compare run other", 1)
