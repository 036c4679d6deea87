"""Decides who answers a request: the scenario's rules, its HAR file, the real server, or nobody."""

import json
import re
from dataclasses import dataclass, replace
from functools import partial
from secrets import randbits
from typing import Literal

from trace_ui.builds.server import small_script
from trace_ui.driver.requests import Answer, header
from trace_ui.replay.network.answers import READS, origin_of, scripted_answer
from trace_ui.replay.network.har import read_har
from trace_ui.replay.network.recorded import RecordedAnswers
from trace_ui.replay.network.scripts import LateAnswer, RuleScript, Script, Signal
from trace_ui.replay.options import Options
from trace_ui.replay.secrets.finding import Secrets
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.network import find_rule, url_matches

_GRAPHQL_FIELDS = {"query", "variables", "operationName", "extensions"}
_ONLY_QUERY = re.compile(r"(?!.*\bmutation\b)\s*((query|fragment)\b[^{]*)?\{\s*\w", re.DOTALL)


@dataclass(frozen=True)
class Route:
    delay_ms: float = 0
    answer: Answer | None = None
    """None sends the request to its server."""
    known: Answer | None = None
    """What that server would say."""


@dataclass(frozen=True)
class SocketRoute:
    delay_ms: float
    first: Signal
    """It opens, it fails, or it dials its server."""
    script: Script | None = None


class Gate:
    def __init__(self, scenario: Scenario, origin: str, options: Options, secrets: Secrets) -> None:
        self.origin = origin
        self.stage: Literal["load", "setup", "recording"] = "load"
        """The user's own set-up may write and leave the origin: signing in often does both."""
        self._scenario = scenario
        self._options = options
        har = scenario.har if options.record_har is None else None
        entries = read_har(options.scenario_folder / har.path) if har else []
        given = scenario.context.model_fields_set
        dated = None if "date" in given else next((int(one.sent_s) for one in entries if one.sent_s), None)
        today = None if "date" in given or har else options.today
        self.now_s = dated or (today or scenario.context.date).timestamp()
        """The page's date when it starts to load: that of the scenario, of its HAR file, or of a live server."""
        self.identity = randbits(31) + 1 if options.live_server and not scenario.har and "seed" not in given else 0
        """Makes the page's ids its own, so that a live server does not take two replays for one client."""
        recorded = partial(RecordedAnswers, origin=origin, now_s=self.now_s, secrets=secrets)
        self._har = recorded(entries) if har else None
        earlier = options.earlier_answers
        self._earlier = None if earlier is None else recorded(earlier, follow_writes=True)

    def route(self, method: str, url: str, kind: str, body: str | None, *, top_level: bool) -> Route:
        """`kind` is the browser's resource type."""
        stage = "recording" if self.stage == "setup" and not self._options.trust_setup else self.stage
        if self._options.offline and stage != "load":
            return Route(answer=Answer("blocked"))
        if top_level and stage == "recording" and self._options.stay_on_origin and origin_of(url) != self.origin:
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
        if answer is None and stage != "setup" and self._options.block_writes and _writes(method, body):
            answer = Answer("blocked")
        delay_ms = self.delay_ms(method, url) or (answer.wait_ms if isinstance(answer, LateAnswer) else 0)
        served = self._options.served if kind == "Script" and origin_of(url) == self.origin else None
        script = small_script(served, url) if served else None
        return Route(delay_ms, answer, Answer("script", 200, *script) if script else None)

    def route_socket(self, url: str, protocols: list[str]) -> SocketRoute:
        """A rule with a body is meant for requests, however wide its pattern."""
        rules = tuple(one for one in self._scenario.network if one.messages is not None or one.fail or one.only_delays)
        rule, har = find_rule(rules, "GET", url), self._scenario.har
        delay_ms, refused = rule.delay_ms if rule else 0, Signal("close", failed=True)
        if self._options.offline or (rule and rule.fail):
            return SocketRoute(delay_ms, refused)
        if rule and rule.messages is not None:
            protocol = header(rule.headers, "sec-websocket-protocol") or next(iter(protocols), "")
            return SocketRoute(delay_ms, Signal("open", protocol), RuleScript(rule.messages))
        if har and self._har and self._har.has_sockets and self.belongs_in_har(url, "WebSocket"):
            if answer := self._har.take_socket(url):
                opened = Signal("open", header(dict(answer.headers), "sec-websocket-protocol"))
                return SocketRoute(delay_ms, opened if answer.status == 101 else refused, answer.script)
            # A development server's own socket has another address each time.
            if har.not_found == "fail" and (har.url or origin_of("http" + url[2:]) != self.origin):
                return SocketRoute(delay_ms, refused)
        return SocketRoute(delay_ms, Signal("dial"))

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
        return kind in ("Fetch", "XHR", "WebSocket") or origin_of(url) != self.origin


def _writes(method: str, body: str | None) -> bool:
    """A GraphQL query is sent by POST, but only reads. Without it, such an app would not even load."""
    if method in READS:
        return False
    try:
        sent = json.loads(body or "")
    except (ValueError, RecursionError):
        return True
    return not (method == "POST" and sent and all(map(_is_query, sent if isinstance(sent, list) else [sent])))


def _is_query(sent: object) -> bool:
    return isinstance(sent, dict) and sent.keys() <= _GRAPHQL_FIELDS and bool(_ONLY_QUERY.match(str(sent.get("query"))))
