"""Finds the parts of a picture that moved rigidly."""

from collections.abc import Iterable, Iterator
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from trace_ui.diff.pixels.arrays import (
    Box,
    Mask,
    Picture,
    Plane,
    bounds,
    clusters,
    count,
    grey,
    grow,
    shifted,
    shrink,
    touching,
    union,
)
from trace_ui.diff.pixels.pair import ROUNDING_LEVELS, Pair, differing

Shift = tuple[int, int]

TEXT_LINE_PX = 26
_MAX_ROUNDS = 24
_MAX_LOCAL_SEARCHES = 12
_PEAKS = 8
_PROBES = 400
_MIN_EVIDENCE_PX = 16
_AMPLE_EVIDENCE_PX = 300
_GAP_PX = 20
_WAKE_PX = 96
_OUTLINE_MISFIT = 0.6
_OUTLINE_LEFT = 0.3
_LINE_MISFIT = 0.5


class Move(NamedTuple):
    box: Box
    """Where it arrived."""
    dx: int
    dy: int

    @property
    def source(self) -> Box:
        return self.box.shifted(-self.dx, -self.dy)


def find_moves(pair: Pair, hints: Iterable[Shift]) -> list[Move]:
    """Try the hinted shifts, then search everywhere, then search each place that is left. Closes what moved."""
    moves: list[Move] = []
    hinted = list(hints)
    while hinted and (found := _take_best(pair, hinted, Box.of(pair.after))):
        moves += found
    moves += _search(pair, Box.of(pair.after))
    left = sorted((box for box, _ in clusters(pair.rest, _GAP_PX)), key=lambda box: -box.area)
    if len(left) > 1:
        for box in left[:_MAX_LOCAL_SEARCHES]:
            moves += _search(pair, box)
        twins = _twins(pair)
        while twins and (found := _take_best(pair, twins, Box.of(pair.after))):
            moves += found
    return moves


def outline_move(pair: Pair, box: Box) -> Move | None:
    """The move of a broad patch whose bold content also changed, so that only its faint outlines can tell of it."""
    area = box.grown(_GAP_PX).within(Box.of(pair.after))
    level = max(pair.noise, 2 * ROUNDING_LEVELS)
    old, new = (grey(picture[area.at]).astype(np.float32) for picture in (pair.before, pair.after))
    faint = [np.clip(plane - cv2.blur(plane, (9, 9)), -level / 2, level / 2) for plane in (old, new)]
    reach = min(box.width, box.height, 2 * _WAKE_PX) // 2
    wide = cv2.copyMakeBorder(faint[1], reach, reach, reach, reach, cv2.BORDER_CONSTANT)
    x, y = cv2.minMaxLoc(cv2.matchTemplate(wide, faint[0], cv2.TM_CCORR))[3]

    def misfit(shift: Shift) -> float:
        shared = Box.of(new).shifted(*shift).within(Box.of(new))
        apart = cv2.absdiff(old[shared.shifted(-shift[0], -shift[1]).at], new[shared.at])
        return float(np.minimum(apart, level).mean())

    dx, dy = min(product(range(x - reach - 2, x - reach + 3), range(y - reach - 2, y - reach + 3)), key=misfit)
    if misfit((dx, dy)) > _OUTLINE_MISFIT * misfit((0, 0)):
        return None
    arrived = box.within(box.shifted(dx, dy))
    arrived = union([arrived, arrived.shifted(dx, dy).within(box)])
    left = grow(mismatch(pair, dx, dy)[arrived.at], 4)
    return Move(arrived, dx, dy) if count(left) < _OUTLINE_LEFT * arrived.area else None


def _search(pair: Pair, area: Box) -> list[Move]:
    moves: list[Move] = []
    for _ in range(_MAX_ROUNDS):
        found = _take_best(pair, list(_correlate(pair, area)), area)
        if not found:
            break
        moves += found
    return moves


def _twins(pair: Pair) -> list[Shift]:
    """The shifts between patches of one size, of which one went and the other came."""
    went, came = ([box for box, _ in clusters(ink, 8)][:100] for ink in (pair.ink_before, pair.ink_after))
    return [
        (new.left - old.left, new.top - old.top)
        for old, new in product(went, came)
        if (old.width, old.height) == (new.width, new.height)
    ][:100]


def _correlate(pair: Pair, area: Box) -> Iterator[Shift]:
    """The peaks of the phase correlation between the open detail of both pictures."""
    went, came = pair.ink_before[area.at], pair.ink_after[area.at]
    if min(count(went), count(came)) < _MIN_EVIDENCE_PX:
        return
    box = bounds(went | came).shifted(area.left, area.top).grown(2).within(Box.of(pair.after))
    height, width = cv2.getOptimalDFTSize(box.height), cv2.getOptimalDFTSize(box.width)

    def spectrum(picture: Picture, still_open: Mask) -> Plane:
        detail = np.zeros((height, width), np.float32)
        detail[: box.height, : box.width] = cv2.Laplacian(grey(picture[box.at]), cv2.CV_16S) * grow(
            still_open[box.at], 1
        )
        # The root keeps bold text from outvoting faint borders.
        return cv2.dft(np.copysign(np.sqrt(np.abs(detail)), detail))

    product_ = cv2.mulSpectrums(
        spectrum(pair.after, pair.open_after), spectrum(pair.before, pair.open_before), 0, conjB=True
    )
    surface = cv2.idft(product_, flags=cv2.DFT_REAL_OUTPUT)
    for _ in range(_PEAKS):
        y, x = divmod(int(surface.argmax()), width)
        surface[y, x] = 0
        # The transform wraps around, so each peak stands for four shifts.
        yield from product((x, x - width), (y, y - height))


def _take_best(pair: Pair, shifts: list[Shift], area: Box) -> list[Move]:
    """Apply the shift that fits the most open edges, and drop from the list those that were tried."""
    points = cv2.findNonZero(pair.ink_after[area.at].view(np.uint8)) if shifts else None
    if points is None:
        return []
    xs, ys = (points.reshape(-1, 2)[:: len(points) // _PROBES + 1] + np.array(area[:2])).T
    votes = {shift: _votes(pair, xs, ys, shift) for shift in dict.fromkeys(shifts) if shift != (0, 0)}
    ranked = sorted(votes, key=lambda shift: (-votes[shift], abs(shift[0]) + abs(shift[1])))
    for shift in ranked[:3]:
        if votes[shift] < 4:
            break
        shifts[:] = [other for other in shifts if other != shift]
        if moves := _apply(pair, *shift):
            return moves
    return []


def _votes(pair: Pair, xs: Plane, ys: Plane, shift: Shift) -> int:
    height, width = pair.differs.shape
    from_x, from_y = xs - shift[0], ys - shift[1]
    inside = (from_x >= 0) & (from_x < width) & (from_y >= 0) & (from_y < height)
    inside[inside] = pair.edges_before[from_y[inside], from_x[inside]]
    if count(inside) < 4:
        return 0
    around_x, around_y = np.array([[0], [-1], [1], [0], [0]]), np.array([[0], [0], [0], [-1], [1]])

    def probe(picture: Picture, x: Plane, y: Plane) -> Plane:
        rows, columns = (y[inside] + around_y).clip(0, height - 1), (x[inside] + around_x).clip(0, width - 1)
        return np.asarray(picture[rows, columns], np.int16)

    apart = np.abs(probe(pair.after, xs, ys) - probe(pair.before, from_x, from_y)).max(axis=(0, 2))
    return count(apart <= max(pair.noise, ROUNDING_LEVELS))


def mismatch(pair: Pair, dx: int, dy: int) -> Mask:
    """Where the second picture differs from the first one shifted. True where nothing arrives."""
    whole = Box.of(pair.after)
    box = whole.shifted(dx, dy).within(whole)
    wrong = np.ones_like(pair.differs)
    if box.area:
        source = pair.before[box.shifted(-dx, -dy).at]
        wrong[box.at] = differing(source, pair.after[box.at], pair.noise, ROUNDING_LEVELS)
    return wrong


def _apply(pair: Pair, dx: int, dy: int) -> list[Move]:
    fits = shrink(~mismatch(pair, dx, dy), 1)
    detail = fits & pair.edges_after
    vacated = shifted(pair.open_before, dx, dy)
    # Whatever already arrived by another shift is not this one's.
    detail &= pair.open_after | ~pair.differs
    if pair.noise:
        # Softened text fits any shift here and there, which would tie the lines that stayed to the one that moved.
        detail &= grow(pair.differs, 2) | ~grow(pair.edges_after & ~pair.differs & ~grow(fits, 1), 3)
    ink, left_near = pair.ink_after, grow(vacated, 2)
    boxes = []
    for box, own in clusters(detail, _GAP_PX):
        evidence = own & ink[box.at]
        amount = count(evidence)
        if amount < _MIN_EVIDENCE_PX:
            continue
        # A copy of something that stayed where it was has been added, not moved.
        if count(evidence & left_near[box.at]) < 0.3 * amount:
            continue
        # Beside a changed line, scraps of other lines stay open. They fit any crossing, but are part of something more.
        differing_edges = pair.edges_after[box.at] & pair.differs[box.at]
        if amount < _AMPLE_EVIDENCE_PX and count(ink[box.at]) < 0.3 * count(differing_edges):
            continue
        if not _mostly_fits(box, ink, fits, amount):
            continue
        box = _trimmed(box, own, evidence)
        if pair.noise and box.height <= TEXT_LINE_PX and _is_other_word(pair, Move(box, dx, dy)):
            continue
        # Staying put must fit clearly worse, or a changed corner would pass for a box that slid along its own side.
        edges = pair.edges_after[box.at]
        stays = shrink(~differing(pair.before[box.at], pair.after[box.at], pair.noise, ROUNDING_LEVELS), 1)
        if count(edges & fits[box.at] & ~stays) > count(edges & stays & ~fits[box.at]) + _MIN_EVIDENCE_PX // 2:
            boxes.append(box)
    fits = grow(fits, 1)
    moves = [Move(box, dx, dy) for box in _joined(boxes, pair.edges_after, fits)]
    for move in moves:
        # A shadow is too soft to count as an edge, but travels with its owner.
        box = move.box.grown(_GAP_PX).within(Box.of(fits)).within(Box.of(fits).shifted(dx, dy))
        pair.open_after[box.at] &= ~fits[box.at]
        pair.open_before[box.shifted(-dx, -dy).at] &= ~fits[box.at]
        _close_unseen(pair, move)
    return moves


def _is_other_word(pair: Pair, move: Move) -> bool:
    """Small words look much alike once softened. Undoing a true move removes most of the difference."""
    after = pair.after[move.box.at]
    undone, left = (cv2.norm(pair.before[box.at], after, cv2.NORM_L2) for box in (move.source, move.box))
    return undone > _LINE_MISFIT * left


def _close_unseen(pair: Pair, move: Move) -> None:
    """Close what the move took out of view or brought into it."""
    for still_open, here, sign in ((pair.open_after, move.box, 1), (pair.open_before, move.source, -1)):
        dx, dy = sign * move.dx, sign * move.dy
        beyond = np.ones_like(still_open)
        beyond[pair.frame.shifted(dx, dy).grown(-3 if pair.noise else -1).at] = False
        if not beyond[here.grown(_WAKE_PX).at].any():
            continue
        # When much of the view moves, the page has scrolled. Otherwise only what lies in the wake belongs to it.
        wake = pair.frame if here.area > pair.frame.area / 3 else union([here, here.shifted(-dx, -dy)]).grown(_GAP_PX)
        for box, own in clusters(still_open & beyond, _GAP_PX):
            if box.within(wake).area:
                still_open[box.at] &= ~own


def _mostly_fits(box: Box, ink: Mask, fits: Mask, evidence_px: int) -> bool:
    """A changed word shares strokes with the old, so a small patch must fit entirely. An outline may hold anything."""
    ample = evidence_px >= _AMPLE_EVIDENCE_PX
    around = box.grown(0 if ample else 3).at
    wrong = ink[around] & ~grow(fits[around], 1)
    if count(wrong) <= (0.65 if ample else 0.1) * count(ink[around]):
        return True
    inner = wrong[Box.of(wrong).grown(-8).at]
    return min(box.width, box.height) > 2 * _GAP_PX and count(wrong) - count(inner) <= 0.1 * evidence_px


def _trimmed(box: Box, own: Mask, evidence: Mask) -> Box:
    """Without the long rules that fit only because they run along the shift."""
    near = bounds(evidence).grown(2 * _GAP_PX).within(Box.of(own))
    telling = touching(grow(own[near.at], 1), evidence[near.at]) & own[near.at]
    return bounds(telling).shifted(box.left + near.left, box.top + near.top)


def _joined(boxes: list[Box], edges: Mask, fits: Mask) -> list[Box]:
    """Patches with the same shift are one move, unless something between them stayed."""
    stayed = cv2.integral((edges & ~fits).view(np.uint8))

    def staying(box: Box) -> int:
        left, top, right, bottom = box
        return int(stayed[bottom, right] - stayed[top, right] - stayed[bottom, left] + stayed[top, left])

    if boxes and staying(union(boxes)) <= 0.1 * count(edges[union(boxes).at]):
        return [union(boxes)]
    joined: list[Box] = []
    for box in sorted(boxes, key=lambda box: -box.area):
        for index, other in enumerate(joined):
            if staying(union([box, other])) <= staying(box) + staying(other) + _MIN_EVIDENCE_PX:
                joined[index] = union([box, other])
                break
        else:
            joined.append(box)
    return joined
