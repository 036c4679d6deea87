from concurrent.futures import Future
from itertools import count
from random import Random

import pytest

from tests.explore.fakes import RACE, STALE, TYPED, Runner, finished, play, scenario
from trace_ui.errors import BrowserGoneError
from trace_ui.explore.deadline import Deadline
from trace_ui.explore.failures import Blocked, Sighting, Standing, Trial, Verdicts
from trace_ui.explore.fuzzing import planner as planning
from trace_ui.explore.fuzzing.campaign import MAX_ERRORS, Campaign
from trace_ui.explore.fuzzing.planner import Planner
from trace_ui.explore.fuzzing.triage import Triage
from trace_ui.explore.policies.fuzzer import Explored, Path
from trace_ui.scenario.actions import Click, Resize, Wait
from trace_ui.scenario.network import NetworkRule

MOVES = [Click(target="trigger"), Wait(ms=100), Wait(ms=900), Resize(width=700, height=600)]


def planner(given=None, seed=1, **options):
    return Planner(given or scenario(fuzz={"maxInputs": 6}), seed=seed, **options)


def explore(plan):
    actions = (*plan.start.actions, *Random(plan.seed).choices(MOVES, k=plan.inputs))
    states = {hash(tuple(MOVES.index(one) if one in MOVES else 9 for one in actions[:n])) % 50: n for n in range(7)}
    return Explored(path=Path(actions), verdicts=play(actions), states=states)


def campaign_of(given=None, *, seed=1, runner=None, numbers=range(1, 101), **options):
    plans = []
    campaign = Campaign(
        [planner(given, seed)], lambda plan: plans.append(plan) or finished(explore(plan)), runner or Runner()
    )
    campaign.run(numbers, **options)
    return campaign, plans


def examples(campaign):
    return {failure: group.example for failure, group in campaign.triage.groups.items() if group.example}


def test_one_seed_gives_the_same_sessions_and_findings_on_any_number_of_workers():
    (one, plans), (many, same_plans), (_, other_plans) = campaign_of(), campaign_of(workers=64), campaign_of(seed=2)
    assert plans == same_plans != other_plans
    assert any(plan.start.actions for plan in plans)
    assert examples(one) == examples(many)
    assert set(examples(one)) == {STALE, RACE}
    assert (one.sessions, one.stop) == (100, "sessions")
    assert one.broken[0] == one.triage.groups[STALE].sessions < one.exercised[0] < 100


def test_a_failure_is_new_if_any_example_holds_on_the_baseline():
    def baseline(actions):
        return play(actions, bugs=(RACE, STALE) if len(actions) > 5 else (RACE,))

    found = examples(campaign_of(runner=Runner(baseline), numbers=range(1, 400))[0])
    assert found[STALE].trial.standing(STALE) == Standing.HOLDS
    assert found[RACE].trial.standing(RACE) == Standing.BREAKS


def test_what_does_not_fail_again_is_no_finding():
    campaign, _ = campaign_of(runner=lambda *_: finished(Trial(Verdicts())), fail_fast=True)
    assert campaign.triage.groups
    assert (examples(campaign), campaign.stop) == ({}, "sessions")


def test_a_known_failure_is_counted_but_is_no_finding():
    known = {"kind": "geometry-origin", "target": "panel", "knownFailure": "accepted"}
    campaign, _ = campaign_of(scenario(requirements=[known, {"kind": "focus-valid"}]))
    assert campaign.broken[0]
    assert set(examples(campaign)) <= {RACE, TYPED}


def test_fail_fast_stops_at_the_session_that_failed():
    campaign, _ = campaign_of(fail_fast=True, workers=8)
    assert (campaign.stop, [one.session for one in examples(campaign).values()]) == ("failure", [campaign.sessions])


def test_time_ends_a_campaign_whose_sessions_never_do():
    campaign = Campaign([planner()], lambda plan: finished(explore(plan)) if plan.number < 3 else Future(), Runner())
    campaign.run(count(1), deadline=Deadline(0.3))
    assert campaign.stop == "time"
    assert 1 <= campaign.sessions <= 2


def test_sessions_that_keep_crashing_end_the_campaign():
    crashed = Future()
    crashed.set_exception(BrowserGoneError("gone"))
    campaign = Campaign([planner()], lambda _: crashed, Runner())
    campaign.run(count(1))
    assert (campaign.stop, len(campaign.mishaps)) == ("errors", MAX_ERRORS)


@pytest.mark.parametrize(
    "rarity", [{"states": {7: 2}, "verdicts": Verdicts()}, {"verdicts": Verdicts(statuses=("held", "held"))}]
)
def test_sessions_start_from_a_rare_state_or_a_rarely_exercised_requirement(rarity):
    rare, common, learner = Path((MOVES[0], MOVES[3])), Path((MOVES[0],)), planner()
    for _ in range(20):
        learner.learn(Explored(path=common, verdicts=Verdicts(statuses=("held", "not-exercised")), states={1: 1}))
    learner.learn(Explored(path=rare, **rarity))
    starts = [learner.plan(number).start for number in range(100)]
    assert starts.count(rare) > 30 > 10 * starts.count(common)


def test_what_the_planner_remembers_is_bounded(monkeypatch):
    monkeypatch.setattr(planning, "MAX_STATES", 50)
    monkeypatch.setattr(planning, "MAX_STARTS", 10)
    learner = planner()
    for state in range(300):
        learner.learn(Explored(path=Path((MOVES[0],)), verdicts=Verdicts(), states={state: 1}, fetched=(f"/{state}",)))
    assert (len(learner._visits), len(learner._starts), len(learner._urls)) == (50, 10, planning.MAX_URLS)


def delays(given):
    learner = planner(given)
    learner.learn(Explored(path=Path(), verdicts=Verdicts(), fetched=("/search?q=a", "/other")))
    return [plan.scenario.network[: -len(given.network)] for plan in map(learner.plan, range(50))]


def test_answers_are_reordered_but_keep_their_content():
    drawn = list(filter(None, delays(scenario(network=[{"url": "/search*", "json": [1]}]))))
    assert {first.delay_ms > second.delay_ms for first, second in drawn} == {True, False}
    for first, second in drawn:
        assert first == NetworkRule(url="/search?q=a", json_body=[1], delay_ms=first.delay_ms)
        assert second == NetworkRule(url="/other", method="GET", delay_ms=second.delay_ms)


def test_delays_stay_well_within_a_requirement_and_can_be_switched_off():
    prompt = {"kind": "eventually", "after": "a", "expression": "b", "withinMs": 400}
    drawn = delays(scenario(network=[{"url": "/x*"}], requirements=[prompt]))
    assert max(rule.delay_ms for rules in drawn for rule in rules) == 100
    assert not any(delays(scenario(network=[{"url": "/x*"}], fuzz={"maxDelayMs": 0})))


def test_the_search_leaves_the_time_that_its_findings_need():
    campaign = Campaign([planner()], lambda plan: finished(explore(plan)), Runner())
    campaign.run(range(1, 101), deadline=Deadline(1000, lambda: 1000 * len(examples(campaign))))
    assert campaign.stop == "time"
    assert {example.session for example in examples(campaign).values()} == {campaign.sessions}


def test_once_time_is_up_a_sighting_is_confirmed_ahead_of_the_waiting_sessions():
    [first, *_] = sorted(example.session for example in examples(campaign_of()[0]).values())
    waiting, replay = [], Runner()

    def start(plan):
        if plan.number <= first:
            return finished(explore(plan))
        waiting.append(Future())
        return waiting[-1]

    def attempt(scenario, failure):
        attempts.append(behind := Future())
        waiting[-1].add_done_callback(lambda _: behind.set_result(replay(scenario, failure).result()))
        return behind

    attempts = []
    campaign = Campaign([planner()], start, attempt)
    campaign.run(count(1), deadline=Deadline(1000, lambda: 1000 * len(attempts)))
    assert (campaign.stop, campaign.sessions) == ("time", first)
    assert examples(campaign)


def test_no_form_is_tried_twice_and_none_that_the_page_cannot_load_with():
    tried = []

    def attempt(given, _failure):
        tried.append(bool(given.network))
        return finished(Trial(Verdicts(error="setup[0] was not done" if given.network else None)))

    triage, plan = Triage(attempt), planner().plan(1)
    blocked = (Blocked("PUT", "/layout", -1), Blocked("PUT", "/layout", 0))
    verdicts = Verdicts(sightings=(Sighting(STALE, "", 0, after_block=True),), blocked=blocked)
    for first in MOVES[0], MOVES[3]:
        triage.consider(plan.scenario, plan, Explored(path=Path((first,)), verdicts=verdicts))
    assert tried == [False, True]


def test_a_sighting_is_confirmed_ahead_of_the_sessions_that_have_not_begun():
    [first, *_] = sorted(example.session for example in examples(campaign_of()[0]).values())
    waiting, replay, ahead = [], Runner(), []

    def start(plan):
        if plan.number <= first or ahead:
            return finished(explore(plan))
        waiting.append(Future())
        return waiting[-1]

    def attempt(scenario, failure):
        ahead.append(sum(not one.cancelled() for one in waiting))
        return replay(scenario, failure)

    campaign = Campaign([planner()], start, attempt)
    campaign.run(range(1, 101))
    assert waiting and not any(ahead)
    assert examples(campaign) == examples(campaign_of()[0])
