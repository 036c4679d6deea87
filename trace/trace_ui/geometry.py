"""Rectangles in CSS pixels, measured from the viewport's top left corner."""

from msgspec import Struct


class Rect(Struct, frozen=True):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    def contains(self, point: tuple[float, float], margin_px: float = 0) -> bool:
        x, y = point
        return self.x - margin_px <= x <= self.right + margin_px and self.y - margin_px <= y <= self.bottom + margin_px
