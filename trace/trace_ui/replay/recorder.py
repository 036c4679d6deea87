"""Turns stepped frames into a recording."""

import dataclasses
import hashlib
import math
from urllib.parse import unquote_plus

from msgspec import convert
from msgspec.structs import replace

from trace_ui.driver.events import Logged, Thrown
from trace_ui.driver.json_text import decode
from trace_ui.driver.protocol import Driver
from trace_ui.errors import ReplayError
from trace_ui.recording.model import (
    FRAME_MS,
    Download,
    Exchange,
    PageError,
    Pending,
    Recording,
    Sample,
    Served,
    frames_in,
)
from trace_ui.recording.rest import same_pose
from trace_ui.replay.capture.pictures import Film
from trace_ui.replay.clock.frames import frame_time_ms
from trace_ui.replay.clock.realms import Realm
from trace_ui.replay.clock.stepper import Stepper
from trace_ui.replay.network.identity import ShownIds
from trace_ui.replay.network.recorded import entries_of
from trace_ui.replay.network.traffic import Traffic, Transfer
from trace_ui.replay.targets import Targets
from trace_ui.scenario.requirements import CODE_FAULT, NoErrors, RequestCount, listed

MAX_FRAMES = frames_in(3_600_000)
MAX_ERRORS = 1000
_MAX_MESSAGE = 2000
_MAX_TEXT_BYTES = 1_000_000


class Recorder:
    """Until `start`, the frames go into a recording that is only used to tell when the page is at rest."""

    def __init__(
        self, driver: Driver, stepper: Stepper, network: Traffic, targets: Targets, recording: Recording
    ) -> None:
        self.recording = recording
        self.pointer: tuple[float, float] | None = None
        self.film: Film | None = None
        self._stepper = stepper
        self._network = network
        self._targets = targets
        self._first_frame = stepper.frame + 1
        self._started = False
        self._scroll_events = self._scrolled_frames = 0
        self._errors: dict[object, PageError] = {}
        self._shown_ids = ShownIds(driver)
        self._driver = driver
        self._served: list[tuple[Transfer, Served]] = []
        self._counts = [spec for spec in recording.scenario.requirements if isinstance(spec, RequestCount)]
        watchers = (one for one in recording.scenario.requirements if isinstance(one, NoErrors))
        self._consoles = [one for one in watchers if one.console or one.caught]
        self._logs: list[PageError] = []
        driver.on(Thrown, self._thrown)
        driver.on(Logged, self._logged)

    @property
    def frame(self) -> int:
        """The latest frame."""
        return len(self.recording.samples) - 1

    def since_start_ms(self, page_ms: float) -> float:
        return round(page_ms - frame_time_ms(self._first_frame), 2)

    def keep_served(self) -> None:
        self._driver.keep_bodies()
        self._network.on_finish.append(self._keep_served)

    def start(self, film: Film | None) -> None:
        """Make the next frame frame 0."""
        self.recording.samples.clear()
        self.recording.actions.clear()
        self.film = film
        self._first_frame = self._stepper.frame + 1
        self._started = True
        self._stepper.draw_next_frame()
        self.step()

    def step(self, frames: int = 1) -> None:
        samples = self.recording.samples
        if len(samples) + frames > MAX_FRAMES:
            raise ReplayError("The session is longer than one virtual hour, the limit. Split the scenario.")
        for more in reversed(range(frames)):
            painted = self._stepper.step(picture=self.film is not None, more=more)
            if painted is None:
                samples.append(samples[-1])
            else:
                sample = self._sample(painted.samples)
                self._stepper.targets_changed |= bool(samples) and not same_pose(samples[-1], sample)
                samples.append(samples[-1] if samples and samples[-1] == sample else sample)
            if self.film:
                self.film.add(painted.picture if painted else None, samples[-1])

    def finish(self) -> Recording:
        self._network.await_bodies()
        began_ms = frame_time_ms(self._first_frame)
        # Of the load's requests only the blocked and the unreachable are listed. Their frames are below 0.
        transfers = (
            one
            for one in _listed_once(self._network.log)
            if one.start_ms >= began_ms
            or (one.route.answer and one.route.answer.source == "blocked")
            or self._network.is_unreachable(one)
        )
        # A CORS preflight is the browser's own request, and its place among the page's is chance.
        exchanges = map(self._exchange, transfers)
        self.recording.exchanges = [one for one in exchanges if (one.method, one.kind) != ("OPTIONS", "Other")]
        self.recording.exchanges += [
            Exchange(method="SEND", kind="WebSocket", url=url[:_MAX_MESSAGE], frame=self._frame_at(at_ms), source="har")
            for url, at_ms in self._network.connections.unanswered
        ]
        self.recording.served = [
            replace(served, frame=self._exchange(one).answered_frame or 0) for one, served in self._served
        ]
        self.recording.errors = [*self._errors.values(), *self._logs]
        # Downloads run side by side, so the order in which they begin is chance.
        saved = sorted(self._driver.downloads(), key=lambda one: (one[0], one[1] or 0))
        self.recording.downloads = [Download(name, size_bytes) for name, size_bytes in saved]
        self.recording.unheld = sorted({*self._stepper.unheld, *self._network.unheld, *self._shown_ids.unheld})
        return self.recording

    def _sample(self, fresh: dict[Realm, str]) -> Sample:
        pending = [
            Pending(action, "timer", self.since_start_ms(due_ms))
            for status in self._stepper.statuses
            for action, due_ms in status.timers
        ]
        pending += [Pending(one.cause, "request", self.since_start_ms(one.due_ms)) for one in self._network.waiting]
        pending += [replace(one, due_ms=self.since_start_ms(one.due_ms)) for one in self._network.connections.pending]
        scrolls = sum(status.scrolls for status in self._stepper.statuses)
        self._scrolled_frames += scrolls > self._scroll_events
        self._scroll_events = scrolls
        return replace(
            self._targets.joined({top: convert(decode(text), Sample) for top, text in fresh.items()}),
            pending=tuple(pending),
            awaits_frame=any(status.wants_frame or status.inbox for status in self._stepper.statuses),
            fresh_animation=any(status.fresh_animation for status in self._stepper.statuses),
            scrolls=self._scrolled_frames,
            pointer=self.pointer,
        )

    def _frame_at(self, page_ms: float) -> int:
        return math.floor(self.since_start_ms(page_ms) / FRAME_MS + 0.01)

    def _exchange(self, transfer: Transfer) -> Exchange:
        request, answer, landed_ms = transfer.request, transfer.route.answer, transfer.landed_ms
        counts = [spec for spec in self._counts if spec.fits_url(request.url)]
        texts = [spec.body_contains for spec in counts if spec.body_contains]
        bodies = (request.body, unquote_plus(request.body)) if texts and request.body else ()
        return Exchange(
            method=request.method,
            kind=request.kind,
            url=request.url[:_MAX_MESSAGE],
            frame=self._frame_at(transfer.start_ms),
            answered_frame=None if landed_ms is None else math.ceil(self.since_start_ms(landed_ms) / FRAME_MS - 0.01),
            status=request.response.status if request.response else None,
            source=answer.source if answer else "server",
            patterns=tuple(spec.url for spec in counts),
            contained=tuple(text for text in texts if any(text in body for body in bodies)),
            unreachable=self._network.is_unreachable(transfer),
        )

    def _keep_served(self, transfer: Transfer) -> None:
        if transfer.request.url.startswith("http") and not transfer.route.answer:
            last = entries_of(transfer.request, self._driver.body(transfer.request), 0)[-1]
            readable = len(last.body) < _MAX_TEXT_BYTES and b"\0" not in last.body
            text, digest = last.body.decode(errors="replace") if readable else "", hashlib.sha256(last.body).digest()
            self._served.append((transfer, Served(last.method, last.url[:_MAX_MESSAGE], 0, last.status, digest, text)))

    def _thrown(self, event: Thrown) -> None:
        if event.text is None:
            self._errors.pop(event.key, None)
        elif len(self._errors) < MAX_ERRORS:
            self._errors[event.key] = self._error(event.text)

    def _logged(self, event: Logged) -> None:
        # Of what is ignored only so many are kept, so that a flood of it leaves room for what counts.
        counts = any(not any(text in event.text for text in listed(spec.ignore)) for spec in self._consoles)
        wanted = any(spec.console or CODE_FAULT.search(event.text) for spec in self._consoles)
        if wanted and len(self._logs) < MAX_ERRORS * (1 + counts):
            self._logs.append(replace(self._error(event.text), logged=True))

    def _error(self, text: str) -> PageError:
        return PageError(len(self.recording.samples) if self._started else 0, text[:_MAX_MESSAGE])


def _listed_once(log: list[Transfer]) -> list[Transfer]:
    """A request that a service worker passes on is the page's, with whoever answered the worker."""
    routes = {one.request.passes_on: one.route for one in log}
    own = (one for one in log if not one.request.passes_on)
    return [dataclasses.replace(one, route=routes.get(one.request, one.route)) for one in own]
