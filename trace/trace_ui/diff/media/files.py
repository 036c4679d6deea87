"""Reads images and videos that any tool made."""

import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from trace_ui.diff.pixels.arrays import Picture
from trace_ui.errors import TraceError

if TYPE_CHECKING:
    from av import VideoFrame

MAX_IMAGE_PIXELS = 64_000_000
MAX_SIDE_PX = 32_000
MAX_VIDEO_PIXELS = 7680 * 4320
MAX_VIDEO_MS = 30 * 60_000
MAX_VIDEO_FRAMES = 54_000
_IMAGE_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "GIF", "TIFF")
# Playlists and the like would make the decoder open other files and addresses.
_CONTAINERS = {
    "format_whitelist": "matroska,webm,mov,mp4,avi,gif,apng,mpegts,ogg,flv,ivf",
    "protocol_whitelist": "file",
}


class Still(NamedTuple):
    picture: Picture
    lossy: bool


def is_image(path: Path) -> bool:
    """By content, not by name. An animated one is a video."""
    try:
        with _open(path) as image:
            return image.format not in ("GIF", "PNG") or not getattr(image, "is_animated", False)
    except UnidentifiedImageError:
        if path.suffix.lower() in (".png", ".jpg", ".jpeg", ".webp", ".bmp", ".tif", ".tiff"):
            raise TraceError(f"{path} is not a readable image. Save it again as PNG or JPEG.") from None
        return False
    except (OSError, SyntaxError, ValueError) as error:
        raise _damaged(path, error) from error


def _open(path: Path) -> Image.Image:
    if not path.stat().st_size:
        raise TraceError(f"{path} is empty. Capture it again.")
    too_large = TraceError(
        f"{path} is too large: the limits are {MAX_IMAGE_PIXELS // 10**6} megapixels and {MAX_SIDE_PX} px a side."
        " Crop it or scale it down."
    )
    try:
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(path, formats=_IMAGE_FORMATS)
    except Image.DecompressionBombError:
        raise too_large from None
    if image.width * image.height > MAX_IMAGE_PIXELS or max(image.size) > MAX_SIDE_PX:
        image.close()
        raise too_large
    return image


def _damaged(path: Path, error: Exception) -> TraceError:
    return TraceError(
        f"{path} is damaged or cut short ({getattr(error, 'strerror', None) or error}). Capture it again."
    )


def read_image(path: Path) -> Still:
    """Upright, in 8 bits, and over white, as a browser would show it."""
    try:
        with _open(path) as opened:
            lossy = opened.format in ("JPEG", "MPO") or (
                opened.format == "WEBP" and b"VP8L" not in path.read_bytes()[:4096]
            )
            image = ImageOps.exif_transpose(opened)
            if image.mode.startswith("I"):
                # Pillow clips deep grey instead of scaling it. It cuts deep colour to the high byte, so do the same.
                image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
            if image.has_transparency_data:
                image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
            return Still(np.ascontiguousarray(np.asarray(image.convert("RGB"))[..., ::-1]), lossy)
    except (OSError, SyntaxError, ValueError) as error:
        raise _damaged(path, error) from error


def video_frames(path: Path) -> Iterator[tuple[float, "VideoFrame"]]:
    """Each frame with its time in ms from the first, whatever the frame rate."""
    import av

    try:
        with av.open(str(path.resolve()), options=_CONTAINERS, metadata_errors="replace") as container:
            if not container.streams.video:
                raise TraceError(f"{path} has no picture in it. Give a screen recording or an image.")
            stream = container.streams.video[0]
            if stream.width * stream.height > MAX_VIDEO_PIXELS:
                raise TraceError(f"{path} is too large: the limit is 7680 x 4320 px. Scale it down.")
            promised_ms = (container.duration or 0) / 1000 if len(container.streams) == 1 else 0
            too_long = TraceError(
                f"{path} is too long: the limits are {MAX_VIDEO_MS // 60_000} minutes and {MAX_VIDEO_FRAMES} frames."
                " Cut it to the part that matters."
            )
            if (container.duration or 0) / 1000 > MAX_VIDEO_MS or stream.frames > MAX_VIDEO_FRAMES:
                raise too_long
            step_ms = 1000 / float(stream.guessed_rate or 25)
            origin_ms, time_ms, number = None, -step_ms, -1
            for number, frame in enumerate(container.decode(stream)):
                stamp_ms = time_ms + step_ms if frame.pts is None else frame.time * 1000
                origin_ms = stamp_ms if origin_ms is None else origin_ms
                time_ms = max(stamp_ms - origin_ms, time_ms + 0.01, 0)
                if time_ms > MAX_VIDEO_MS or number >= MAX_VIDEO_FRAMES:
                    raise too_long
                yield time_ms, frame
            if number < 0:
                raise TraceError(f"{path} has no frames. Capture it again.")
            last_ms = max(float((frame.duration or 0) * (frame.time_base or 0)) * 1000, step_ms)
            if (origin_ms or 0) + time_ms + last_ms < promised_ms - max(500, 2 * step_ms):
                raise _damaged(path, ValueError(f"it ends at {time_ms / 1000:.1f} s of {promised_ms / 1000:.1f} s"))
    except av.FFmpegError as error:
        raise TraceError(
            f"{path} is not a readable image or video ({error.strerror}). Give a PNG, JPEG, WebM or MP4 file."
        ) from error
