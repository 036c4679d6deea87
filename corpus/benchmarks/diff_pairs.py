"""Pairs of pictures with a known difference: street maps and pages of text, shifted or warped."""

from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator
from PIL import Image, ImageDraw, ImageFont

from trace_ui.diff.pixels.arrays import Box, Mask, Picture, Plane, bounds

WIDTH, HEIGHT = 960, 600
WORDS = [
    *("north", "mill", "river", "park", "station", "market", "bridge", "church", "hill", "garden", "school"),
    *("harbour", "lane", "12", "305", "Queen", "Oak"),
]


class Pair(NamedTuple):
    before: Picture
    after: Picture
    edited: Picture
    """The after picture, before it was displaced."""

    @property
    def truth(self) -> Mask:
        return np.asarray(cv2.absdiff(self.before, self.edited).max(axis=2) > 8)

    @property
    def box(self) -> Box:
        return bounds(self.truth)


def colour(rng: Generator, low: int, high: int) -> tuple[int, ...]:
    level = rng.integers(low, high)
    return tuple(np.clip(level + rng.integers(-12, 13, 3), 0, 255).tolist())


def town(rng: Generator) -> tuple[Picture, Picture]:
    """A map of crooked blocks with parks and names, with and without one street."""
    step = int(rng.integers(55, 110))
    xs, ys = np.meshgrid(np.arange(-step, WIDTH + 2 * step, step), np.arange(-step, HEIGHT + 2 * step, step))
    nodes = (np.dstack([xs, ys]) + rng.uniform(-1, 1, (*xs.shape, 2)) * step * rng.uniform(0.1, 0.3)).astype(int)
    streets = [
        (one, other, int(rng.choice([2, 3, 4, 6, 8])))
        for line in (*nodes, *nodes.swapaxes(0, 1))
        for one, other in pairwise(map(tuple, line.tolist()))
        if rng.random() < 0.88
    ]
    inner = [street for street in streets if all(70 < x < WIDTH - 70 and 70 < y < HEIGHT - 70 for x, y in street[:2])]
    gone = inner[rng.integers(len(inner))]
    style = rng.integers(3)
    land = colour(rng, *[(205, 228), (230, 250), (25, 55)][style])
    road = [(255, 255, 255), colour(rng, 60, 160), colour(rng, 110, 200)][style]
    casing = colour(rng, 150, 190) if style == 0 and rng.random() < 0.6 else None
    ground = np.full((HEIGHT, WIDTH, 3), land, np.uint8)
    for _ in range(7):
        row, column = rng.integers(nodes.shape[0] - 1), rng.integers(nodes.shape[1] - 1)
        corners = nodes[[row, row, row + 1, row + 1], [column, column + 1, column + 1, column]]
        tint = np.clip(np.array(land) + rng.integers(-35, 5, 3), 0, 255).tolist()
        cv2.fillPoly(ground, [corners.astype(np.int32)], tint, cv2.LINE_AA)
    names = [(rng.integers(WIDTH), rng.integers(HEIGHT), " ".join(rng.choice(WORDS, 2))) for _ in range(14)]

    def draw(without: object) -> Picture:
        picture = ground.copy()
        for paint, extra in ((casing, 2), (road, 0)):
            for street in streets:
                if paint and street is not without:
                    cv2.line(picture, street[0], street[1], paint, street[2] + extra, cv2.LINE_AA)
        image = Image.fromarray(picture)
        for x, y, name in names:
            ImageDraw.Draw(image).text((x, y), name, (220,) * 3 if style == 2 else (70,) * 3, font_size=11)
        return np.array(image)

    return draw(None), draw(gone)


def grid_city(rng: Generator) -> tuple[Picture, Picture]:
    """A map in another hand, never trained on: long, straight, unsmoothed streets, with and without one."""
    lines = [(x, 0, x + rng.integers(-25, 26), HEIGHT) for x in np.cumsum(rng.integers(35, 95, 30)) if x < WIDTH]
    lines += [(0, y, WIDTH, y + rng.integers(-25, 26)) for y in np.cumsum(rng.integers(35, 95, 20)) if y < HEIGHT]
    widths = rng.integers(1, 6, len(lines)).tolist()
    x, y, angle = rng.uniform(200, WIDTH - 200), rng.uniform(180, HEIGHT - 180), rng.uniform(0.3, 1.2)
    length = rng.uniform(60, 130)
    street = (x, y, x + length * np.cos(angle), y + length * np.sin(angle))
    land, road = [((233, 239, 242), (255, 255, 255)), ((255, 255, 255), (90, 90, 90))][rng.integers(2)]
    image = Image.new("RGB", (WIDTH, HEIGHT), land)
    pen = ImageDraw.Draw(image)
    for line, width in zip(lines, widths, strict=True):
        pen.line([int(value) for value in line], road, width)
    without = np.array(image)
    pen.line(street, road, int(rng.integers(2, 6)))
    return np.array(image), without


def page(rng: Generator) -> tuple[Picture, Picture]:
    """Cards of text, in which one word is replaced."""
    dark = rng.random() < 0.3
    paper, ink = (colour(rng, 15, 50), colour(rng, 170, 245)) if dark else (colour(rng, 235, 256), colour(rng, 10, 120))
    font = ImageFont.load_default(int(rng.integers(12, 19)))
    image = Image.new("RGB", (WIDTH, HEIGHT), paper)
    pen, places = ImageDraw.Draw(image), []
    for left in range(20, WIDTH - 200, 310):
        for top in range(20, HEIGHT - 100, 190):
            pen.rounded_rectangle((left, top, left + 290, top + 170), 8, outline=colour(rng, 100, 220))
            for y in range(top + 12, top + 150, 26):
                text = " ".join(rng.choice(WORDS, rng.integers(1, 4)))
                pen.text((left + 12, y), text, ink, font)
                places.append((left + 20 + font.getlength(text), y))
    inner = [(x, y) for x, y in places if 60 < x < WIDTH - 120 and 60 < y < HEIGHT - 70]
    place, pictures = inner[rng.integers(len(inner))], []
    for word in rng.choice(WORDS, 2, replace=False):
        copy = image.copy()
        ImageDraw.Draw(copy).text(place, str(word), ink, font)
        pictures.append(np.array(copy))
    return pictures[0], pictures[1]


def smooth_field(rng: Generator, reach_px: float) -> Plane:
    """Displacements whose longest is `reach_px`: either waves or a spline through random knots."""
    if rng.random() < 0.5:
        knots = rng.normal(size=(int(rng.integers(3, 5)), int(rng.integers(4, 7)), 2)).astype(np.float32)
        field = cv2.GaussianBlur(cv2.resize(knots, (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC), (0, 0), 8)
    else:
        ys, xs = np.mgrid[:HEIGHT, :WIDTH]
        angles, lengths, phases = rng.uniform(0, 6.3, 2), rng.uniform(450, 1100, 2), rng.uniform(0, 6.3, 2)
        along = xs[..., None] * np.cos(angles) + ys[..., None] * np.sin(angles)
        field = np.sin(along / lengths * 2 * np.pi + phases)
    return np.asarray(field * reach_px / np.linalg.norm(field, axis=2).max(), np.float32)


def displaced(picture: Picture, field: Plane, interpolation: int = cv2.INTER_LINEAR) -> Picture:
    ys, xs = np.mgrid[: picture.shape[0], : picture.shape[1]].astype(np.float32)
    return cv2.remap(picture, xs - field[..., 0], ys - field[..., 1], interpolation, borderMode=cv2.BORDER_REFLECT)


SCENES = {"town": town, "grid city": grid_city, "page": page}


def shifted_pair(scene: str, seed: int, by_px: int = 2) -> Pair:
    rng = np.random.default_rng(seed)
    before, edited = SCENES[scene](rng)
    field = np.array([(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1)][seed % 5], np.float32) * by_px
    return Pair(before, displaced(edited, field), edited)


def warped_pair(scene: str, seed: int, reach_px: float = 30) -> Pair:
    rng = np.random.default_rng(seed)
    before, edited = SCENES[scene](rng)
    interpolation = (cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_NEAREST)[seed % 3]
    return Pair(before, displaced(edited, smooth_field(rng, reach_px), interpolation), edited)
