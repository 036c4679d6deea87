from concurrent.futures import Future

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.explore.fakes import RACE, STALE, TYPED, Runner, finished, play, scenario
from trace_ui.errors import BrowserGoneError
from trace_ui.explore.deadline import Deadline
from trace_ui.explore.failures import Standing, Trial, Verdicts
from trace_ui.explore.reducing.reducer import Reducer
from trace_ui.explore.reducing.simpler import Simplifier, count_inputs

CLICK = {"kind": "click", "target": "trigger"}
ESCAPE = {"kind": "press", "key": "Escape"}
NARROW = {"kind": "resize", "width": 713, "height": 577}


def wait(ms):
    return {"kind": "wait", "ms": ms}


def typing(text):
    return {"kind": "type", "target": "field", "text": text, "delayMs": 40}


LONG = [CLICK, wait(900), ESCAPE, wait(400), {"kind": "checkpoint", "name": "a"}, CLICK, wait(500), CLICK, NARROW]
LONG += [wait(900), {"kind": "dblclick", "target": "trigger"}, wait(300), ESCAPE, wait(100)]
ANY_ACTION = st.one_of(
    st.sampled_from([CLICK, CLICK, ESCAPE, {"kind": "click", "target": "done"}, {"kind": "hover", "target": "logo"}]),
    st.integers(0, 400).map(wait),
    st.integers(700, 1100).map(lambda width: NARROW | {"width": width}),
    st.text("abx", max_size=6).map(typing),
)
FAILING = st.lists(ANY_ACTION, max_size=25).map(
    lambda actions: scenario([*actions, ESCAPE, wait(500), CLICK, typing("ax"), ESCAPE, wait(100), NARROW, CLICK])
)
SEEDED = settings(max_examples=60, derandomize=True, deadline=None, database=None)


def reducer_for(start, failure, runner, secrets=()):
    return Reducer(start, runner.trial(start.actions), failure, Simplifier(start, secrets), runner)


def reduced(actions, failure, runner=None, secrets=(), **options):
    reducer = reducer_for(scenario(actions), failure, runner or Runner(), secrets)
    reducer.run(**options)
    return reducer


def words(reducer):
    return [action.words() for action in reducer.best.actions]


def performable(start):
    actions = list(start.actions)
    while not (verdicts := play(actions)).performed:
        del actions[verdicts.done]
    return start.model_copy(update={"actions": tuple(actions)}), verdicts


@SEEDED
@given(FAILING, st.data())
def test_the_result_keeps_the_failure_and_needs_every_action(start, data):
    start, verdicts = performable(start)
    failure, runner = data.draw(st.sampled_from(verdicts.sightings)).failure, Runner()
    reducer = reducer_for(start, failure, runner)
    reducer.run(workers=data.draw(st.integers(1, 4)))
    actions = reducer.best.actions
    assert (reducer.stop, reducer.confirmed) == ("minimal", True)
    assert runner.trial(actions).shows(failure)
    for index in range(len(actions)):
        assert not runner.trial(actions[:index] + actions[index + 1 :]).shows(failure)
    *candidates, confirmation = runner.replayed
    assert len(set(candidates)) == len(candidates)
    assert confirmation == actions


@SEEDED
@given(FAILING, st.integers(0, 40))
def test_the_number_of_workers_changes_nothing_even_on_a_budget(start, budget):
    start, verdicts = performable(start)
    outcomes = set()
    for workers in (1, 7):
        reducer = reducer_for(start, verdicts.sightings[0].failure, Runner())
        reducer.run(workers=workers, max_candidates=budget)
        outcomes.add((reducer.best.actions, reducer.stop, reducer.candidates))
        assert reducer.candidates <= budget
    assert len(outcomes) == 1


def test_sizes_become_round_and_actions_plain():
    assert words(reduced(LONG, STALE)) == ["click trigger", "click trigger", "resize to 800 x 600", "click trigger"]


def test_a_wait_that_matters_is_merged_and_shortened():
    reducer = reduced([CLICK, wait(700), CLICK, wait(120), wait(90), CLICK, wait(800)], RACE)
    assert words(reducer) == ["click trigger", "click trigger", "wait 50 ms", "click trigger"]


def test_an_input_that_only_passes_time_becomes_a_wait():
    hover = {"kind": "hover", "target": "logo"}
    assert count_inputs(reduced([CLICK, CLICK, hover, hover, hover, CLICK], RACE).best.actions) == 3


def test_text_is_shortened_unless_it_is_a_secret():
    actions = [CLICK, typing("an example")]
    assert words(reduced(actions, TYPED))[-1] == 'type "x" into field'
    assert words(reduced(actions, TYPED, secrets={"an example"}))[-1] == 'type "an example" into field'


def test_the_baseline_keeps_holding():
    def baseline(actions):
        """It shares the bug unless it has had time."""
        return play(actions, bugs=() if any(action.kind == "wait" for action in actions) else (STALE,))

    reducer = reduced(LONG, STALE, Runner(baseline))
    assert reducer.trial.standing(STALE) == Standing.HOLDS
    assert "wait 17 ms" in words(reducer)


@pytest.mark.parametrize(
    "worse", [{"problem": "covered"}, {"statuses": ("not-exercised", "held")}, {"statuses": ("held", "broken")}]
)
def test_the_baseline_does_no_worse_in_any_way(worse):
    def baseline(actions):
        return replace(play(actions, bugs=()), **(worse if len(actions) < 6 else {}))

    assert len(reduced(LONG, STALE, Runner(baseline)).best.actions) == 6


def test_generated_targets_and_rules_go_with_their_actions():
    base = scenario(network=[{"url": "/mine"}], targets={"mine": "#mine"})
    start = scenario(
        [{"kind": "hover", "target": "found"}, *LONG],
        network=[{"url": "/made", "delayMs": 5}, {"url": "/mine"}],
        targets={"mine": "#mine", "found": "#found"},
    )
    reducer = Reducer(start, Runner().trial(start.actions), STALE, Simplifier(base), Runner())
    reducer.run()
    assert (reducer.best.targets, reducer.best.network) == (base.targets, base.network)


def test_each_budget_says_that_it_ended_the_search():
    assert reduced(LONG, STALE, max_candidates=3).stop == "candidates"
    late = reduced(LONG, STALE, deadline=Deadline(0))
    assert (late.stop, late.confirmed) == ("time", True)


def test_ctrl_c_keeps_the_best_so_far():
    def interrupt(_):
        raise KeyboardInterrupt

    reducer = reducer_for(scenario(LONG), STALE, Runner())
    with pytest.raises(KeyboardInterrupt):
        reducer.run(improved=interrupt)
    assert (reducer.stop, reducer.confirmed) == ("interrupted", False)
    assert len(reducer.best.actions) < len(LONG)
    assert Runner().trial(reducer.best.actions).shows(STALE)


def test_a_candidate_that_failed_by_luck_is_not_the_result():
    start, seen = scenario(LONG), set()
    failing = Runner().trial(start.actions)

    def flaky(given, _):
        lucky = given.actions == start.actions or given.actions not in seen
        seen.add(given.actions)
        return finished(failing if lucky else Trial(Verdicts()))

    reducer = Reducer(start, failing, STALE, Simplifier(start), flaky)
    reducer.run()
    assert (reducer.best.actions, reducer.stop, reducer.confirmed) == (start.actions, "unsteady", True)


def test_a_candidate_that_crashes_the_browser_is_passed_over():
    class Crashing(Runner):
        def __call__(self, given, failure):
            if len(given.actions) > 4:
                return super().__call__(given, failure)
            future = Future()
            future.set_exception(BrowserGoneError("gone"))
            return future

    assert len(reduced(LONG, STALE, Crashing()).best.actions) == 5
