import pytest

import trace_ui
from corpus.cases import load_cases
from corpus.scorecard import summary
from corpus.scoring import score
from corpus.sites import CORPUS
from tests.checks.test_judge import MODELS
from trace_ui.runner.runner import Runner

SEEDED = CORPUS / "seeded"
CASES = load_cases(SEEDED)
KINDS = {model.model_fields["kind"].default for model in MODELS}


@pytest.fixture(scope="module")
def runner():
    with Runner(1) as started:
        yield started


@pytest.mark.parametrize("fixture", sorted({case.name.partition("@")[0] for case in CASES}))
def test_each_seeded_bug_breaks_just_its_own_requirements_and_nothing_else_is_flagged(fixture, runner):
    scores = score(SEEDED, [case for case in CASES if case.name.startswith(f"{fixture}@")], runner, None)
    assert {s.case.name: s.mistakes for s in scores if s.mistakes} == {}
    assert {s.case.name: s.candidate.broken for s in scores} == {s.case.name: set(s.case.breaks) for s in scores}


def test_the_three_judges_on_a_bug_between_screenshots_and_on_a_restyle(runner, tmp_path):
    cases = [case for case in CASES if case.name in ("inspector@stale-origin", "inspector@restyle")]
    assert list(summary(score(SEEDED, cases, runner, tmp_path)))[1:] == [
        "| Bugs caught | 1 of 1 | 0 of 1 | 1 of 1 |",
        "| Harmless changes flagged | 0 of 1 | 1 of 1 | 1 of 1 |",
        "| Correct baselines flagged | 0 of 1 | - | - |",
    ]


def test_a_wrong_answer_is_a_mistake(runner):
    bug = next(case for case in CASES if case.name == "tooltip@stuck")
    swapped = bug.model_copy(update={"baseline": bug.candidate, "candidate": bug.baseline})
    flagged, missed = score(SEEDED, [swapped], runner, None)[0].mistakes
    assert flagged.startswith("the baseline is flagged: latest-request-wins")
    assert missed == "the candidate does not break latest-request-wins"


def test_every_kind_has_a_seeded_bug_and_a_section_in_the_docs():
    assert {kind for case in CASES for kind in case.breaks} == KINDS - {"at-checkpoint", "request-count"}
    lines = (CORPUS.parent / "docs" / "requirements.md").read_text(encoding="utf-8").splitlines()
    assert {line.removeprefix("## ") for line in lines} >= KINDS


def test_a_request_that_is_dropped_by_design_is_not_reported_as_unanswered(runner):
    scenario = CORPUS.parent / "scenarios" / "accordion-impatient.scenario.json"
    result = trace_ui.run(scenario, candidate=CORPUS.parent / "fixtures" / "accordion", frames=False, runner=runner)
    assert (result.verdict, result.scenarios[0].candidate.ending) == ("pass", "rest")
