"""The pixels of stored pictures. A frame's identity is its pixels, however they were encoded.

A picture's name is a digest of its bytes, so equal names prove equal frames, and different names prove nothing.
"""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_128

from trace_ui.errors import TraceError

Pixels = NDArray[np.uint8]
"""Rows of blue, green and red."""
Read = Callable[[str], bytes]

_MAX_REMEMBERED = 500_000
_digests: dict[str, bytes] = {}
"""By name. Decoding is what costs, and the report decodes every picture anyway."""


def decode(name: str, read: Read) -> Pixels:
    return _decode(name, read)[0]


def digest(name: str, read: Read) -> bytes:
    """Of the size and the pixels. It is free once the picture has been decoded."""
    return _digests.get(name) or _decode(name, read)[1]


def _decode(name: str, read: Read) -> tuple[Pixels, bytes]:
    content = read(name)
    pixels = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR) if content else None
    if pixels is None:
        raise TraceError(f"The picture {name} in the run's frames folder is damaged. Run the scenario again.")
    if len(_digests) >= _MAX_REMEMBERED:
        _digests.clear()
    _digests[name] = found = xxh3_128(pixels.data, seed=pixels.shape[1]).digest()
    return np.asarray(pixels, np.uint8), found
