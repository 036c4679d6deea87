import os
from pathlib import Path

import pytest

import trace_ui
from tests.replay.pages import server
from trace_ui.runner import kept_recordings, replay

PAGE = "<link rel=stylesheet href=look/box.css><div id=box>Box</div>"
SCENARIO = {
    "viewport": {"width": 200, "height": 100},
    "targets": {"box": "#box"},
    "actions": [{"kind": "click", "target": "box"}],
    "requirements": [{"kind": "geometry-fits", "target": "box"}],
}


@pytest.fixture(scope="module")
def runner():
    with trace_ui.Runner(1) as started:
        yield started


@pytest.fixture
def run(runner, tmp_path, monkeypatch):
    """Gives the scenario's result, and whether the baseline was replayed."""
    for side in ("old", "new"):
        (tmp_path / side / "look").mkdir(parents=True)
        (tmp_path / side / "index.html").write_text(PAGE)
        (tmp_path / side / "look/box.css").write_text("#box { width: 100px }")
    replayed, perform = [], replay.perform
    monkeypatch.setattr(replay, "perform", lambda one, browser: replayed.append(one) or perform(one, browser))

    def run(query="", frames=True, **changes):
        replayed.clear()
        builds = {"baseline": f"{tmp_path / 'old'}{query}", "candidate": tmp_path / "new"}
        result = trace_ui.run(SCENARIO | changes, **builds, frames=frames, runner=runner)
        return result.scenarios[0], len(replayed) == 2

    return run


def entries():
    return list(Path(os.environ["TRACE_CACHE_DIR"], "recordings").glob("*"))


def test_an_unchanged_baseline_is_not_replayed_and_gives_the_same_result(run, tmp_path):
    (tmp_path / "new/look/box.css").write_text("#box { width: 900px; color: red }")
    (first, replayed), (second, again) = run(), run()
    assert (replayed, again, first.verdict) == (True, False, "regression")
    assert first == second
    assert first.baseline.pixel_hash and first.diff.findings


def test_whatever_may_change_the_recording_has_it_made_again(run, tmp_path):
    assert [run()[1], run("?flag")[1], run(frames=False)[1], run(context={"colorScheme": "dark"})[1]] == [True] * 4
    sheet = tmp_path / "old/look/box.css"
    before = sheet.stat()
    sheet.write_text("#box { width: 900px }")
    os.utime(sheet, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert run()[0].baseline.requirements[0].status == "broken"
    for entry in entries():
        entry.write_bytes(entry.read_bytes()[:200] + b"damaged" + entry.read_bytes()[207:])
    assert [run()[1], run()[1]] == [True, False]


def test_nothing_is_kept_that_rests_on_another_server_or_on_a_secret(run, tmp_path, monkeypatch):
    monkeypatch.setenv("TOKEN", "a-secret-token")
    run(headers={"X-Token": {"env": "TOKEN"}})
    with server({"/extra.css": ""}) as (url, _):
        (tmp_path / "old/index.html").write_text(f"<link rel=stylesheet href={url}extra.css>{PAGE}")
        run()
    assert entries() == []


def test_the_cache_drops_what_was_used_longest_ago(run, monkeypatch):
    run("?1", frames=False)
    monkeypatch.setattr(kept_recordings, "MAX_BYTES", entries()[0].stat().st_size * 2.5)
    assert [run(query, frames=False)[1] for query in ("?2", "?1", "?3", "?1", "?2")] == [True, False, True, False, True]
    assert len(entries()) == 2
