"""Rules in place of the blocking: for a saved scenario, and to tell whether a failure needs the refusal."""

from collections.abc import Iterable

from trace_ui.explore.failures import Blocked
from trace_ui.scenario.base import MAX_DURATION_MS
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.network import NetworkRule


def refusing(scenario: Scenario, blocked: Iterable[Blocked]) -> Scenario:
    """With rules that do what the blocking did. A navigation that is answered 204 leaves the page as it is."""
    return _with_rules(
        scenario,
        (
            NetworkRule(url=one.url, method=one.method, status=204)
            if one.navigation
            else NetworkRule(url=one.url, method=one.method, fail=True)
            for one in blocked
        ),
    )


def leaving_unanswered(scenario: Scenario, blocked: Iterable[Blocked]) -> Scenario:
    """With rules that stand for a slow server. What goes wrong while a page is waiting goes wrong for real users."""
    rules = (NetworkRule(url=one.url, method=one.method, status=204, delay_ms=MAX_DURATION_MS) for one in blocked)
    return _with_rules(scenario, rules)


def _with_rules(scenario: Scenario, rules: Iterable[NetworkRule]) -> Scenario:
    distinct = {(rule.method, rule.url): rule for rule in rules}
    return scenario.model_copy(update={"network": (*distinct.values(), *scenario.network)}) if distinct else scenario
