"""Reads images that any tool made, as a browser shows them: upright, in 8 bits, over white, and in their colours."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from PIL import Image, ImageCms, ImageOps, ImageSequence, UnidentifiedImageError
from PIL.ImageCms import ImageCmsProfile

from trace_ui.diff.pixels.arrays import Picture
from trace_ui.errors import TraceError

MAX_IMAGE_PIXELS = 64_000_000
MAX_SIDE_PX = 32_000
_FORMATS = ("PNG", "JPEG", "WEBP", "AVIF", "BMP", "GIF", "TIFF")
# The further pictures of a JPEG or a TIFF are previews and pages.
_ANIMATED_FORMATS = ("PNG", "WEBP", "AVIF", "GIF")
_SRGB = ImageCmsProfile(ImageCms.createProfile("sRGB"))
_SRGB_GAMMA = 1 / 2.2


class Still(NamedTuple):
    picture: Picture
    lossy: bool
    recoloured: bool
    """It was converted to another colour profile, which rounds."""


def kind_of_image(path: Path) -> Literal["still", "animated"] | None:
    """By content, not by name. None if it is no image."""
    with suppress(UnidentifiedImageError), _opened(path) as image:
        return "animated" if image.format in _ANIMATED_FORMATS and getattr(image, "is_animated", False) else "still"
    if path.suffix.lower() in (".png", ".jpg", ".jpeg", ".webp", ".avif", ".bmp", ".gif", ".tif", ".tiff"):
        raise TraceError(f"{path} is not a readable image. Save it again as PNG or JPEG.")
    return None


def read_images(*paths: Path) -> list[Still]:
    """All in the widest of their colour profiles, since a narrower one would cut off colours that differ."""
    profiles = []
    for path in paths:
        with _opened(path) as image:
            profiles.append(_profile(image) or _SRGB)
    widest = max((each for each in (*profiles, _SRGB) if _space(each) == "RGB"), key=_gamut)
    stills = []
    for path in paths:
        with _opened(path) as image:
            picture, recoloured = _as_shown(image, widest)
            stills.append(Still(picture, _is_lossy(image, path), recoloured))
    return stills


def animation_frames(path: Path) -> Iterator[tuple[float, Picture]]:
    """Each frame with its time in ms. The last comes again at its end, which tells how long it stays."""
    with _opened(path) as image:
        time_ms = 0.0
        frames = ImageSequence.Iterator(image)
        if image.info.get("default_image"):
            next(frames)  # An APNG's stand-in for readers that cannot animate.
        for frame in frames:
            picture, _ = _as_shown(frame, _SRGB)
            yield time_ms, picture
            # Browsers show a frame that asks for 10 ms or less for 100.
            time_ms += length_ms if (length_ms := frame.info.get("duration", 0)) > 10 else 100
        yield time_ms, picture


def damaged(path: Path, error: Exception) -> TraceError:
    return TraceError(
        f"{path} is damaged or cut short ({getattr(error, 'strerror', None) or error}). Capture it again."
    )


@contextmanager
def _opened(path: Path) -> Iterator[Image.Image]:
    too_large = TraceError(
        f"{path} is too large: the limits are {MAX_IMAGE_PIXELS // 10**6} megapixels and {MAX_SIDE_PX} px a side."
        " Crop it or scale it down."
    )
    try:
        if not path.stat().st_size:
            raise TraceError(f"{path} is empty. Capture it again.")
        with warnings.catch_warnings(action="ignore"):
            image = Image.open(path, formats=_FORMATS)
        with image:
            if image.width * image.height > MAX_IMAGE_PIXELS or max(image.size) > MAX_SIDE_PX:
                raise too_large
            yield image
    except Image.DecompressionBombError:
        raise too_large from None
    except UnidentifiedImageError:
        raise
    except (OSError, SyntaxError, ValueError, RuntimeError, EOFError, IndexError, ImageCms.PyCMSError) as error:
        raise damaged(path, error) from error


def _is_lossy(image: Image.Image, path: Path) -> bool:
    if image.format == "WEBP":
        chunk = re.search(rb"VP8[ L]", path.read_bytes())
        return not chunk or chunk[0] != b"VP8L"
    return image.format in ("JPEG", "MPO", "AVIF") or "jpeg" in str(image.info.get("compression"))


def _profile(image: Image.Image) -> ImageCmsProfile | None:
    """A browser ignores one that it cannot read."""
    with suppress(OSError):
        if embedded := image.info.get("icc_profile"):
            return ImageCmsProfile(io.BytesIO(embedded))
    return None


def _space(profile: ImageCmsProfile) -> str:
    return profile.profile.xcolor_space.strip()


def _gamut(profile: ImageCmsProfile) -> float:
    """The volume of its colours. It is rounded, so that two descriptions of one space tie."""
    colorants = profile.profile.red_colorant, profile.profile.green_colorant, profile.profile.blue_colorant
    primaries = [each[0] for each in colorants if each]
    return round(abs(float(np.linalg.det(primaries))), 2) if len(primaries) == 3 else 0


def _as_shown(opened: Image.Image, target: ImageCmsProfile) -> tuple[Picture, bool]:
    """Also whether its colours had to be converted."""
    image, profile = ImageOps.exif_transpose(opened), _profile(opened)
    if image.mode.startswith("I"):
        # Pillow clips deep grey instead of scaling it. It cuts deep colour to the high byte, so do the same.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    alpha = image.convert("RGBA").getchannel("A") if image.has_transparency_data else None
    stored = shown = image.convert("RGBA" if alpha else "RGB").convert("RGB")
    gamma = opened.info.get("gamma", 0)
    if not profile and "srgb" not in opened.info and gamma and abs(gamma / _SRGB_GAMMA - 1) > 0.05:
        shown = stored.point([round(255 * (level / 255) ** (_SRGB_GAMMA / gamma)) for level in range(256)] * 3)
    if profile and (_space(profile), image.mode) in (("CMYK", "CMYK"), ("GRAY", "L"), ("GRAY", "LA")):
        shown = image.convert(image.mode.removesuffix("A"))
    elif not profile or _space(profile) != "RGB":
        profile = _SRGB
    if profile.tobytes() != target.tobytes():
        shown = ImageCms.buildTransform(profile, target, shown.mode, "RGB").apply(shown)
    recoloured = shown is not stored and shown.tobytes() != stored.tobytes()
    if alpha:
        shown = Image.composite(shown, Image.new("RGB", shown.size, "white"), alpha)
    return np.ascontiguousarray(np.asarray(shown)[..., ::-1]), recoloured
