"""Screen recordings with known differences, drawn and encoded here: a card slides in, rests, and slides out."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np

from corpus.benchmarks.diff_pairs import page
from trace_ui.diff.pixels.arrays import Picture

CYCLE_MS = 2500


@dataclass(frozen=True)
class Build:
    slide_ms: float = 400
    delay_ms: float = 0
    lower_px: int = 0
    flash_at_ms: float | None = None
    """When the card is dark for 75 ms. It moves from 400 ms, and rests from 800."""
    pressed: bool = False
    """A button is a little darker for one frame."""
    title: str = "Draft saved"
    dark: bool = False
    lost_px: int | None = None
    """The button is hovered from 1540 ms. Until that paint, the video shows the card this far short of its goal."""
    swapped: tuple[int, int] | None = None
    """Two frames that the recorder got in each other's place."""


@cache
def _backdrop(width: int, height: int) -> Picture:
    picture = np.full((height, width, 3), 245, np.uint8)
    picture[: height // 3] = page(np.random.default_rng(1))[0][: height // 3, :width]
    return picture


def draw(build: Build, time_ms: float, size: tuple[int, int]) -> Picture:
    def eased(since_ms: float) -> float:
        progress = min(max((time_ms % CYCLE_MS - since_ms) / build.slide_ms, 0), 1)
        return progress * progress * (3 - 2 * progress)

    width, height = size
    picture = _backdrop(width, height).copy()
    button = 205 if build.pressed and 360 <= time_ms % CYCLE_MS < 400 else 228
    hovered = build.lost_px is not None and time_ms % CYCLE_MS >= 1540
    button = 190 if hovered else button
    cv2.rectangle(picture, (20, height // 3 + 10), (130, height // 3 + 50), (button,) * 3, -1)
    cv2.putText(picture, "Save", (50, height // 3 + 36), cv2.FONT_HERSHEY_SIMPLEX, 0.6, (0, 0, 0), 1, cv2.LINE_AA)
    out = eased(400 + build.delay_ms) - eased(1750)
    left, top = round(width - out * 300), height - 130 + build.lower_px
    if build.lost_px and not hovered:
        left = max(left, width - 300 + build.lost_px)
    flashing = build.flash_at_ms is not None and 0 <= time_ms % CYCLE_MS - build.flash_at_ms < 75
    cv2.rectangle(picture, (left, top), (left + 260, top + 90), (120, 84, 42) if flashing else (200, 140, 70), -1)
    ink = (153,) * 3 if flashing else (255,) * 3
    cv2.putText(picture, build.title, (left + 20, top + 52), cv2.FONT_HERSHEY_SIMPLEX, 0.8, ink, 2, cv2.LINE_AA)
    return 255 - picture if build.dark else picture


def film(
    path: Path,
    build: Build,
    *,
    seconds: float = 2.5,
    fps: int = 25,
    phase_ms: float = 0,
    lead_ms: float = 0,
    size: tuple[int, int] = (960, 600),
    changes_only: bool = False,
) -> Path:
    """WebM or MP4, by the path's suffix. `phase_ms` shifts the instants that are caught, as real time does."""
    with av.open(str(path), "w") as container:
        if path.suffix == ".webm":
            stream = container.add_stream(
                "libvpx", fps, {"deadline": "realtime", "cpu-used": "8", "b": "1M", "crf": "8"}
            )
        else:
            stream = container.add_stream("libx264", fps, {"preset": "veryfast"})
        assert isinstance(stream, av.VideoStream)
        stream.width, stream.height, stream.pix_fmt = *size, "yuv420p"
        stream.codec_context.thread_count = 1
        total, last = round((seconds + lead_ms / 1000) * fps), None
        for number in range(total):
            shown = sum(build.swapped) - number if build.swapped and number in build.swapped else number
            picture = draw(build, max(shown * 1000 / fps + phase_ms - lead_ms, 0), size)
            if changes_only and number < total - 1 and last is not None and np.array_equal(picture, last):
                continue
            frame, last = av.VideoFrame.from_ndarray(picture, format="bgr24"), picture
            frame.pts, frame.time_base = number, Fraction(1, fps)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path
