"""Every combination of what two builds can do, with its verdict and exit code.

A build is written as one letter for each requirement: Held, Broken or Not exercised. After a letter, ? is optional and
k is a known failure. "stop1" could not do the action of index 1, and "dead" did not load.
"""

import pytest

from trace_ui.checks.outcome import Violation
from trace_ui.checks.verdict import decide, notes, overall
from trace_ui.result import ActionResult, BuildResult, RequirementResult, Result, ScenarioResult

STATUSES = {"H": "held", "B": "broken", "N": "not-exercised"}


def build(name, code):
    if code is None:
        return None
    words = code.split()
    stop = next((int(word[4:]) for word in words if word.startswith("stop")), None)
    violation = Violation(at_ms=50, frame=3, message="panel is 80 px off", reason="off")
    return BuildResult(
        build=name,
        requirements=tuple(
            RequirementResult(
                index=index,
                kind=f"kind{index}",
                status=STATUSES[word[0]],
                violations=(violation,) * (word[0] == "B"),
                words="",
                optional="?" in word,
                known_failure="upstream" if "k" in word else None,
            )
            for index, word in enumerate(word for word in words if word[0] in STATUSES)
        ),
        actions=tuple(
            ActionResult(kind="click", at_ms=0, frame=0, words="click a", problem="no a" if index == stop else None)
            for index in range(3 if stop is None else stop + 1)
        ),
        geometry_hash=None,
        pixel_hash=None,
        unheld=(),
        ending="rest",
        recording=None,
        error="It did not load." if code == "dead" else None,
    )


def result(*pairs):
    scenarios = []
    for old, new in pairs:
        baseline, candidate = build("old", old), build("new", new)
        verdict, summary = decide(baseline, candidate)
        scenarios.append(
            ScenarioResult(
                name="s",
                verdict=verdict,
                summary=summary,
                baseline=baseline,
                candidate=candidate,
                diff=None,
                same_last_frame=False,
                notes=tuple(notes(baseline, candidate)),
                command="",
            )
        )
    return Result(verdict=overall(scenario.verdict for scenario in scenarios), scenarios=tuple(scenarios))


@pytest.mark.parametrize(
    ("baseline", "candidate", "verdict", "code"),
    [
        (None, "", "pass", 0),
        (None, "H", "pass", 0),
        (None, "B", "broken", 1),
        (None, "N", "error", 2),
        ("H", "H", "pass", 0),
        ("H", "B", "regression", 1),
        ("H", "N", "regression", 1),
        ("B", "H", "fixed", 0),
        ("B", "B", "broken", 1),
        ("B", "N", "regression", 1),
        ("N", "H", "pass", 0),
        ("N", "B", "broken", 1),
        ("N", "N", "error", 2),
        # Optional excuses not being reached, and nothing else.
        (None, "N?", "pass", 0),
        (None, "B?", "broken", 1),
        ("N?", "N?", "pass", 0),
        ("H?", "N?", "pass", 0),
        ("B?", "N?", "fixed", 0),
        ("H?", "B?", "regression", 1),
        ("N?", "B?", "broken", 1),
        # A known failure excuses breaking, and nothing else.
        (None, "Bk", "pass", 0),
        ("Bk", "Bk", "pass", 0),
        ("Hk", "Bk", "pass", 0),
        ("Bk", "Hk", "fixed", 0),
        (None, "Hk", "pass", 0),
        (None, "Nk", "error", 2),
        ("Bk", "Nk", "regression", 1),
        ("Bk H", "Bk B", "regression", 1),
        # Requirements are compared one by one.
        ("B H", "H B", "regression", 1),
        ("B H", "B B", "regression", 1),
        ("B B", "B H", "broken", 1),
        ("B H", "H H", "fixed", 0),
        (None, "N B", "broken", 1),
        ("N H", "N B", "regression", 1),
        ("N B", "N H", "error", 2),
        # Actions.
        (None, "H stop1", "error", 2),
        (None, "B stop1", "broken", 1),
        ("H", "H stop1", "regression", 1),
        ("B", "H stop1", "regression", 1),
        ("H?", "N? stop1", "regression", 1),
        ("H stop1", "H stop1", "error", 2),
        ("B stop1", "H stop1", "error", 2),
        ("H stop1", "B stop1", "regression", 1),
        ("H stop2", "H stop1", "regression", 1),
        ("H stop0", "H stop1", "error", 2),
        ("N stop1", "H", "pass", 0),
        ("B stop1", "H", "fixed", 0),
        # A build that does not load leaves the job undone, whatever the other one did.
        (None, "dead", "error", 2),
        ("H", "dead", "error", 2),
        ("dead", "H", "error", 2),
        ("dead", "B", "error", 2),
        ("dead", "dead", "error", 2),
    ],
)
def test_one_scenario(baseline, candidate, verdict, code):
    outcome = result((baseline, candidate))
    assert (outcome.verdict, outcome.exit_code) == (verdict, code)


@pytest.mark.parametrize(
    ("pairs", "verdict", "code"),
    [
        ([("H", "H"), ("B", "H")], "fixed", 0),
        ([("B", "H"), ("B", "B")], "broken", 1),
        ([("B", "B"), ("H", "B")], "regression", 1),
        ([("H", "B"), ("N", "N")], "error", 1),
        ([("B", "H"), ("N", "N")], "error", 2),
        ([("H", "B"), ("H", "dead")], "error", 2),
    ],
)
def test_several_scenarios(pairs, verdict, code):
    outcome = result(*pairs)
    assert (outcome.verdict, outcome.exit_code) == (verdict, code)


@pytest.mark.parametrize(
    ("baseline", "candidate", "summary"),
    [
        ("B H", "B B", "new breaks kind1, which old holds: panel is 80 px off."),
        ("H", "N stop1", "new cannot click a (actions[1]), which old can: no a."),
        ("N stop1", "N stop1", "Neither build can click a (actions[1]): no a."),
        ("B", "H", "Only old breaks kind0: panel is 80 px off."),
        ("H H", "H H", "new holds both requirements."),
    ],
)
def test_the_summary_gives_the_first_cause_of_the_verdict(baseline, candidate, summary):
    assert result((baseline, candidate)).scenarios[0].summary == summary


def test_a_known_failure_is_noted_while_it_fails_and_when_it_stops():
    assert "accepted: upstream" in result((None, "Bk")).scenarios[0].notes[0]
    assert "no longer fails" in result((None, "Hk")).scenarios[0].notes[0]
    assert result((None, "Hk stop1")).scenarios[0].notes == ()


def test_a_visual_change_fails_only_when_it_is_unwanted():
    assert decide(build("old", "H"), build("new", "H"), "The title moved.").verdict == "regression"
