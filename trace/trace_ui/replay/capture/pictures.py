"""The pictures and layouts of one recording."""

import io
import math
import zlib
from collections.abc import Callable
from pathlib import Path

import msgspec

from trace_ui.errors import ReplayError
from trace_ui.geometry import Rect
from trace_ui.recording import store
from trace_ui.recording.model import Element, Sample
from trace_ui.scenario.model import Scenario

MASK_COLOUR = (128, 128, 128)
# A layout costs about as much as a picture, so while the picture keeps changing only some frames get one.
_LAYOUT_EVERY_FRAMES = 6


class Film:
    def __init__(
        self,
        folder: Path,
        scenario: Scenario,
        list_layout: Callable[[], object],
        on_picture: Callable[[str], None] | None,
    ) -> None:
        self.pictures: list[str] = []
        self._folder = folder
        self._scenario = scenario
        self._list_layout = list_layout
        self._on_picture = on_picture
        self._png = b""
        self._masks: list[Rect] = []
        self._layouts: dict[int, bytes] = {}
        self._layout_frame = -1
        self._layout_stale = True

    def add(self, png: bytes | None, sample: Sample) -> None:
        """Add a frame. Without a PNG, its pixels are those of the frame before."""
        if png is None and not self.pictures:
            raise ReplayError("The page had painted nothing after 5 s. Is a stylesheet or script delayed for longer?")
        masks = self._masked(sample)
        if png is None and masks == self._masks:
            self.pictures.append(self.pictures[-1])
            self.take_layout()
            return
        self._png, self._masks = png or self._png, masks
        shown = _paint_over(self._png, masks, sample.width) if masks else self._png
        self.pictures.append(store.put(self._folder, shown, ".png"))
        if self._on_picture:
            self._on_picture(self.pictures[-1])
        began = not self._layout_stale and len(set(self.pictures[-3:-1])) <= 1
        self._layout_stale = True
        if began or not self._layouts or len(self.pictures) - self._layout_frame > _LAYOUT_EVERY_FRAMES:
            self.take_layout()

    def take_layout(self) -> None:
        """Note the latest frame's layout, unless the picture is the same as when the last was taken."""
        if self._layout_stale:
            self._layout_frame, self._layout_stale = len(self.pictures) - 1, False
            # Kept back until the end, when all secrets are known.
            self._layouts[self._layout_frame] = zlib.compress(msgspec.json.encode(self._list_layout() or []), 1)

    def store_layouts(self, redact: Callable[[list[Element]], list[Element]]) -> dict[int, str]:
        self.take_layout()
        names = {}
        for frame, packed in self._layouts.items():
            elements = redact(msgspec.json.decode(zlib.decompress(packed), type=list[Element]))
            names[frame] = store.put(self._folder, msgspec.json.encode(elements), ".json")
        return names

    def _masked(self, sample: Sample) -> list[Rect]:
        rects = []
        for mask in self._scenario.mask:
            if isinstance(mask, str):
                rects += [match.shown for match in sample.targets.get(mask, ()) if match.shown and match.opacity > 0]
            else:
                rects.append(Rect(mask.x, mask.y, mask.width, mask.height))
        return rects


def _paint_over(png: bytes, rects: list[Rect], viewport_width: int) -> bytes:
    from PIL import Image

    with Image.open(io.BytesIO(png)) as opened:
        image = opened.convert("RGB")
    scale = image.width / viewport_width
    for rect in rects:
        corner = (math.floor(rect.x * scale), math.floor(rect.y * scale))
        image.paste(MASK_COLOUR, (*corner, math.ceil(rect.right * scale), math.ceil(rect.bottom * scale)))
    encoded = io.BytesIO()
    image.save(encoded, "PNG", compress_level=1)
    return encoded.getvalue()
