"""Decodes the browser's screenshots, which is most of the work of comparing two recordings."""

import struct
import zlib
from contextlib import suppress

import cv2
import numpy as np

from trace_ui.diff.pixels.arrays import Picture
from trace_ui.recording import pixels

_PLAIN_RGB = b"\x08\x02\x00\x00\x00"
_FILTER_UP = 2
_FIRST_CHUNK = 8
_MAX_RATIO = 1100


def decode(name: str, read: pixels.Read) -> Picture:
    """Quicker than `pixels.decode` alone, but not in many threads."""
    with suppress(zlib.error, struct.error, ValueError):
        if (picture := _summed(read(name))) is not None:
            return picture
    return pixels.decode(name, read)


def _summed(content: bytes) -> Picture | None:
    """Chromium's quick encoder stores each row less the one above. Adding whole rows is far quicker than libpng."""
    width, height, layout = struct.unpack_from(">II5s", content, _FIRST_CHUNK + 8)
    if layout != _PLAIN_RGB:
        return None
    parts, at = [], _FIRST_CHUNK
    while at < len(content):
        size, kind = struct.unpack_from(">I4s", content, at)
        parts += [content[at + 8 : at + 8 + size]] * (kind == b"IDAT")
        at += size + 12
    # Growing the buffer would cost more than the decompression. The bound is for a damaged header.
    packed = zlib.decompress(b"".join(parts), bufsize=min(height * (3 * width + 1), _MAX_RATIO * len(content)))
    rows = np.frombuffer(packed, np.uint8).reshape(height, 3 * width + 1)
    if (rows[:, 0] != _FILTER_UP).any():
        return None
    picture = cv2.cvtColor(rows[:, 1:].reshape(height, width, 3), cv2.COLOR_RGB2BGR)
    lines = picture.reshape(height, -1)
    above = lines[0]
    for line in lines[1:]:
        line += above
        above = line
    return picture
