"""Reads the frames of a video or an animated image that any tool made, as a player would show them."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from av import VideoFrame

from trace_ui.diff.media.read_image import animation_frames, damaged, kind_of_image
from trace_ui.errors import TraceError

MAX_VIDEO_PIXELS = 7680 * 4320
MAX_VIDEO_MS = 30 * 60_000
MAX_VIDEO_FRAMES = 54_000
# Playlists and the like would make the decoder open other files and addresses.
_CONTAINERS = {"format_whitelist": "matroska,webm,mov,mp4,avi,mpegts,ogg,flv,ivf", "protocol_whitelist": "file"}


def video_frames(path: Path) -> Iterator[tuple[float, VideoFrame]]:
    """Each frame with its time in ms from the first, whatever the frame rate."""
    frames = _decoded(path)
    if kind_of_image(path):
        frames = ((ms, VideoFrame.from_ndarray(picture, format="bgr24")) for ms, picture in animation_frames(path))
    for number, (time_ms, frame) in enumerate(frames):
        _refuse_if_too_long(path, time_ms, number + 1)
        yield time_ms, frame


def _refuse_if_too_long(path: Path, length_ms: float, frames: int) -> None:
    if length_ms > MAX_VIDEO_MS or frames > MAX_VIDEO_FRAMES:
        raise TraceError(
            f"{path} is too long: the limits are {MAX_VIDEO_MS // 60_000} minutes and {MAX_VIDEO_FRAMES} frames."
            " Cut it to the part that matters."
        )


def _as_shown(frame: VideoFrame, pixel_aspect: float, matrix: bytes | None) -> VideoFrame:
    """With square pixels, and turned and mirrored as its display matrix says."""
    if matrix is None and pixel_aspect == 1:
        return frame
    picture = frame.to_ndarray(width=max(round(frame.width * pixel_aspect), 1), format="bgr24")
    if matrix is not None:
        # A stored point (x, y) is shown at (a x + c y, b x + d y).
        a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist()
        across, down = a, d
        if abs(b) > abs(a):
            picture, across, down = picture.swapaxes(0, 1), c, b
        picture = picture[:: -1 if down < 0 else 1, :: -1 if across < 0 else 1]
    return VideoFrame.from_ndarray(np.ascontiguousarray(picture, np.uint8), format="bgr24")


def _decoded(path: Path) -> Iterator[tuple[float, VideoFrame]]:
    try:
        with av.open(str(path.resolve()), options=_CONTAINERS, metadata_errors="replace") as container:
            if not container.streams.video:
                raise TraceError(f"{path} has no picture in it. Give a screen recording or an image.")
            stream = container.streams.video[0]
            pixel_aspect = float(stream.sample_aspect_ratio or 1)
            if stream.width * max(pixel_aspect, 1) * stream.height > MAX_VIDEO_PIXELS:
                raise TraceError(f"{path} is too large: the limit is 7680 x 4320 px. Scale it down.")
            promised_ms = (container.duration or 0) / 1000 if len(container.streams) == 1 else 0
            _refuse_if_too_long(path, (container.duration or 0) / 1000, stream.frames)
            step_ms = 1000 / float(stream.guessed_rate or 25)
            origin_ms, time_ms, matrix = None, -step_ms, None
            for frame in container.decode(stream):
                stamp_ms = time_ms + step_ms if frame.pts is None else frame.time * 1000
                if origin_ms is None:
                    origin_ms, side_data = stamp_ms, frame.side_data.get("DISPLAYMATRIX")
                    matrix = None if side_data is None else bytes(side_data)
                time_ms = max(stamp_ms - origin_ms, time_ms + 0.01, 0)
                yield time_ms, _as_shown(frame, pixel_aspect, matrix)
            if origin_ms is None:
                raise TraceError(f"{path} has no frames. Capture it again.")
            last_ms = max(float((frame.duration or 0) * (frame.time_base or 0)) * 1000, step_ms)
            if origin_ms + time_ms + last_ms < promised_ms - max(500, 2 * step_ms):
                raise damaged(path, ValueError(f"it ends at {time_ms / 1000:.1f} s of {promised_ms / 1000:.1f} s"))
    except av.FFmpegError as error:
        raise TraceError(
            f"{path} is not a readable image or video ({error.strerror}). Give a PNG, JPEG, WebM or MP4 file."
        ) from error
