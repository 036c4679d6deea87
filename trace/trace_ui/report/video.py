"""One video of the builds side by side, in step, for where a report cannot be opened: a pull request or a chat."""

import textwrap
from collections.abc import Iterator
from functools import cache, lru_cache, partial
from pathlib import Path

import av
import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from trace_ui.diff.pixels.arrays import Box, differing_box
from trace_ui.errors import TraceError
from trace_ui.recording import store
from trace_ui.recording.model import Recording, frame_ms
from trace_ui.recording.pixels import Pixels, decode
from trace_ui.report.html.cases import load_recording
from trace_ui.report.text import printable
from trace_ui.result import Result, ScenarioResult

VIDEO_FILE = "video.mp4"
FRAMES_PER_S = 60
PAUSE_FRAMES = 90
"""The video waits this long where a requirement first breaks. The clock shows recorded time."""

MIN_PANE_PX, MAX_PANE_PX = 400, 960
MARGIN_PX = 16
HEADER_PX = 80
FOOTER_PX = 68
BOX_PX = 3
CLOCK_PX = 140

_PAPER, _INK, _QUIET, _ALERT = (16, 17, 20), (236, 238, 242), (162, 169, 182), (255, 61, 99)


def write_video(result: Result, run_folder: Path) -> Path:
    """Show the scenarios that fail, one after another, or all of them if none does."""
    recorded = [s for s in result.scenarios if _recordings(s, run_folder)]
    scenarios = [s for s in recorded if s.verdict not in ("pass", "fixed")] or recorded
    if not scenarios:
        raise TraceError("This run has no frames to make a video of. Run it again without --no-frames.")
    layout = _Layout(scenarios, run_folder)
    with av.open(str(run_folder / VIDEO_FILE), "w", options={"movflags": "+faststart"}) as container:
        stream = container.add_stream(
            "libx264", rate=FRAMES_PER_S, options={"preset": "veryfast", "crf": "20", "colorspace": "smpte170m"}
        )
        stream.width, stream.height, stream.pix_fmt = layout.width, layout.height, "yuv420p"
        for scenario in scenarios:
            for picture in _video_frames(scenario, run_folder, layout):
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture.copy(), format="yuv420p")))
        container.mux(stream.encode())
    return run_folder / VIDEO_FILE


class _Layout:
    """One size for the whole video: each pane holds the largest viewport, scaled down if need be."""

    def __init__(self, scenarios: list[ScenarioResult], run_folder: Path) -> None:
        sizes = {
            (sample.width, sample.height)
            for scenario in scenarios
            for recording in _recordings(scenario, run_folder).values()
            for sample in recording.samples
        }
        width, height = map(max, zip(*sizes, strict=True))
        self.scale = min(MAX_PANE_PX / max(width, height), 1)
        self.pane_width = max(round(width * self.scale), MIN_PANE_PX)
        self.pane_height = round(height * self.scale)
        # H.264 needs even sides.
        self.width = (self.left(max(len(scenario.sides) for scenario in scenarios)) + 1) // 2 * 2
        self.height = (HEADER_PX + self.pane_height + FOOTER_PX + 1) // 2 * 2

    def left(self, pane: int) -> int:
        return MARGIN_PX + pane * (self.pane_width + MARGIN_PX)


def _recordings(scenario: ScenarioResult, run_folder: Path) -> dict[str, Recording]:
    loaded = {side: load_recording(build, run_folder) for side, build in scenario.sides.items()}
    return {side: recording for side, recording in loaded.items() if recording and recording.pictures}


def _video_frames(scenario: ScenarioResult, run_folder: Path, layout: _Layout) -> Iterator[Pixels]:
    """The video's frames as YUV 4:2:0. Each is good until the next is asked for."""
    recordings = _recordings(scenario, run_folder)
    pauses = {
        violation.frame: f"{side.title()}: {violation.message}"
        for side, build in scenario.sides.items()
        for judged in build.requirements
        for violation in judged.violations[:1]
    }
    backdrop = Image.new("RGB", (layout.width, layout.height), _PAPER)
    _write(
        backdrop,
        MARGIN_PX,
        14,
        layout.width - CLOCK_PX - 2 * MARGIN_PX,
        f"{scenario.name}: {scenario.verdict}",
        22,
        _INK,
    )
    for pane, side in enumerate(recordings):
        label = f"{side.title()}: {scenario.sides[side].build}"
        _write(backdrop, layout.left(pane), HEADER_PX - 28, layout.pane_width, label, 17, _QUIET)

    @lru_cache(maxsize=1)
    def scene(shown: tuple[tuple[str, int], ...], caption: str | None) -> Pixels:
        pairs = list(zip(recordings.values(), shown, strict=True))
        pictures = [decode(name, partial(store.read, recording)) for recording, (name, _) in pairs]
        scales = [layout.scale * width / pixels.shape[1] for pixels, (_, width) in zip(pictures, shown, strict=True)]
        picture = _compose(backdrop, layout, pictures, scales)
        top = HEADER_PX + layout.pane_height + 12
        words, colour = (caption, _ALERT) if caption else (scenario.summary, _QUIET)
        _write(picture, MARGIN_PX, top, layout.width - 2 * MARGIN_PX, words, 18, colour, lines=2)
        return np.asarray(cv2.cvtColor(np.asarray(picture), cv2.COLOR_RGB2YUV_I420), np.uint8)

    for frame in range(max(len(recording.samples) for recording in recordings.values())):
        shown = tuple(_shown(recording, frame) for recording in recordings.values())
        picture = scene(shown, pauses.get(frame))
        # The clock is grey, so it is drawn on the brightness plane and the scene is not converted again.
        clock = Image.new("L", (CLOCK_PX, 2 * MARGIN_PX), int(picture[0, 0]))
        ImageDraw.Draw(clock).text((CLOCK_PX, 0), f"{frame_ms(frame):.0f} ms", _INK[0], _font(22), anchor="ra")
        picture[14 : 14 + clock.height, -CLOCK_PX - MARGIN_PX : -MARGIN_PX] = np.asarray(clock)
        yield from [picture] * (PAUSE_FRAMES if frame in pauses else 1)


def _shown(recording: Recording, frame: int) -> tuple[str, int]:
    """The name of a frame's picture and its width in CSS pixels. A build that has ended holds its last."""
    frame = min(frame, len(recording.samples) - 1)
    return (recording.pictures or [])[frame], recording.samples[frame].width


def _compose(backdrop: Image.Image, layout: _Layout, pictures: list[Pixels], scales: list[float]) -> Image.Image:
    canvas = backdrop.copy()
    box = _differing_box(*pictures) if len(pictures) == 2 else None
    for pane, (pixels, scale) in enumerate(zip(pictures, scales, strict=True)):
        size = (max(round(pixels.shape[1] * scale), 1), max(round(pixels.shape[0] * scale), 1))
        shown = Image.fromarray(cv2.cvtColor(cv2.resize(pixels, size, interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2RGB))
        left = layout.left(pane)
        canvas.paste(shown, (left, HEADER_PX))
        if box and box.area:
            for x0, y0, x1, y1 in ((0, 0, *size), [side * scale for side in box]):
                outer = (left + x0 - BOX_PX, HEADER_PX + y0 - BOX_PX, left + x1 + BOX_PX, HEADER_PX + y1 + BOX_PX)
                ImageDraw.Draw(canvas).rectangle(outer, outline=_ALERT, width=BOX_PX)
    return canvas


def _differing_box(one: Pixels, other: Pixels) -> Box:
    return differing_box(one, other) if one.shape == other.shape else Box.of(one).within(Box.of(other))


def _write(
    picture: Image.Image, x: int, y: int, width: int, text: str, size: int, colour: tuple[int, ...], lines: int = 1
) -> None:
    letters_per_line = max(int(width / (size * 0.5)), 10)
    wrapped = textwrap.fill(printable(text), letters_per_line, max_lines=lines, placeholder=" ...")
    ImageDraw.Draw(picture).multiline_text((x, y), wrapped, colour, _font(size))


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)
