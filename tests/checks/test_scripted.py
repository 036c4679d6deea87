import json

import pytest

from tests.checks.session import click, page
from trace_ui.checks.judge import judge
from trace_ui.errors import TraceError
from trace_ui.recording import store
from trace_ui.replay.edits import with_edits
from trace_ui.scenario.load import load_scenario
from trace_ui.scenario.model import Scenario

SLOW = page("show = () => { other.title = 'busy'; setTimeout(() => (panel.hidden = false), 3000) }")


@pytest.mark.parametrize(
    "fault, ignore, status",
    [
        ("throw new Error('boom')", [], "broken"),
        ("Promise.reject(new Error('boom'))", [], "broken"),
        ("throw new Error('boom')", ["boom"], "held"),
        ("console.error('boom')", [], "held"),
    ],
)
def test_no_errors(judged, fault, ignore, status):
    assert (
        judged(page(f"show = () => {{ {fault} }}"), {"kind": "no-errors", "ignore": ignore}, click()).status == status
    )


@pytest.mark.parametrize(
    "expression, grace_ms, status",
    [
        ("target('trigger').isConnected", 0, "held"),
        ("!visible('panel')", 0, "broken"),
        ("!visible('panel')", 100, "held"),
        ("visible('panel') ? null.length : true", 0, "broken"),
        ("misspelt.length", 0, "not-exercised"),
    ],
)
def test_always(judged, expression, grace_ms, status):
    always = {"kind": "always", "expression": expression, "graceMs": grace_ms}
    assert judged(page(), always, click(), 50, click()).status == status


@pytest.mark.parametrize(
    "fields, status",
    [
        ({"after": "other.title", "withinMs": 3100}, "held"),
        ({"after": "other.title", "withinMs": 2900}, "broken"),
        ({"withinMs": 3100}, "broken"),
        ({"after": "false", "withinMs": 100}, "not-exercised"),
    ],
)
def test_eventually(judged, fields, status):
    eventually = {"kind": "eventually", "expression": "visible('panel')", **fields}
    assert judged(SLOW, eventually, 500, click()).status == status


def outcomes(recording):
    return [judge(requirement, recording) for requirement in recording.scenario.requirements]


def edited(recording, requirement):
    written = recording.scenario.as_written() | {"requirements": [requirement]}
    return with_edits(recording, Scenario.model_validate_json(json.dumps(written)))


@pytest.mark.parametrize(
    ("script", "reasons"),
    [
        ("show = () => { try { null.x } catch (error) { console.error('In a handler:', error) } }", ["console"]),
        ("show = () => { try { null.x } catch (error) { console.error(error); throw error } }", ["uncaught"]),
        ("show = () => console.error(new TypeError('Failed to fetch'), new Error('Not signed in'))", []),
        ("try { optional.start() } catch (error) { console.error(error) }", []),
    ],
)
def test_a_fault_that_a_framework_catches_and_logs_counts_on_request(record, script, reasons):
    quiet, caught = {"kind": "no-errors"}, {"kind": "no-errors", "caught": True}
    recording = record(page(script), {"actions": [click()], "requirements": [caught, quiet]})
    counted, without = outcomes(recording)
    assert [one.reason for one in counted.violations] == reasons
    assert [one.reason for one in without.violations] == [one for one in reasons if one == "uncaught"]
    with pytest.raises(TraceError, match="the console was not recorded"):
        edited(recording, quiet | {"console": True})


def test_the_console_counts_on_request_in_every_realm(record):
    files = {
        "index.html": page("""show = () => {
          console.error("%cLoading %s failed:", "color: red", "cart", new TypeError("no"), {code: 7}, null);
          console.warn("only a warning");
          for (let i = 0; i < 1100; i++) console.error("noise");
          new Worker("worker.js");
          open("window.html");
        }"""),
        "worker.js": "console.error('in a worker')",
        "window.html": "<p>Hello<script>console.error('in a window')</script>",
    }
    quiet, console = {"kind": "no-errors"}, {"kind": "no-errors", "console": True, "ignore": "noise"}
    without, counted = outcomes(record(files, {"actions": [click()], "requirements": [quiet, console]}))
    assert without.status == "held"
    assert {(one.reason, one.message.partition(": ")[2]) for one in counted.violations} == {
        ("console", "Loading cart failed: TypeError: no {code: 7} null"),
        ("console", "in a worker"),
        ("console", "in a window"),
    }
    unkept = record(page("console.error('private')"), {"requirements": [quiet]})
    assert unkept.errors == []
    with pytest.raises(TraceError, match="the console was not recorded"):
        edited(unkept, console)


def test_at_checkpoint(record, tmp_path):
    def at(name, expression="visible('panel')"):
        return {"kind": "at-checkpoint", "checkpoint": name, "expression": expression}

    shut, opened, never = ({"kind": "checkpoint", "name": name} for name in ("shut", "opened", "never"))
    actions = [shut, click(), opened, click(), click("inner"), never]
    requirements = [at("shut"), at("opened"), at("opened", "null.x"), at("opened", "misspelt"), at("never")]
    found = outcomes(record(page(), {"actions": actions, "requirements": requirements}))
    assert [one.status for one in found] == ["broken", "held", "broken", "not-exercised", "not-exercised"]

    file = tmp_path / "slip.scenario.json"
    file.write_text(json.dumps({"actions": actions, "requirements": [at("opend")]}))
    with pytest.raises(TraceError, match=r'json:1: requirements\[0\].checkpoint: .* Did you mean "opened"'):
        load_scenario(file)


def test_request_count(record, tmp_path):
    html = page("""fetch("/save", {method: "POST"});
      show = () => fetch("/save?token=Zq81kPw0x7Lm", {method: "POST", body: new URLSearchParams({title: `is ${on}`})});
      other.onclick = () => setTimeout(() => navigator.sendBeacon("/seen", new Blob(["late"])), 1000)""")
    cases = [
        ({"url": "/save", "method": "post", "exactly": 2}, "held"),
        ({"url": "/save", "exactly": 1}, "too-many"),
        ({"url": "/save", "atLeast": 3}, "too-few"),
        ({"url": "/save", "atLeast": 1, "atMost": 2}, "held"),
        ({"url": "/save", "method": "GET", "exactly": 0}, "held"),
        ({"url": "/sav", "atMost": 1}, "not-exercised"),
        ({"url": "/save?token=Zq8*", "exactly": 2}, "held"),
        ({"url": "/save?token=Zq81kPw0x7Lm", "exactly": 2}, "held"),
        ({"url": "/save", "bodyContains": "title=is true", "exactly": 1}, "held"),
        ({"url": "/seen", "bodyContains": "late", "exactly": 1}, "held"),
    ]
    requirements = [{"kind": "request-count", **fields} for fields, _ in cases]
    recording = record(html, {"actions": [click(), click(), click("other")], "requirements": requirements})
    found = [one.violations[0].reason if one.violations else one.status for one in outcomes(recording)]
    assert found == [expected for _, expected in cases]
    assert outcomes(recording)[1].violations[0].action == 1
    store.save(recording, tmp_path / "saved.json")
    assert "is false" not in (tmp_path / "saved.json").read_text().replace("+", " ")

    count = {"kind": "request-count", "exactly": 2}
    assert outcomes(edited(recording, count | {"url": "**/save"}))[0].status == "held"
    with pytest.raises(TraceError, match="bodies of requests were not recorded"):
        edited(recording, count | {"url": "/save", "bodyContains": "title"})


@pytest.mark.parametrize("counts", [{}, {"atLeast": 0}, {"exactly": 1, "atMost": 1}, {"atLeast": 2, "atMost": 1}])
def test_a_count_that_cannot_both_hold_and_break_is_refused(counts):
    with pytest.raises(ValueError, match="atLeast"):
        Scenario.model_validate({"actions": [], "requirements": [{"kind": "request-count", "url": "/", **counts}]})
