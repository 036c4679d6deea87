"""Pictures stored as the rectangles in which each differs from the one before."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice, tee
from typing import NamedTuple

import cv2
import numpy as np

from trace_ui.recording.pixels import Pixels, Read, decode
from trace_ui.report.html.patch_store import Patch, PatchStore, Picture

TILE_PX = 16
MAX_LAYERS = 48
"""The viewer draws at most this many patches to show any picture, so seeking costs the same everywhere."""
MAX_BOXES = 6
THREADS = 4
STRETCH_PICTURES = 64
"""A stretch begins with a whole picture, and waits in memory until it is done."""
MANY_PICTURES = 256
"""After this many, size matters more than time: a seventh less of it, for twice the work of compressing."""


class _Codec(NamedTuple):
    suffix: str
    settings: tuple[int, ...]
    noise_levels: int = 0
    """A change of up to this much is not stored until it has added up to more."""


# Flat colours and repeated glyphs compress better, and faster, without PNG's filters.
_UNFILTERED = (cv2.IMWRITE_PNG_FILTER, cv2.IMWRITE_PNG_FILTER_NONE)
_FULL_COLOUR = (cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)
_QUICK = _Codec(".png", (cv2.IMWRITE_PNG_COMPRESSION, 3, *_UNFILTERED))
_SMALL = _Codec(".png", (cv2.IMWRITE_PNG_COMPRESSION, 6, *_UNFILTERED))
_LOSSY = _Codec(".jpg", (cv2.IMWRITE_JPEG_QUALITY, 88, *_FULL_COLOUR), noise_levels=8)


def add_stored(patch_store: PatchStore, names: Sequence[str], read: Read) -> None:
    """Add the PNG files that the store does not have, a stretch of them in each thread."""
    new, known = [name for name in dict.fromkeys(names) if name not in patch_store.named], len(patch_store.named)

    def cut(start: int) -> list[Picture]:
        return list(_cut_stretch(new[start : start + STRETCH_PICTURES], known + start, read))

    with ThreadPoolExecutor(THREADS) as pool:
        pictures = chain.from_iterable(pool.map(cut, range(0, len(new), STRETCH_PICTURES)))
        patch_store.named |= {name: patch_store.add(picture) for name, picture in zip(new, pictures, strict=True)}


def add_arriving(patch_store: PatchStore, names: Iterable[str], read: Read) -> None:
    """The same as `add_stored`, but each file as soon as its name comes."""
    new = (name for name in names if name not in patch_store.named)
    for first in new:
        stretch, again = tee(chain([first], islice(new, STRETCH_PICTURES - 1)))
        for name, picture in zip(again, _cut_stretch(stretch, len(patch_store.named), read), strict=True):
            patch_store.named[name] = patch_store.add(picture)


def _cut_stretch(names: Iterable[str], earlier: int, read: Read) -> Iterator[Picture]:
    return _cut((decode(name, read) for name in names), _SMALL if earlier >= MANY_PICTURES else _QUICK)


def add_decoded(patch_store: PatchStore, pictures: Iterable[Pixels], lossy: bool) -> list[int]:
    return [patch_store.add(picture) for picture in _cut(pictures, _LOSSY if lossy else _SMALL)]


def _cut(pictures: Iterable[Pixels], codec: _Codec) -> Iterator[Picture]:
    """Each tile remembers the patch that painted it last. A patch that no tile remembers is hidden, and is dropped."""
    shown: Pixels = np.empty((0, 0, 3), np.uint8)
    owners = np.empty((0, 0), np.intp)
    layers: dict[int, Patch] = {}
    serial = 0
    for pixels in pictures:
        height, width = pixels.shape[:2]
        if pixels.shape == shown.shape and len(layers) <= MAX_LAYERS - MAX_BOXES:
            boxes = _changed_boxes(shown, pixels, codec.noise_levels)
        else:
            shown = np.empty_like(pixels)
            owners = np.empty((-(-height // TILE_PX), -(-width // TILE_PX)), np.intp)
            boxes = [(0, 0, owners.shape[1], owners.shape[0])]
        for left, top, columns, rows in boxes:
            area = np.s_[top * TILE_PX : (top + rows) * TILE_PX, left * TILE_PX : (left + columns) * TILE_PX]
            shown[area] = pixels[area]
            serial += 1
            owners[top : top + rows, left : left + columns] = serial
            layers[serial] = _patch(pixels[area], left * TILE_PX, top * TILE_PX, codec)
        layers = {owner: layers[owner] for owner in sorted(set(owners.ravel().tolist()))}
        yield Picture(width, height, tuple(layers.values()))


def _changed_boxes(before: Pixels, after: Pixels, noise_levels: int) -> list[tuple[int, int, int, int]]:
    """Boxes around what changed, in tiles, as left, top, width and height."""
    height, width = after.shape[:2]
    change = cv2.absdiff(before, after).reshape(height, width * 3)
    bands = np.stack([change[top : top + TILE_PX].max(axis=0) for top in range(0, height, TILE_PX)])
    tiles = np.maximum.reduceat(bands, np.arange(0, width * 3, TILE_PX * 3), axis=1)
    changed = (tiles > noise_levels).astype(np.uint8)
    outlines, _ = cv2.findContours(changed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    groups = outlines if len(outlines) <= MAX_BOXES else [changed]
    return [(left, top, columns, rows) for left, top, columns, rows in map(cv2.boundingRect, groups)]


def _patch(pixels: Pixels, x: int, y: int, codec: _Codec) -> Patch:
    _, encoded = cv2.imencode(codec.suffix, pixels, codec.settings)
    return Patch(x, y, pixels.shape[1], pixels.shape[0], encoded.tobytes())
