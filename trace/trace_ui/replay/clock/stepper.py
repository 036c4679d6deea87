"""Moves virtual time, one frame at a time, through every realm and the network together."""

import math
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, takewhile

from trace_ui.driver.events import Emitted, PageReplaced
from trace_ui.driver.protocol import TIMEOUT_SETTING, Driver, Json
from trace_ui.errors import ReplayError
from trace_ui.recording.model import FRAME_MS
from trace_ui.recording.rest import LOAD
from trace_ui.replay.capture.frame_source import frame_source
from trace_ui.replay.clock.animated_images import AnimatedImages
from trace_ui.replay.clock.frames import frame_end_ms, frame_time_ms
from trace_ui.replay.clock.realms import Realm, Realms, Status
from trace_ui.replay.clock.sharing import Sharing
from trace_ui.replay.network.traffic import Traffic
from trace_ui.replay.options import Options

# Realms that keep answering each other get this many turns in a frame. The rest of their mail waits for the next.
_MAX_DELIVERIES = 100
# A message that has not arrived by then went to a port that nobody listens on.
_MAIL_LIMIT_S = 2
_CAPTURE_LIMIT_S = 5
_JUST_AFTER_MS = 0.001
_MAX_LOADS_PER_FRAME = 20
# How many further frames the page may measure in one call.
_MAX_AHEAD = 20
# A frame is given up once it has had both: this many tries at one thing, and this many times the patience for them.
_LEAST_TRIES, _STALL_PATIENCES = 200, 3


@dataclass(frozen=True)
class Painted:
    samples: dict[Realm, str]
    """As JSON, of each window's document for which it differs from that of the frame before."""
    picture: bytes | None
    """A PNG, or None if none was asked for or no pixel changed."""


class Stepper:
    def __init__(self, driver: Driver, network: Traffic, config: Json, seed: int, options: Options) -> None:
        self.frame = 0
        """How many frames have run since the page began to load."""
        self.now_ms = 0.0
        self.targets_changed = False
        """Set by whoever reads the samples, so that the page can tell which timers are idling."""
        self.unheld: list[str] = [] if options.virtual_time else ["time and chance, since it was switched off"]
        self._driver = driver
        self._network = network
        self._options = options
        self._seed = seed
        self._births = 0
        self._last_input = LOAD
        self._stirred = True
        self._quiet = self._picture = False
        self._hold_until_ms: float | None = None
        self._deliveries = self._loads = self._more = 0
        self._measured_ahead: deque[Json] = deque()
        self._mail_limit_s: float = _MAIL_LIMIT_S
        self._animated_images = (
            AnimatedImages(driver, network) if options.frames_folder and options.virtual_time else None
        )
        self._images_sent: dict[object, int] = {}
        self.realms = network.connections.realms = Realms(driver, config, self._birth)
        self._sharing = Sharing(driver, self.realms)
        self.frames = frame_source(driver, self.realms)
        self._shown = self.realms.top
        driver.on(Emitted, self._heard)
        driver.on(PageReplaced, self._count_load)

    @property
    def statuses(self) -> list[Status]:
        return [realm.status for realm in self.realms.all]

    @property
    def next_task_ms(self) -> float:
        return min((status.next_due for status in self.statuses if status.next_due is not None), default=math.inf)

    def begin_input(self, action: int) -> None:
        """Call before each burst of input: it brings the page's clocks to the present."""
        self._last_input = action
        self._stirred = True
        for realm in self.realms.all:
            self.realms.ask(realm, "beginInput", self.now_ms, action)

    def draw_next_frame(self) -> None:
        """Neither skip it nor leave it undrawn. The browser takes no new size until it has drawn the last one."""
        self._stirred = self.frames.must_draw = True

    def step(self, *, picture: bool, more: int) -> Painted | None:
        """Run the next frame. None means that nothing could change in it, so it was skipped.

        The caller is bound to step `more` frames after it, with nothing in between.
        """
        self.frame += 1
        self._deliveries = self._loads = 0
        frame_ms = frame_time_ms(self.frame)
        if self._measured_ahead:
            self.now_ms, report = frame_ms, self._measured_ahead.popleft()
            self.realms.update(self._shown, report["status"])
            return Painted({self._shown: report["sample"]} if report["sample"] else {}, None)
        self._network.pace(self.now_ms, frame_ms)
        if not self._options.virtual_time:
            time.sleep(FRAME_MS / 1000)
        elif self._options.skip_frames and self._is_idle_until(frame_ms):
            self.now_ms = frame_ms
            return None
        expected = self._stirred
        self._quiet, self._picture = self._options.skip_frames and self._options.virtual_time, picture
        self._quiet &= not (self._stirred or self._network.stirred)
        self._stirred = self._network.stirred = False
        self._more = 0 if picture or self._sharing.in_use or self._network.live.any_yet else min(more, _MAX_AHEAD)
        for _ in self._tries(least=2):
            self._run_to_frame(frame_ms)
            top = self.realms.top
            # A document that replaced the page during the frame gets one of its own.
            if painted := self._paint(frame_ms, picture, expected or top.status.mutated or top.status.moving):
                break
        return painted

    def settle_input(self) -> None:
        """As `settle`. But if an event has given the browser something to draw, it may do so before any task."""
        if self._driver.paints_input_first:
            self._hold_until_ms = frame_end_ms(self.now_ms) + _JUST_AFTER_MS
        self.settle()

    def run_held_tasks(self) -> None:
        """Without waiting for the frame any longer."""
        if any(status.held for status in self.statuses):
            self._hold_until_ms = 0
            self.settle()

    def settle(self) -> None:
        """Let the page do all that it can with no time passing."""
        for _ in self._tries():
            if self._turn(self.now_ms):
                return

    def _tries(self, least: int = _LEAST_TRIES) -> Iterator[int]:
        """For a loop that only the page can end. Each new document earns it a further try."""
        limit_s = _STALL_PATIENCES * self._driver.patience_s
        deadline = time.monotonic() + limit_s
        yield from takewhile(lambda tried: tried < least + self._loads or time.monotonic() < deadline, count())
        raise ReplayError(
            f"The page did not get to its next frame in {limit_s:g} s. It keeps starting work with no time passing, "
            f"or it has broken Trace's script. If it is only slow, set {TIMEOUT_SETTING} to more seconds."
        )

    def _is_idle_until(self, frame_ms: float) -> bool:
        if self._stirred or self._network.stirred or self.realms.mail:
            return False
        if any(one.stirred or one.moving or one.wants_frame or one.inbox or one.interrupted for one in self.statuses):
            return False
        return min(self.next_task_ms, self._network.next_due_ms) > frame_ms

    def _run_to_frame(self, frame_ms: float) -> None:
        """Run the tasks and land the answers that come before the frame, and leave the top document ready for it."""
        self.frames.begin()
        if self._sharing.in_use:
            self.settle()
        for _ in self._tries():
            self._quiet &= self._network.next_due_ms > frame_ms
            self._network.land(self.now_ms, frame_end_ms(self.now_ms), self.settle)
            realms = self.realms.all
            alone = len(realms) == 1
            if any(realm.status.inbox for realm in realms) or self.realms.mail:
                self.settle()
            # With several realms, none may run ahead of a task in another that could send it a message.
            until_ms = min(frame_ms, self._network.next_due_ms, math.inf if alone else self.next_task_ms)
            last = until_ms == frame_ms and self._network.next_due_ms > frame_ms
            if self.next_task_ms <= until_ms:
                self._sharing.keep_up(until_ms)
            quiet = self._turn(max(until_ms, self.now_ms), paint=last and alone)
            if self.realms.top.status.painted:
                return
            if not quiet:
                self.settle()
            elif last and self._network.next_due_ms > frame_ms and self._paint_all(frame_ms):
                return

    def _paint_all(self, frame_ms: float) -> bool:
        top = self.realms.top
        for realm in sorted(self.realms.all, key=lambda realm: realm.is_top):
            for _ in self._tries():
                if realm.gone or self.realms.run(realm, "advance", frame_ms, frame_ms, {"paint": True}).painted:
                    break
                self._admit(realm.status.cause)
        return not top.gone

    def _turn(self, until_ms: float, *, paint: bool = False) -> bool:
        """Give each realm one turn. True if all reached that time and have nothing more to do at it."""
        changes = self.realms.changes
        self._await_mail()
        deliver = self._deliveries < _MAX_DELIVERIES
        self._deliveries += deliver and any(status.inbox for status in self.statuses)
        options: Json = {"deliver": deliver, "paint": paint, "targetsChanged": self.targets_changed}
        options |= {"quiet": self._quiet, "picture": self._picture}
        if paint and self._quiet:
            later, due_ms = range(self.frame + 1, self.frame + 1 + self._more), self._network.next_due_ms
            options["later"] = [frame_ms for frame_ms in map(frame_time_ms, later) if frame_ms < due_ms]
        if self._hold_until_ms is not None:
            options["holdUntil"] = self._hold_until_ms
        self.targets_changed, self._hold_until_ms = False, None
        from_ms, answered = self.now_ms, False
        for realm in self.realms.all:
            if self._sharing.in_use and self.realms.mail > 0:
                self._await_mail()
                answered = True
            status = self.realms.run(realm, "advance", from_ms, until_ms, options)
            if realm.gone:
                continue
            until_ms = max(min(until_ms, status.now), from_ms)
            self.now_ms = until_ms
            if status.painted:
                self._admit(status.cause)
                return True
            answered |= self._driver.await_navigation() | self._admit(status.cause)
        answered |= self._driver.await_navigation() | self._await_page()
        self._send_animated_images()
        if answered or changes != self.realms.changes or self.realms.mail > 0:
            return False
        mail = self._deliveries < _MAX_DELIVERIES and any(status.inbox for status in self.statuses)
        return not mail and not any(status.interrupted for status in self.statuses)

    def _admit(self, cause: int) -> bool:
        return self._sharing.catch_up(self._tries()) | self._network.admit(
            self.now_ms,
            cause,
            frame_end_ms,
            loading=any(realm.is_top and realm.status.loading for realm in self.realms.all),
        )

    def _await_mail(self) -> None:
        """Wait until every message that was sent has reached an inbox."""
        deadline = time.monotonic() + self._mail_limit_s
        while self.realms.mail > 0 and time.monotonic() < deadline:
            for realm in self.realms.all:
                interrupted = realm.status.interrupted
                self.realms.run(realm, "status").interrupted |= interrupted
        if self.realms.mail > 0:
            self._mail_limit_s = max(self._mail_limit_s / 4, 0.02)
        self.realms.mail = 0

    def _await_page(self) -> bool:
        """Wait for what the windows do by themselves on real time. True if they did something."""
        realms = self.realms

        def between_documents() -> bool:
            return any(top.gone or top.status.closing for top in map(realms.top_of, realms.windows))

        if between_documents():
            if not self._driver.until(lambda: not between_documents(), self._driver.patience_s):
                raise ReplayError(f"A window had no page for {self._driver.patience_s:g} s.")
            return True
        for realm in realms.documents:
            deadline = time.monotonic() + _CAPTURE_LIMIT_S
            if realm.status.capturing and realm.window:
                while realms.run(realm, "status").capturing and time.monotonic() < deadline:
                    self.frames.extra_frame(realm.window)
                return not realm.status.capturing
        return False

    def _send_animated_images(self) -> None:
        if not self._animated_images or not self._animated_images.found:
            return
        for realm in self.realms.documents:
            for url, frames in self._animated_images.found[self._images_sent.get(realm, 0) :]:
                self.realms.ask(realm, "addAnimatedImage", url, frames)
            self._images_sent[realm] = len(self._animated_images.found)

    def _paint(self, frame_ms: float, picture: bool, likely_changed: bool) -> Painted | None:
        """Run the real frames that the windows wait for. None if the front one's document went away instead."""
        front, tops = self.realms.top, [self.realms.top_of(window) for window in self.realms.windows]
        likely_changed |= front is not self._shown or not self._options.skip_frames
        frames = {
            top: self.frames.take(top, picture=picture and top is front, likely_changed=likely_changed)
            for top in tops
            if top.status.painted
        }
        if (shown := frames.get(front)) is None:
            self.settle()
            return None
        self._shown, self.frames.must_draw = front, False
        self._measured_ahead.extend(shown.report.get("later", ()))
        for realm in self.realms.all:
            if frame := frames.get(realm):
                self.realms.update(realm, frame.report["status"])
            else:
                self.realms.run(realm, "conclude", frame_ms)
        self._stirred |= self._driver.await_navigation() | self._admit(self._last_input)
        self._send_animated_images()
        return Painted(
            {top: one.report["sample"] for top, one in frames.items() if one and one.report["sample"]}, shown.picture
        )

    def _birth(self) -> Json:
        self._births += 1
        return {"now": self.now_ms, "seed": (self._seed + self._births * 0x9E3779B1) % 2**32, "cause": self._last_input}

    def _count_load(self, event: PageReplaced) -> None:
        self._loads += 1
        if self._loads > _MAX_LOADS_PER_FRAME:
            self._driver.fail(ReplayError(f"The page is in a loop of reloads or redirects, through {event.url}"))

    def _heard(self, event: Emitted) -> None:
        message = event.message
        if "now" in message:
            self.now_ms = min(max(self.now_ms, message["now"]), frame_time_ms(self.frame))
        elif "unheld" in message:
            self.unheld.append(message["unheld"])
        elif "blocking" in message:
            self._network.expect_blocking_xhr()
