"""The one unit of work, and what comes of it. Both pickle, so a replay can run in any process on any machine."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from trace_ui.builds.start import Started
from trace_ui.builds.urls import without_credentials
from trace_ui.driver.protocol import Browser
from trace_ui.errors import BrowserGoneError, ReplayError
from trace_ui.explore.session import Playing
from trace_ui.recording.model import Recording
from trace_ui.replay.network.identity import NEEDLESS_IDS
from trace_ui.replay.network.recorded import Entry
from trace_ui.replay.options import Options
from trace_ui.replay.session import Session, script
from trace_ui.scenario.fuzzing import Guard
from trace_ui.scenario.model import Scenario


@dataclass(frozen=True, kw_only=True)
class Replay:
    scenario: Scenario
    build: Started
    options: Options = field(default_factory=Options)
    policy: Callable[[Session], Playing[object]] | None = None
    """Chooses the actions, in place of the scenario's own."""
    guard: Guard | None = None
    on_action: Callable[[], None] | None = None
    """Hears of each scripted action that is done. As `Options.on_picture`, it hears nothing from another process."""


@dataclass(frozen=True, kw_only=True)
class Outcome:
    url: str
    """The build's, as the browser knew it."""
    recording: Recording | None = None
    error: str | None = None
    crashed: bool = False
    """The error is that the page's process or the browser died or froze."""
    policy: Any = None
    """As the replay left it, however that ended."""
    found: Any = None
    """What the policy returned."""
    guard_was_hit: bool = False
    renamed: frozenset[str] = frozenset()
    """See `Session.renamed`."""
    answers: tuple[Entry, ...] = ()
    """With `Options.keep_answers`."""
    self_contained: bool = False
    """See `Traffic.self_contained`."""
    hurried: bool = False
    """See `Session.hurried`."""


def perform(replay: Replay, browser: Browser) -> Outcome:
    """A build that fails is an outcome like any other."""
    # A second try starts from the same policy as the first.
    url, policy = replay.build.url, deepcopy(replay.policy)
    # What a policy does under a wary guard is no user's session, and gives no verdict by itself.
    hasty = (
        bool(policy and replay.guard and replay.guard.wary) if replay.options.hasty is None else replay.options.hasty
    )
    options = replace(replay.options, served=replay.build.served, hasty=hasty)
    session = Session(browser, replay.scenario, url, options, replay.guard)
    try:
        with session:
            found = session.play(policy or partial(script, on_action=replay.on_action))
            recording = session.finish()
    except ReplayError as error:
        crashed = isinstance(error, BrowserGoneError)
        if session.hurried and not crashed:
            return perform(replace(replay, options=replace(replay.options, hasty=False)), browser)
        return Outcome(url=url, error=without_credentials(str(error)), crashed=crashed, policy=policy)
    if replay.options.live_server and NEEDLESS_IDS in recording.unheld:
        return perform(replace(replay, options=replace(replay.options, live_server=False), on_action=None), browser)
    return Outcome(
        url=url,
        recording=recording,
        policy=policy,
        found=found,
        answers=session.answers,
        self_contained=session.self_contained,
        hurried=session.hurried,
        guard_was_hit=session.guard_was_hit,
        renamed=frozenset(session.renamed),
    )
