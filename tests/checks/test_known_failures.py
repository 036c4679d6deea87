import json

import pytest

from tests.checks.session import click, page
from trace_ui.checks.build_result import build_result
from trace_ui.checks.verdict import decide, notes
from trace_ui.explore.failures import Standing, Trial, verdicts_of
from trace_ui.replay.edits import with_edits
from trace_ui.report.junit import junit_xml
from trace_ui.report.markdown import markdown_summary
from trace_ui.report.run_folder import Replayed, add_scenario
from trace_ui.result import Result
from trace_ui.scenario.model import Scenario

ONE_DROP = page("show = () => (trigger.hidden = true)")
TWO_DROPS = page("show = () => (trigger.hidden = true); other.onclick = () => other.remove()")
TRIGGER = {"element": "button[data-trace-id=trig*]", "reason": "hidden", "why": "Issue 7"}
WAIT = {"kind": "wait", "ms": 300}


def scenario(known):
    requirements = [{"kind": "focus-valid", "knownFailure": known}]
    return {"actions": [click(), WAIT, click("other")], "requirements": requirements}


def judged_with(recording, known):
    return build_result("new", with_edits(recording, Scenario.model_validate_json(json.dumps(scenario(known)))))


def test_an_entry_accepts_its_own_violation_and_no_other(record, tmp_path):
    one, two = (record(html, scenario(TRIGGER)) for html in (ONE_DROP, TWO_DROPS))
    old, new = build_result("old", one), build_result("new", two)
    assert decide(None, old).verdict == "pass"
    assert [decide(*pair).verdict for pair in ((None, new), (old, new), (new, old), (old, old), (new, new))] == [
        *("broken", "regression", "fixed", "pass", "broken")
    ]
    assert "data-trace-id=other] was removed" in decide(None, new).sentence
    assert decide(None, judged_with(two, "All of it")).verdict == "pass"
    assert decide(None, judged_with(one, TRIGGER | {"reason": "inert"})).verdict == "broken"

    # What the failure says to write is enough, and is reported once it is of no more use.
    [entry] = new.requirements[0].to_accept
    both = [TRIGGER, json.loads(entry)]
    assert decide(None, judged_with(two, both)).verdict == "pass"
    assert list(notes(None, judged_with(one, both))) == [
        "focus-valid is a known failure, and accepted: Issue 7",
        f'focus-valid no longer fails in this way. Remove it from "knownFailure": {entry}',
    ]

    shown = add_scenario(tmp_path, None, Replayed("new", two), number=1, name="drops", command="trace run")
    result = Result(verdict=shown.verdict, scenarios=(shown,))
    xml = junit_xml(result, [0]).decode()
    assert 'failures="1"' in xml and entry in xml and xml.count("(known)") == 1
    assert "**broken**: focus fell to body when button\\[data-trace-id=other" in markdown_summary(result)

    trial = Trial(verdicts_of(two, "http://app/"), verdicts_of(one, "http://app/"))
    standings = {seen.failure.known: trial.standing(seen.failure) for seen in trial.candidate.sightings}
    assert standings == {True: Standing.BREAKS, False: Standing.HOLDS}


def test_an_element_with_no_name_is_known_by_what_it_is_in(judged):
    html = page(html='<p class=help><a href=# onclick="this.hidden = true; return false">Hide</a>')
    outcome = judged(html, {"kind": "focus-valid"}, click("link"), targets={"link": "a"})
    assert [one.element for one in outcome.violations] == ["p.help a"]


def test_an_error_is_accepted_by_its_text(judged):
    html = page("show = () => { throw new Error(on ? 'old 12' : 'new') }")
    outcome = judged(html, {"kind": "no-errors", "knownFailure": {"text": "old *", "why": "Theirs"}}, click(), click())
    assert [one.accepted for one in outcome.violations] == [None, "Theirs"]


def test_an_entry_must_say_which_violation():
    with pytest.raises(ValueError, match='give "element", "reason" or "text"'):
        Scenario.model_validate_json(json.dumps(scenario({"why": "Everything"})))
