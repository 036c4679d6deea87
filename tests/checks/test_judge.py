from typing import get_args

from tests.checks.session import ESCAPE, click, page, rule
from trace_ui.checks.judge import describe, judge
from trace_ui.scenario.requirements import Requirement

MODELS = get_args(get_args(Requirement)[0])


def test_a_misspelt_name_is_never_held_and_gets_a_hint(record):
    sound = {"target": "panel", "key": "panel", "to": "trigger", "anchor": "trigger", "others": "trigger"}
    requirements = []
    for model in MODELS:
        named = {field: name for field, name in sound.items() if field in model.model_fields}
        requirements += [model(**{**named, field: f"{name}l"}).as_written() for field, name in named.items()]
    recording = record(
        page(),
        {
            "requests": [rule(ESCAPE, "closed", key="panell")],
            "actions": [click(), {"kind": "wait", "ms": 300}, ESCAPE],
            "requirements": requirements,
        },
    )
    assert len(requirements) == 16
    for requirement in recording.scenario.requirements:
        outcome = judge(requirement, recording)
        assert outcome.status == "not-exercised", describe(requirement)
        assert "Did you mean" in outcome.note


def test_a_misspelt_key_is_not_taken_for_a_panel_that_never_opens(judged):
    wins = {"kind": "latest-request-wins", "key": "pannel"}
    outcome = judged(page(), wins, click(), requests=[rule(click(), "open", key="pannel")])
    assert (outcome.status, outcome.note) == ("not-exercised", 'Nothing ever matched "pannel". Did you mean "panel"?')
