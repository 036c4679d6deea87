"""Decides who answers a request: the scenario's rules, its HAR file, the real server, or nobody."""

from dataclasses import dataclass, replace
from functools import partial

from trace_ui.driver.requests import Answer
from trace_ui.replay.network.answers import READS, find_rule, origin_of, scripted_answer, url_matches
from trace_ui.replay.network.har import read_har
from trace_ui.replay.network.recorded import RecordedAnswers
from trace_ui.replay.options import Options
from trace_ui.replay.secrets.finding import Secrets
from trace_ui.scenario.model import Scenario


@dataclass(frozen=True)
class Route:
    delay_ms: float = 0
    answer: Answer | None = None
    """None sends the request to its server."""


class Gate:
    def __init__(self, scenario: Scenario, origin: str, options: Options, secrets: Secrets) -> None:
        self.origin = origin
        self.recording = False
        """Set-up may write and leave the origin: signing in often does both."""
        self._scenario = scenario
        self._options = options
        har = scenario.har if options.record_har is None else None
        recorded = partial(RecordedAnswers, origin=origin, now_s=scenario.context.date.timestamp(), secrets=secrets)
        self._har = recorded(read_har(options.scenario_folder / har.path)) if har else None
        earlier = options.earlier_answers
        self._earlier = None if earlier is None else recorded(earlier, follow_writes=True)

    def route(self, method: str, url: str, kind: str, body: str | None, *, top_level: bool) -> Route:
        """`kind` is the browser's resource type."""
        if top_level and self.recording and self._options.stay_on_origin and origin_of(url) != self.origin:
            return Route(answer=Answer("blocked"))
        rule = find_rule(self._scenario.network, method, url)
        answer = scripted_answer(rule, url) if rule else None
        if answer is None and self._har and self.belongs_in_har(url, kind):
            answer = self._har.take(method, url, body)
            if answer is None and self._scenario.har and self._scenario.har.not_found == "fail":
                answer = Answer("har")
        if answer is None and self._earlier:
            if earlier := self._earlier.take(method, url, body):
                answer = replace(earlier, source="script")
            elif method not in READS:
                answer = Answer("blocked")
        if answer is None and self.recording and self._options.block_writes and method not in READS:
            answer = Answer("blocked")
        return Route(self.delay_ms(method, url), answer)

    def delay_ms(self, method: str, url: str) -> float:
        rule = find_rule(self._scenario.network, method, url)
        return rule.delay_ms if rule else 0

    def answers_itself(self, method: str, url: str) -> bool:
        """Whether such a request would not reach its server, which then need not be asked for permission."""
        rule = find_rule(self._scenario.network, method, url)
        recorded = (self._har and self.belongs_in_har(url, "Fetch")) or (self._earlier and method not in READS)
        return bool(recorded or (rule and scripted_answer(rule, url)))

    def belongs_in_har(self, url: str, kind: str) -> bool:
        """The build's own pages and assets are what is under test, so by default they stay out."""
        if self._scenario.har and self._scenario.har.url:
            return url_matches(self._scenario.har.url, url)
        return kind in ("Fetch", "XHR") or origin_of(url) != self.origin
