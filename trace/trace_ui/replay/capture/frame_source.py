"""Where real frames, and their pictures, come from: each on request, or from a browser that runs them freely."""

import time
from abc import ABC, abstractmethod
from typing import NamedTuple

from trace_ui.driver.events import Emitted
from trace_ui.driver.protocol import Drawn, Driver, Json, Window
from trace_ui.replay.clock.realms import Realm, Realms

_LOADING_LIMIT_S = 1
# A frame that is asked for just as a video is first laid out can leave the page without frames for good.
_NEW_LAYER_S = 0.1
_TRIES, _LOADING_TRIES = 100, 4
# The page's code may have drawn. After this many frames in which no pixel changed, ask if any did before capturing.
_UNCHANGED_FRAMES = 6


class Frame(NamedTuple):
    report: Json
    """What the page measured right after it."""
    picture: bytes | None
    """A PNG, or None if none was asked for or no pixel changed."""


def frame_source(driver: Driver, realms: Realms) -> "FrameSource":
    return (_RequestedFrames if driver.controls_frames else _FreeFrames)(driver, realms)


class FrameSource(ABC):
    def __init__(self, driver: Driver, realms: Realms) -> None:
        self.must_draw = False
        """Draw the next frame, even if no picture is wanted."""
        self._driver, self._realms = driver, realms
        self._reports: dict[str | None, Json] = {}
        self._last_picture = b""
        self._unchanged_frames, self._repeated = 0, False
        self._poses: dict[int, bytes] = {}
        """The pictures that the page can tell it shows again: see page/motion/skipping.js."""
        driver.on(Emitted, self._heard)

    @abstractmethod
    def extra_frame(self, window: Window) -> None:
        """A real frame outside virtual time, for what the browser only does in frames."""

    def begin(self) -> None:
        """Call before the documents get ready for their next frame."""
        self._reports.clear()

    def take(self, top: Realm, *, picture: bool, likely_changed: bool) -> Frame | None:
        """The frame that a window's document is waiting for. None if that document went away instead."""
        png = None
        if without_real_frame := top.status.frame:
            self._reports[top.id] = without_real_frame
            png = self._poses.get(without_real_frame.get("pose", -1))
        repeated = png is not None
        # After a repeat, the browser's idea of what changed starts from another picture than ours.
        likely_changed |= self._repeated
        likely_changed |= (top.status.stirred or top.status.wants_frame) and self._unchanged_frames < _UNCHANGED_FRAMES
        png = png or self._run(top, picture, likely_changed)
        if (report := self._reports.get(top.id)) is None:
            return None
        changed = bool(png) and png != self._last_picture
        if picture:
            self._last_picture = png or self._last_picture
            self._unchanged_frames, self._repeated = 0 if changed else self._unchanged_frames + 1, repeated
            if "pose" in report:
                self._poses[report["pose"]] = self._last_picture
        return Frame(report, png if changed else None)

    @abstractmethod
    def _run(self, top: Realm, picture: bool, likely_changed: bool) -> bytes | None: ...

    def _await_report(self, top: Realm, limit_s: float) -> bool:
        return self._driver.until(lambda: top.id in self._reports or top.gone, limit_s)

    def _limit_s(self, top: Realm) -> float:
        return _LOADING_LIMIT_S if top.status.loading else self._driver.patience_s

    def _end(self, top: Realm) -> None:
        """A document that is not allowed to render yet gets no real frame."""
        if top.id not in self._reports:
            self._realms.ask(top, "endFrame")

    def _heard(self, event: Emitted) -> None:
        if "frame" in event.message:
            self._reports[event.realm] = event.message["frame"]


class _FreeFrames(FrameSource):
    def extra_frame(self, window: Window) -> None:
        self._realms.ask(self._realms.top_of(window), "realFrames", 1)

    def _run(self, top: Realm, picture: bool, likely_changed: bool) -> bytes | None:
        self._await_report(top, self._limit_s(top))
        self._end(top)
        return top.window.screenshot() if picture and top.window and top.id in self._reports else None


class _RequestedFrames(FrameSource):
    _needed_display = False

    def extra_frame(self, window: Window) -> None:
        window.run_frame(display=True, picture=False)

    def _run(self, top: Realm, picture: bool, likely_changed: bool) -> bytes | None:
        png = None
        # Without pixels, the page measures some frames with no real one.
        if top.id not in self._reports and (drawn := self._draw(top, picture, likely_changed)):
            png = drawn.png
            # Nothing is drawn until the compositor has all that it needs, such as a video's frame: in real time.
            deadline = time.monotonic() + self._limit_s(top)
            wanted = picture and (likely_changed or drawn.damaged)
            while wanted and not png and top.window and not top.gone and time.monotonic() < deadline:
                png = top.window.run_frame(display=True, picture=True).png
        self._end(top)
        return png

    def _draw(self, top: Realm, picture: bool, likely_changed: bool) -> Drawn | None:
        assert top.window
        needs_display = any(realm.status.needs_display for realm in self._realms.all)
        if needs_display and not self._needed_display:
            time.sleep(_NEW_LAYER_S)
        display, self._needed_display = picture or self.must_draw or needs_display, needs_display
        # A document that is still waiting for a stylesheet gets no frame, however often one is asked for.
        for _ in range(_LOADING_TRIES if top.status.loading else _TRIES):
            drawn = top.window.run_frame(display=display, picture=picture and likely_changed)
            if self._await_report(top, 0.02) or self._realms.ask(top, "frameBegun") is not False:
                self._await_report(top, self._driver.patience_s)
                return drawn
        return None
