"""The fuzzer and the reducer with the browser's own controls, selects, other buttons, windows and files."""

from tests.cli.process import trace
from tests.commands.searching import read, write_site
from trace_ui.builds.server import serve
from trace_ui.explore.policies.fuzzer import Explorer, Path, Plan
from trace_ui.replay.options import Options
from trace_ui.replay.session import Session
from trace_ui.scenario.model import Scenario

ERRORS = [{"kind": "no-errors"}]
BUGS = """<!doctype html>
<button onclick="history.pushState(0, '', '#' + history.length)" oncontextmenu="throw Error('menu')">Next</button>
<select aria-label="Size" onchange="if (value === 'L') throw Error('large')"><option>S<option>M<option>L</select>
<select onchange="throw Error('harmed')"><option>Choose<option>Delete all</select>
<script>navigation.oncurrententrychange = ({navigationType, from}) => {
  if (navigationType === "traverse") throw Error(from.index > navigation.currentEntry.index ? "back" : "forward") };
if (performance.getEntriesByType("navigation")[0].type === "reload") throw Error("reloaded")</script>"""
PRINTING = """<!doctype html>
<button onclick="if (window.other?.closed) throw Error('again'); window.other = window.open()">Print</button>"""


def errors_in_sessions(browser, folder, page, kinds, sessions, enough=None):
    scenario = Scenario.model_validate({"actions": [], "requirements": ERRORS, "fuzz": {"kinds": kinds}})
    errors = set()
    with serve(write_site(folder, page) / "site") as url:
        for number in range(sessions):
            plan = Plan(number=number, seed=str(number), scenario=scenario, start=Path(), inputs=30)
            with Session(browser, scenario, url, Options(), scenario.guard()) as session:
                session.play(Explorer(plan))
                recording = session.finish()
            assert {action.outcome for action in recording.actions} == {"done"} and not session.guard_was_hit
            errors |= {error.message.removeprefix("Error: ") for error in recording.errors}
            if errors == enough:
                break
    return errors


def test_each_kind_is_generated_where_it_can_be_done_and_a_harmful_select_is_spared(browser, tmp_path):
    kinds, errors = ["click", "select", "back", "forward", "reload"], {"menu", "large", "back", "forward", "reloaded"}
    # A reload comes once in some hundred inputs.
    assert errors_in_sessions(browser, tmp_path, BUGS, kinds, 60, enough=errors) == errors


def test_a_session_leaves_a_blank_window(browser, tmp_path):
    assert errors_in_sessions(browser, tmp_path, PRINTING, ["click"], 1) == {"again"}


def test_a_saved_failure_still_finds_its_upload(tmp_path):
    page = """<!doctype html><input type="file" data-trace-id="file" multiple onchange="throw Error('full')">"""
    for name in ("a.txt", "b.txt"):
        (tmp_path / name).write_text(name)
    upload = {"kind": "upload", "target": "file", "files": ["a.txt", "b.txt"]}
    write_site(tmp_path, page, requirements=ERRORS, actions=[upload])
    run = trace(
        tmp_path,
        *["fuzz", "s.json", "--candidate", "site", "--sessions", "1", "--out", "out", "--jobs", "1", "--no-frames"],
    )
    assert run.returncode == 1, run.stdout + run.stderr
    [saved] = (tmp_path / "out" / failure["scenario"] for failure in read(tmp_path / "out/fuzz.json")["failures"])
    [action] = read(saved)["actions"]
    assert [(saved.parent / path).read_text() for path in action["files"]] == ["b.txt"]
