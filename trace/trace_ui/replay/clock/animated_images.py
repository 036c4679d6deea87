"""Splits animated images into frames, for the page to show by the virtual clock."""

import io
import re
from base64 import b64encode
from itertools import accumulate

from trace_ui.driver.protocol import Driver, Json
from trace_ui.driver.requests import Request
from trace_ui.replay.network.traffic import Traffic

MAX_ANIMATION_PIXELS = 100_000_000

_MAY_MOVE = {"image/gif", "image/webp", "image/png", "image/apng", "image/avif", "image/svg+xml"}
_MOVING_MARKS = re.compile(rb"^GIF8|acTL|ANIM|ftypavis")
_MOVING_SVG = re.compile(rb"<animate|<set\b|@keyframes")


class AnimatedImages:
    def __init__(self, driver: Driver, network: Traffic) -> None:
        self._driver, self._network = driver, network
        self.found: list[tuple[str, Json]] = []
        """The URL and frames of each, in the order in which they loaded."""
        network.on_finish.append(lambda transfer: self._inspect(transfer.request))

    def _inspect(self, request: Request) -> None:
        if request.kind != "Image" or not request.response or request.response.media_type not in _MAY_MOVE:
            return
        if any(url == request.url for url, _ in self.found):
            return
        body = self._driver.body(request)
        name = request.place[:200] if request.url.startswith("http") else "in the page"
        if _MOVING_SVG.search(body):
            self._network.unheld.append(f"an animated SVG image {name}")
        elif _MOVING_MARKS.search(body[:4096]):
            try:
                if frames := _split(body):
                    self.found.append((request.url, frames))
            except (OSError, ValueError, EOFError):
                self._network.unheld.append(f"an animated image {name}")


def _split(body: bytes) -> Json | None:
    from PIL import Image, ImageSequence

    with Image.open(io.BytesIO(body)) as image:
        count = getattr(image, "n_frames", 1)
        if count == 1:
            return None
        if count * image.width * image.height > MAX_ANIMATION_PIXELS:
            raise ValueError("too large")
        frames, durations_ms = [], []
        for frame in ImageSequence.Iterator(image):
            encoded = io.BytesIO()
            frame.convert("RGBA").save(encoded, "PNG", compress_level=1)
            frames.append(f"data:image/png;base64,{b64encode(encoded.getvalue()).decode()}")
            # Browsers show a frame of 10 ms or less for 100 ms.
            durations_ms.append(duration if (duration := frame.info.get("duration", 0)) > 10 else 100)
        # A GIF counts its repeats, and plays once without a count. The other formats count their plays.
        loop = image.info.get("loop")
        loops = 1 if loop is None else loop + 1 if loop and image.format == "GIF" else loop
        return {"frames": frames, "endsMs": list(accumulate(durations_ms)), "loops": loops}
