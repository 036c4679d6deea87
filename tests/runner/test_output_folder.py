import errno
import json
import os
import shutil
from itertools import count
from pathlib import Path

import pytest

from trace_ui.errors import TraceError
from trace_ui.runner.output_folder import LEDGER, output_folder, recover


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def publish(out, files):
    with output_folder(out) as draft:
        put(draft, files)


def contents(out):
    files = (path for path in out.rglob("*") if path.is_file() and path.name != LEDGER)
    return {path.relative_to(out).as_posix(): path.read_text() for path in files}


def test_a_run_replaces_the_earlier_one_and_keeps_the_users_files(tmp_path):
    publish(tmp_path, {"report.json": "1", "frames/old.png": "a", "frames/both.png": "b", "diff/x.png": "c"})
    put(tmp_path, {"notes.txt": "mine", "frames/mine.png": "mine"})
    publish(tmp_path, {"report.json": "2", "frames/both.png": "b"})
    assert contents(tmp_path) == {
        "report.json": "2",
        "frames/both.png": "b",
        "notes.txt": "mine",
        "frames/mine.png": "mine",
    }
    assert not (tmp_path / "diff").exists()
    publish(tmp_path, {"report.json": "3"})
    assert "frames/both.png" not in contents(tmp_path)


@pytest.mark.parametrize("failure", [TraceError, KeyboardInterrupt])
def test_a_failed_run_changes_nothing(tmp_path, failure):
    publish(tmp_path / "old", {"report.json": "1"})
    for out in (tmp_path / "old", tmp_path / "new" / "deep"):
        with pytest.raises(failure), output_folder(out) as draft:
            put(draft, {"report.json": "2"})
            raise failure
    assert contents(tmp_path) == {"old/report.json": "1"}
    assert not (tmp_path / "new").exists()


@pytest.mark.parametrize("name", ["summary.md", "report.html", LEDGER])
def test_a_users_file_under_a_report_name_is_refused_before_the_work(tmp_path, name):
    put(tmp_path, {name: "mine"})
    with pytest.raises(TraceError, match="did not write"), output_folder(tmp_path):
        pytest.fail("the work began")
    assert (tmp_path / name).read_text() == "mine"


def test_a_file_that_the_user_changed_is_theirs(tmp_path):
    publish(tmp_path, {"report.json": "1", "recordings/a.json": "1"})
    put(tmp_path, {"recordings/a.json": "edited"})
    with pytest.raises(TraceError, match="did not write"):
        publish(tmp_path, {"report.json": "2", "recordings/a.json": "2"})
    assert contents(tmp_path) == {"report.json": "1", "recordings/a.json": "edited"}
    publish(tmp_path, {"report.json": "3"})
    assert contents(tmp_path) == {"report.json": "3", "recordings/a.json": "edited"}


def test_nothing_outside_the_folder_is_deleted_or_written(tmp_path):
    out = tmp_path / "out"
    publish(out, {"a": "same"})
    put(tmp_path, {"elsewhere/kept": "same"})
    (out / "frames").symlink_to(tmp_path / "elsewhere", target_is_directory=True)
    digest = json.loads((out / LEDGER).read_text())["writtenByTrace"]["a"]
    names = ["../elsewhere/kept", str(tmp_path / "elsewhere/kept"), "frames/kept"]
    (out / LEDGER).write_text(json.dumps({"writtenByTrace": dict.fromkeys(names, digest)}))
    publish(out, {"report.json": "2"})
    with pytest.raises(TraceError, match="in the way"):
        publish(out, {"frames/new.png": "x"})
    assert contents(tmp_path / "elsewhere") == {"kept": "same"}


def test_two_runs_cannot_share_a_folder_at_once(tmp_path):
    with output_folder(tmp_path) as draft:
        put(draft, {"report.json": "first"})
        with pytest.raises(TraceError, match="Another run"):
            publish(tmp_path, {"report.json": "second"})
    assert contents(tmp_path) == {"report.json": "first"}


def test_a_file_is_no_folder(tmp_path):
    put(tmp_path, {"out": "mine"})
    with pytest.raises(TraceError, match="it is a file"):
        publish(tmp_path / "out", {})
    assert contents(tmp_path) == {"out": "mine"}


OLD = {"report.json": "1", "report.html": "1", "recordings/a.json": "1", "recordings/b.json": "1", "frames/1.png": "1"}
NEW = {"report.json": "2", "report.html": "2", "recordings/a.json": "2", "frames/2.png": "2", "diff/2.png": "2"}


def before_each_change(monkeypatch, act):
    def watched(real):
        def call(*arguments, **keywords):
            act()
            return real(*arguments, **keywords)

        return call

    for owner, name in ((Path, "replace"), (Path, "unlink"), (Path, "write_text"), (shutil, "copy2")):
        monkeypatch.setattr(owner, name, watched(getattr(owner, name)))


def assert_whole_and_usable(out):
    found = {name: text for name, text in contents(out).items() if not name.startswith(".trace-")}
    assert found == OLD or found.items() >= NEW.items()
    publish(out, {"report.json": "3", "recordings/a.json": "3", "recordings/b.json": "3"})
    assert contents(out) == {"report.json": "3", "recordings/a.json": "3", "recordings/b.json": "3"}
    return found["report.json"]


def test_a_disk_that_fails_at_any_step_leaves_a_whole_report(tmp_path, monkeypatch):
    kept = []
    for failing in range(25):
        out, steps = tmp_path / str(failing), count()

        def fail(steps=steps, failing=failing):
            if next(steps) == failing:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

        publish(out, OLD)
        failed = False
        try:
            with monkeypatch.context() as patch, output_folder(out) as draft:
                put(draft, NEW)
                before_each_change(patch, fail)
        except (OSError, TraceError):
            failed = True
        kept.append(assert_whole_and_usable(out))
        assert failed == (kept[-1] == "1")
    assert next(steps) < failing
    assert kept.count("1") > len(NEW)


def test_a_kill_at_any_step_leaves_a_whole_report(tmp_path, monkeypatch):
    """A copy of the folder is what a kill at that moment would leave."""
    out, left = tmp_path / "out", []
    publish(out, OLD)
    with monkeypatch.context() as patch, output_folder(out) as draft:
        put(draft, NEW)
        before_each_change(patch, lambda: left.append(shutil.copytree(out, tmp_path / str(len(left)))))
    for folder in left:
        assert (folder / "report.html").read_text() in ("1", "2")
        publish(shutil.copytree(folder, folder.with_suffix(".next")), OLD)
        recover(folder)
    assert {assert_whole_and_usable(folder) for folder in left} == {"1", "2"}
