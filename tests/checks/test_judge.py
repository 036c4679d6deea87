from typing import get_args

from tests.checks.session import ESCAPE, TOGGLES, click, page, rule
from trace_ui.checks.judge import describe, judge
from trace_ui.checks.outcome import Outcome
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
    assert len(requirements) == 23
    for requirement in recording.scenario.requirements:
        outcome = judge(requirement, recording)
        assert outcome.status == "not-exercised", describe(requirement)
        assert "Did you mean" in outcome.note


def test_a_misspelt_key_is_not_taken_for_a_panel_that_never_opens(judged):
    wins = {"kind": "latest-request-wins", "key": "pannel"}
    outcome = judged(page(), wins, click(), requests=[rule(click(), "open", key="pannel")])
    assert (outcome.status, outcome.note) == ("not-exercised", 'Nothing ever matched "pannel". Did you mean "panel"?')


def test_no_requirement_changes_the_outcome_of_another(record):
    late = page(
        """show = (on) => {
          panel.hidden = !on;
          setTimeout(() => { panel.style.left = "900px"; trigger.disabled = true; throw new Error("late") }, 3400);
        };
        setInterval(() => (ticker.style.width = `${(timer = timer === 9 ? 19 : 9)}px`), 50)""",
        html="<hr id=ticker>",
    )
    own = [
        {"kind": "operable", "target": "trigger"},
        {"kind": "geometry-fits", "target": "panel"},
        {"kind": "no-jump", "target": "panel"},
        {"kind": "focus-valid"},
        {"kind": "no-errors"},
    ]
    session = {"requests": TOGGLES, "actions": [click()]}
    alone = record(late, {**session, "requirements": own})
    more = [{"kind": "comes-to-rest", "target": "ticker"}, {"kind": "eventually", "expression": "1", "withinMs": 5000}]
    together = record(late, {**session, "targets": {"ticker": "#ticker"}, "requirements": own + more})
    assert together.errors
    for requirement in alone.scenario.requirements:
        assert judge(requirement, together) == judge(requirement, alone) == Outcome("held")


def test_nor_do_the_options_of_a_key(record):
    deaf = page("onkeydown = null; show = () => { fade(true); inner.focus() }", "#panel { top: 90px }")
    operable = {"kind": "operable", "target": "trigger"}
    session = {"requests": [*TOGGLES, rule(ESCAPE, "closed")], "actions": [click(), ESCAPE]}
    wins = {"kind": "latest-request-wins", "key": "panel", "ignoresMidTransition": True}
    alone, together = (record(deaf, {**session, "requirements": [operable, *more]}) for more in ([], [wins]))
    assert judge(alone.scenario.requirements[0], alone) == judge(together.scenario.requirements[0], together)
