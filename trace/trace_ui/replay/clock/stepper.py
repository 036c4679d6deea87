"""Moves virtual time, one frame at a time, through every realm and the network together."""

import math
import time
from base64 import b64decode
from dataclasses import dataclass

from trace_ui.driver.chromium.connection import Json
from trace_ui.driver.chromium.tab import Tab
from trace_ui.recording.model import FRAME_MS
from trace_ui.recording.rest import LOAD
from trace_ui.replay.clock.animated_images import Reels
from trace_ui.replay.clock.navigation import Navigation
from trace_ui.replay.clock.realms import Realms, Status
from trace_ui.replay.network.traffic import Network
from trace_ui.replay.options import Options

_SCREENSHOT = {"format": "png", "optimizeForSpeed": True}
# Realms that keep answering each other get this many turns in a frame. The rest of their mail waits for the next.
_MAX_DELIVERIES = 100
# A message that has not arrived by then went to a port that nobody listens on.
_MAIL_LIMIT_S = 2
_CAPTURE_LIMIT_S = 5
_LOADING_FRAME_LIMIT_S = 1
# A frame that is asked for just as a video is first laid out can leave the page without frames for good.
_NEW_LAYER_S = 0.1
_TRIES, _LOADING_TRIES = 100, 4
# After this many frames that ran and changed no pixel, ask whether a frame changed any before capturing it.
_DULL_FRAMES = 6


def frame_time_ms(frame: int) -> float:
    """On a binary grid, so that adding a whole number of milliseconds and taking it away again is exact."""
    return round(frame * 1024_000 / 60) / 1024


def frame_end_ms(now_ms: float) -> float:
    """The time of the first frame after this moment."""
    return frame_time_ms(math.floor(now_ms / FRAME_MS + 1e-4) + 1)


@dataclass(frozen=True)
class Painted:
    sample: str | None
    """The top document's sample as JSON, or None if it is the same as in the frame before."""
    picture: bytes | None
    """A PNG, or None if none was asked for or no pixel changed."""


class Stepper:
    def __init__(self, tab: Tab, network: Network, config: Json, seed: int, options: Options) -> None:
        self.frame = 0
        """How many frames have run since the page began to load."""
        self.now_ms = 0.0
        self.targets_changed = False
        """Set by whoever reads the samples, so that the page can tell which timers are idling."""
        self.unheld: list[str] = [] if options.hold_time else ["time and chance, since it was switched off"]
        self._tab = tab
        self._network = network
        self._options = options
        self._seed = seed
        self._births = 0
        self._last_input = LOAD
        self._stirred = True
        self._must_draw = self._unseen = self._needed_display = False
        self._deliveries = 0
        self._mail_limit_s: float = _MAIL_LIMIT_S
        self._ended_frame: Json | None = None
        self._last_picture = b""
        self._dull_frames = 0
        self._reels = Reels(network) if options.frames_folder and options.hold_time else None
        self._reels_sent: dict[object, int] = {}
        self.navigation = Navigation(tab, network)
        self.realms = Realms(tab, config, self._birth)
        self.realms.on_message.append(self._heard)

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
        self._stirred = self._must_draw = True

    def step(self, *, picture: bool) -> Painted | None:
        """Run the next frame. None means that nothing could change in it, so it was skipped."""
        self.frame += 1
        self._deliveries = self.navigation.commits = 0
        frame_ms = frame_time_ms(self.frame)
        if not self._options.hold_time:
            time.sleep(FRAME_MS / 1000)
        elif self._options.skip_frames and self._is_idle_until(frame_ms):
            self.now_ms = frame_ms
            return None
        expected = self._stirred
        self._unseen = self._options.skip_frames and self._options.hold_time
        self._unseen &= not (picture or self._stirred or self._network.stirred)
        self._stirred = self._network.stirred = False
        while True:
            self._run_to_frame(frame_ms)
            top = self.realms.top
            # A document that replaced the page during the frame gets one of its own.
            if painted := self._paint(frame_ms, picture, expected or top.status.mutated or top.status.moving):
                return painted

    def settle(self) -> None:
        """Let the page do all that it can with no time passing."""
        while not self._turn(self.now_ms):
            pass

    def real_frame(self) -> None:
        """A real frame outside virtual time, for what the browser only does in frames."""
        if self._tab.browser.controls_frames:
            self._begin_frame({})
        else:
            self.realms.ask(self.realms.top, "realFrames", 1)

    def _is_idle_until(self, frame_ms: float) -> bool:
        if self._stirred or self._network.stirred or self.realms.mail:
            return False
        if any(one.stirred or one.moving or one.wants_frame or one.inbox or one.interrupted for one in self.statuses):
            return False
        return min(self.next_task_ms, self._network.next_due_ms) > frame_ms

    def _run_to_frame(self, frame_ms: float) -> None:
        """Run the tasks and land the answers that come before the frame, and leave the top document ready for it."""
        self._ended_frame = None
        while True:
            self._unseen &= self._network.next_due_ms > frame_ms
            self._network.land(self.now_ms, frame_end_ms(self.now_ms), self.settle)
            realms = self.realms.all
            alone = len(realms) == 1
            if any(realm.status.inbox for realm in realms) or self.realms.mail:
                self.settle()
            # With several realms, none may run ahead of a task in another that could send it a message.
            until_ms = min(frame_ms, self._network.next_due_ms, math.inf if alone else self.next_task_ms)
            last = until_ms == frame_ms and self._network.next_due_ms > frame_ms
            quiet = self._turn(max(until_ms, self.now_ms), paint=last and alone)
            if self.realms.top.status.painted:
                return
            if not quiet:
                self.settle()
            elif last and self._network.next_due_ms > frame_ms and self._paint_all(frame_ms):
                return

    def _paint_all(self, frame_ms: float) -> bool:
        top = self.realms.top
        for realm in [*(realm for realm in self.realms.all if realm is not top), top]:
            options = {"paint": True}
            while not realm.gone and not self.realms.run(realm, "advance", frame_ms, frame_ms, options).painted:
                self._admit(realm.status.cause)
        return not top.gone

    def _turn(self, until_ms: float, *, paint: bool = False) -> bool:
        """Give each realm one turn. True if all reached that time and have nothing more to do at it."""
        changes = self.realms.changes
        self._await_mail()
        deliver = self._deliveries < _MAX_DELIVERIES
        self._deliveries += deliver and any(status.inbox for status in self.statuses)
        options = {"deliver": deliver, "paint": paint, "unseen": self._unseen, "targetsChanged": self.targets_changed}
        self.targets_changed = False
        from_ms, answered = self.now_ms, False
        for realm in self.realms.all:
            status = self.realms.run(realm, "advance", from_ms, until_ms, options)
            if realm.gone:
                continue
            until_ms = max(min(until_ms, status.now), from_ms)
            self.now_ms = until_ms
            if status.painted:
                self._admit(status.cause)
                return True
            answered |= self.navigation.wait() | self._admit(status.cause)
        answered |= self.navigation.wait() | self._await_page()
        self._send_reels()
        if answered or changes != self.realms.changes or self.realms.mail > 0:
            return False
        mail = self._deliveries < _MAX_DELIVERIES and any(status.inbox for status in self.statuses)
        return not mail and not any(status.interrupted for status in self.statuses)

    def _admit(self, cause: int) -> bool:
        return self._network.admit(self.now_ms, cause, frame_end_ms, loading=self.realms.top.status.loading)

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
        """Wait for what the top document does by itself on real time. True if it did something."""
        top = self.realms.top
        if top.gone:
            return self._tab.until(lambda: not self.realms.top.gone, self._tab.patience_s)
        for realm in self.realms.all:
            deadline = time.monotonic() + _CAPTURE_LIMIT_S
            if realm.status.capturing:
                while self.realms.run(realm, "status").capturing and time.monotonic() < deadline:
                    self.real_frame()
                return not realm.status.capturing
        return False

    def _send_reels(self) -> None:
        if not self._reels or not self._reels.found:
            return
        for realm in self.realms.all:
            if realm.context:
                for url, reel in self._reels.found[self._reels_sent.get(realm, 0) :]:
                    self.realms.ask(realm, "addReel", url, reel)
                self._reels_sent[realm] = len(self._reels.found)

    def _paint(self, frame_ms: float, picture: bool, expected: bool) -> Painted | None:
        """Run the real frame that the top document waits for. None if that document went away instead."""
        top = self.realms.top
        expected = expected or self._dull_frames < _DULL_FRAMES or not self._options.skip_frames
        if self._tab.browser.controls_frames and self._ended_frame is None:
            data = self._controlled_frame(picture, expected)
        else:
            self._await_frame_end(_LOADING_FRAME_LIMIT_S if top.status.loading else self._tab.patience_s)
            data = None
        if self._ended_frame is None:
            self.realms.ask(top, "endFrame")
        ended = self._ended_frame
        if ended is None:
            self.settle()
            return None
        if picture and not self._tab.browser.controls_frames:
            data = self._tab.call("Page.captureScreenshot", **_SCREENSHOT)["data"]
        self.realms.update(top, ended["status"])
        for realm in self.realms.all:
            if realm is not top:
                self.realms.run(realm, "conclude", frame_ms)
        self._stirred |= self.navigation.wait() | self._admit(self._last_input)
        png = b64decode(data) if data else self._last_picture
        changed, self._last_picture = png != self._last_picture, png
        self._dull_frames = 0 if changed else self._dull_frames + 1
        return Painted(ended["sample"], png if changed else None)

    def _controlled_frame(self, picture: bool, expected: bool) -> str | None:
        top = self.realms.top
        shot = {"screenshot": _SCREENSHOT}
        needs_display = any(status.needs_display for status in self.statuses)
        if needs_display and not self._needed_display:
            time.sleep(_NEW_LAYER_S)
        drawn = picture or self._must_draw or needs_display
        self._must_draw, self._needed_display = False, needs_display
        # A document that is still waiting for a stylesheet gets no frame, however often one is asked for.
        for _ in range(_LOADING_TRIES if top.status.loading else _TRIES):
            result = self._begin_frame(shot if picture and expected else {} if drawn else {"noDisplayUpdates": True})
            if self._await_frame_end(0.02) or self.realms.ask(top, "frameBegun") is not False:
                self._await_frame_end(self._tab.patience_s)
                break
        else:
            return None
        # Nothing is drawn until the compositor has all that it needs, such as a video's frame. That takes real time.
        deadline = time.monotonic() + (_LOADING_FRAME_LIMIT_S if top.status.loading else self._tab.patience_s)
        wanted = picture and (expected or result.get("hasDamage"))
        while wanted and "screenshotData" not in result and not top.gone and time.monotonic() < deadline:
            result = self._begin_frame(shot)
        return result.get("screenshotData")

    def _await_frame_end(self, limit_s: float) -> bool:
        top = self.realms.top
        return self._tab.until(lambda: self._ended_frame or top.gone, limit_s)

    def _begin_frame(self, params: Json) -> Json:
        return self._tab.call("HeadlessExperimental.beginFrame", **params)

    def _birth(self) -> Json:
        self._births += 1
        return {"now": self.now_ms, "seed": (self._seed + self._births * 0x9E3779B1) % 2**32, "cause": self._last_input}

    def _heard(self, message: Json) -> None:
        if "frame" in message:
            self._ended_frame = message["frame"]
        elif "now" in message:
            self.now_ms = min(max(self.now_ms, message["now"]), frame_time_ms(self.frame))
        elif "unheld" in message:
            self.unheld.append(message["unheld"])
        elif "blocking" in message:
            self._network.expect_blocking_xhr()
