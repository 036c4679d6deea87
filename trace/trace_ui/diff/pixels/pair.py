"""Two pictures while they are being explained, and the differences found in them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from trace_ui.diff.model import Label
from trace_ui.diff.pixels.arrays import Box, Mask, Picture, Plane, contrast, count, distance, grey, grow, square

# Blending a shadow or a gradient at another place rounds differently.
ROUNDING_LEVELS = 3
_RINGING_SHARE = 0.12
_MIN_COLOUR_KEPT = 0.65
_LUMA = np.array([0.114, 0.587, 0.299])


@dataclass(frozen=True)
class Difference:
    label: Label
    box: Box
    """Where it is in the second picture. For something removed, where it was."""
    dx: float | None = None
    dy: float | None = None
    gain: float | None = None
    was: Box | None = None
    """For something resized, its box in the first picture."""
    reach: float | None = None
    """For an uneven move, the longest displacement. dx and dy are then the mean."""
    subject: str | None = None
    """The element's name, where the page's layout is known."""
    targets: tuple[str, ...] = ()
    """The targets that it is part of, innermost first."""
    facts: tuple[str, ...] = ()
    """Such as "font-weight 500 → 700"."""
    peak: bool = False
    """Its amount varies, and this is the largest."""
    carried: bool = False
    """It was found within something that moved, with that move undone."""
    faint: bool = False
    """It is no more than rounding, and the layout knows of no cause."""

    @property
    def source(self) -> Box:
        """Where it is in the first picture."""
        return self.was or self.box.shifted(-round(self.dx or 0), -round(self.dy or 0))

    def is_phase(self, of: tuple[str, ...] = ()) -> bool:
        """Whether being at another point of a motion can account for it: any motion, or these targets' travel."""
        if self.label in ("added", "removed"):
            return not self.facts or not set(of).isdisjoint(self.targets)
        if self.label in ("moved", "resized"):
            return True
        if self.facts:
            return not of and all(fact.startswith("opacity") for fact in self.facts)
        return self.gain is None


def soften(picture: Picture, noise: int) -> Picture:
    """A lossy picture without its finest grain."""
    return cv2.GaussianBlur(picture, (5, 5), 1.0) if noise else picture


def differing(one: Picture, other: Picture, noise: int, at_least: int = 0) -> Mask:
    """Where two softened pictures differ. A codec errs most at edges, so more is forgiven there."""
    if not noise:
        return distance(one, other) > at_least
    first, second = grey(one), grey(other)
    ringing = cv2.min(*(cv2.morphologyEx(plane, cv2.MORPH_GRADIENT, square(2)) for plane in (first, second)))
    in_light = cv2.addWeighted(cv2.absdiff(first, second), 1, ringing, -_RINGING_SHARE, 0) > noise
    # Colour is stored at half the resolution and far more coarsely, so it counts only over an area.
    apart = distance(one, other)
    broad = [cv2.blur(each, (9, 9)) for each in (one, other)]
    in_colour = (distance(*broad) > 1.5 * noise) & (apart > 2 * noise) & ~in_light
    if in_colour.any():
        thin = in_colour & grow(ringing > 2 * noise, 4)
        in_colour[thin] = _hue_apart(broad[0][thin], broad[1][thin]) > 1.5 * noise
    return in_light | in_colour


def _hue_apart(one: Plane, other: Plane) -> Plane:
    """The levels between two lists of colours, less some fading. A thin stroke loses colour to its ground."""
    first, second = (each - each @ _LUMA[:, None] for each in (one, other))
    sizes = [np.linalg.norm(each, axis=1, keepdims=True) + 1e-6 for each in (first, second)]
    first, second = (
        each * (np.minimum(*sizes) / size).clip(_MIN_COLOUR_KEPT)
        for each, size in zip((first, second), sizes, strict=True)
    )
    return np.asarray(np.abs(first - second).max(axis=1))


class Pair:
    """Each explanation closes the pixels that it accounts for, in each picture. What stays open is judged again."""

    def __init__(self, before: Picture, after: Picture, noise: int, frame: Box) -> None:
        """The pictures may be crops. `frame` is the whole picture, in the crop's coordinates."""
        self.before, self.after = soften(before, noise), soften(after, noise)
        self.noise, self.frame = noise, frame
        self.differs = differing(self.before, self.after, noise)
        self.edges_before: Mask = contrast(self.before) > max(noise, ROUNDING_LEVELS)
        self.edges_after: Mask = contrast(self.after) > max(noise, ROUNDING_LEVELS)
        self.reopen()

    def reopen(self) -> None:
        self.open_before, self.open_after = self.differs.copy(), self.differs.copy()

    @cached_property
    def same_shapes(self) -> bool:
        """Whether only colours can have changed: no edge has left its place."""
        old, new = self.edges_before & self.differs, self.edges_after & self.differs
        shared = count(old & new)
        if shared > 0.95 * count(old | new):
            return True
        # A tint brings out edges that were too faint to see, or fades them away.
        darker = count(self.differs & (grey(self.after) <= grey(self.before))) / max(count(self.differs), 1)
        return shared >= 0.9 * min(count(old), count(new)) and not 0.02 < darker < 0.98

    @property
    def ink_before(self) -> Mask:
        return self.open_before & self.edges_before

    @property
    def ink_after(self) -> Mask:
        return self.open_after & self.edges_after

    @property
    def rest(self) -> Mask:
        """What is still unexplained. Plain ground that something covered or uncovered needs no explanation."""
        return self.ink_before | self.ink_after | (self.open_before & self.open_after)
