"""The pictures of one case, on their way into the report."""

import hashlib
import tempfile
import weakref
from collections.abc import Iterator
from typing import NamedTuple

import msgspec


class Patch(NamedTuple):
    """A PNG or JPEG, and its place in the picture in device pixels."""

    x: int
    y: int
    width: int
    height: int
    image: bytes


class Picture(NamedTuple):
    width: int
    height: int
    layers: tuple[Patch, ...]
    """Painted in this order."""


class PatchStore:
    """Numbers the pictures of both builds, and their patches, keeping each distinct one once.

    The patches wait in a temporary file, so that a long session takes no more memory than a short one.
    """

    def __init__(self) -> None:
        self.pictures: dict[tuple[int, int, tuple[int, ...]], int] = {}
        self.named: dict[str, int] = {}
        """The number of each picture that came from a run's frames folder, by its name there."""
        self._numbers: dict[tuple[int, int, bytes], int] = {}
        self._latest: dict[Patch, int] = {}
        self._spool = tempfile.TemporaryFile()  # noqa: SIM115 - it lasts as long as the store
        weakref.finalize(self, self._spool.close)

    def add(self, picture: Picture) -> int:
        # Most of a picture's patches are those of the one before, and need no second digest.
        self._latest = {
            patch: self._latest[patch] if patch in self._latest else self._number(patch) for patch in picture.layers
        }
        layers = tuple(self._latest[patch] for patch in picture.layers)
        return self.pictures.setdefault((picture.width, picture.height, layers), len(self.pictures))

    def patches(self) -> Iterator[bytes]:
        """Each as JSON, in the order of their numbers. Nothing may be added afterwards."""
        self._spool.seek(0)
        return (line.rstrip() for line in self._spool)

    def _number(self, patch: Patch) -> int:
        key = (patch.x, patch.y, hashlib.sha256(patch.image).digest())
        if key not in self._numbers:
            self._numbers[key] = len(self._numbers)
            self._spool.write(msgspec.json.encode(patch) + b"\n")
        return self._numbers[key]
