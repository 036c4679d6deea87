"""Says how two pictures differ: explain a part, undo the explanation, and judge what is left."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import cv2
import numpy as np

from trace_ui.diff.pixels import flow, neural_net, resampling
from trace_ui.diff.pixels.arrays import (
    Box,
    Picture,
    bounds,
    clusters,
    contrast,
    count,
    differing_box,
    distance,
    grow,
    shifted,
    shrink,
    union,
)
from trace_ui.diff.pixels.moves import TEXT_LINE_PX, Move, Shift, find_moves, mismatch, outline_move
from trace_ui.diff.pixels.pair import ROUNDING_LEVELS, Difference, Pair, differing, soften
from trace_ui.diff.pixels.patch_labels import GAP_PX, label_patches, placed, refit
from trace_ui.diff.pixels.resizes import find_resizes

# Room around the differing pixels, for the rest of a box of which only one edge changed.
_MARGIN_PX = 48
_CUT_LEVELS = 16
_RIM_PX = 6
_SHADOW_PX = 16
_SPECK_PX = 24
_MAX_FAINT_PATCHES = 200
_FEW = 6
_BACKDROP_SHARE = 0.1
_WARPED_LEVELS = 13


def differing_area(before: Picture, after: Picture, noise: int) -> Box:
    """The bounds of what differs by more than noise. It is empty if nothing does."""
    box = differing_box(before, after, noise)
    if not noise or not box.area:
        return box
    box = box.grown(4).within(Box.of(before))
    mask = differing(soften(before[box.at], noise), soften(after[box.at], noise), noise)
    return bounds(mask).shifted(box.left, box.top)


def explain(
    before: Picture,
    after: Picture,
    noise: int = 0,
    hints: Sequence[Shift] = (),
    *,
    rigid: bool = False,
    in_place: bool = False,
) -> list[Difference]:
    """The pictures are of one size. `noise` is in levels, and 0 means that every differing pixel counts.

    With `rigid`, no smooth warp is tried. With `in_place`, no move or resize is either.
    """
    changed = differing_area(before, after, noise)
    if not changed.area:
        return []
    view = _view(before, after, changed, noise)
    area = _with_context(before, after, changed, view, noise)
    before, after, frame = before[area.at], after[area.at], view.shifted(-area.left, -area.top)
    pair = Pair(before, after, noise, frame)
    found = label_patches(pair.before, pair.after, pair.rest, noise) if in_place else _rigid(pair, hints)
    if not rigid and _may_be_warped(pair, found):
        found = _warped(pair, before, after) or found
    if 1 < len(found) <= _FEW and all(each.label not in ("moved", "resized") for each in found):
        # A plain box that moves by part of a pixel changes only along its sides, which are separate patches.
        nudged = refit(pair.before, pair.after, bounds(pair.differs), noise)
        found = [nudged] if nudged else found
    if not found and not noise:
        found = [Difference("changed", bounds(pair.differs))]
    return sorted((placed(each, area.left, area.top) for each in found), key=lambda each: (each.box.top, each.box.left))


def _view(before: Picture, after: Picture, changed: Box, noise: int) -> Box:
    """The whole picture, less any bar above or below the difference that content slides under."""

    def cuts(inner: int, outer: int, inward: int) -> bool:
        if not (0 <= outer < len(after) and changed.height > 2 * _MARGIN_PX):
            return False
        columns = changed.grown(GAP_PX).at[1]
        beside = slice(max(changed.left, 0), changed.right)
        rows = [picture[[outer, inner + inward], columns].astype(int) for picture in (before, after)]
        straight = all((np.abs(row[0] - row[1]).max(axis=1) > ROUNDING_LEVELS + noise).mean() > 0.9 for row in rows)
        lines = (picture[inner + inward, beside] for picture in (before, after))
        return straight and any(int(np.ptp(line, axis=0).max()) > _CUT_LEVELS for line in lines)

    whole = Box.of(after)
    top = changed.top if cuts(changed.top, changed.top - 1 - bool(noise), 1) else 0
    bottom = changed.bottom if cuts(changed.bottom - 1, changed.bottom + bool(noise), -1) else whole.bottom
    return whole._replace(top=top, bottom=bottom)


def _with_context(before: Picture, after: Picture, changed: Box, view: Box, noise: int) -> Box:
    """The crop to work in. It widens to the whole view in a direction in which a line runs out of it."""
    area = changed.grown(_MARGIN_PX).within(view)

    def crossed(lines: Iterable[Picture]) -> bool:
        return any(int(np.ptp(line, axis=0).max()) > noise for line in lines)

    if crossed(picture[area.at][:, side] for picture in (before, after) for side in (0, -1)):
        area = area._replace(left=view.left, right=view.right)
    if crossed(picture[area.at][side] for picture in (before, after) for side in (0, -1)):
        area = area._replace(top=view.top, bottom=view.bottom)
    return area


def _rigid(pair: Pair, hints: Sequence[Shift]) -> list[Difference]:
    resizes: list[Difference] = []
    moves: list[Move] = []
    if hints or not pair.same_shapes:
        resizes, moves = find_resizes(pair), find_moves(pair, hints)
    if any(_is_lost_line(each, move, pair.frame) for each in resizes for move in moves):
        pair.reopen()
        resizes, moves = [], find_moves(pair, hints)
    resizes = [each for each in resizes if not any(_is_covered(pair, each, move) for move in moves)]
    moves = [_with_faint_parts(pair, move) for move in moves]
    floating = [move for move in moves if _has_backdrop(pair, move)]
    resizes = [each for each in resizes if not any(_is_overlapped(each, move) for move in floating)]
    moves = [move for move in moves if not any(_is_behind(pair, move, other) for other in floating)]
    found = [Difference("moved", move.box, dx=move.dx, dy=move.dy) for move in moves if not _follows(move, resizes)]
    for move in sorted(moves, key=lambda move: move.box.area):
        floats = move in floating
        found += _inside(pair, move, floats)
        if floats:
            for box in (move.box, move.source):
                pair.open_before[box.grown(_SHADOW_PX).at] = pair.open_after[box.grown(_SHADOW_PX).at] = False
                fringe = box.grown(2 * _SHADOW_PX).at
                stark = distance(pair.before[fringe], pair.after[fringe]) > _CUT_LEVELS
                pair.open_before[fringe] &= stark
                pair.open_after[fringe] &= stark
    found += label_patches(pair.before, pair.after, pair.rest, pair.noise, (pair.open_before, pair.open_after))
    found = _tidied(resizes + found)
    if pair.same_shapes or any(each.label in ("moved", "resized") for each in found):
        return found
    return [each for group in _neighbourhoods(found, GAP_PX) for each in _by_outline(pair, group)]


def _by_outline(pair: Pair, patches: list[Difference]) -> list[Difference]:
    """Changed patches as a move and what changed within it, if they are one."""
    broad = any(each.label == "changed" and min(each.box.width, each.box.height) > _MARGIN_PX for each in patches)
    move = outline_move(pair, union(each.box for each in patches)) if broad else None
    if not move:
        return patches
    pair.reopen()
    return [Difference("moved", move.box, dx=move.dx, dy=move.dy), *_inside(pair, move, floats=False)]


def _is_lost_line(resize: Difference, move: Move, frame: Box) -> bool:
    """A box in a layout pushes its neighbours. One that grows a little amid a picture that moved as one lost a line."""
    was = resize.was or resize.box
    growth = max(abs(resize.box.width - was.width), abs(resize.box.height - was.height))
    return move.box.area > 0.9 * frame.area and growth <= _SHADOW_PX


def _is_covered(pair: Pair, resize: Difference, move: Move) -> bool:
    """Whether the one side that moved is the edge of something else, which lies over the box."""
    box, shifts = resize.box, np.subtract(resize.box, resize.source)
    (sides,) = np.nonzero(np.abs(shifts) > 1)
    if len(sides) != 1 or abs(shifts[sides[0]] - (move.dx, move.dy)[sides[0] % 2]) > 1:
        return False
    ring = box.grown(_RIM_PX)
    if ring.share_in(Box.of(pair.after)) < 1 or not ring.within(move.box).area:
        return False
    around = pair.after[ring.at]
    grounds = np.array([np.median(line, axis=0) for line in (around[:, 0], around[0], around[:, -1], around[-1])])
    return bool(np.abs(np.delete(grounds, sides[0], 0) - grounds[sides[0]]).max(axis=1).min() > _CUT_LEVELS)


def _follows(move: Move, resizes: list[Difference]) -> bool:
    """Whether it is only the side of a resized box, or a label that kept to its middle."""
    for each in resizes:
        if each.was and move.box.share_in(each.box.grown(_RIM_PX)) > 0.9:
            left, top, right, bottom = np.subtract(each.box, each.was).tolist()
            if abs(left + right - 2 * move.dx) <= 2 and abs(top + bottom - 2 * move.dy) <= 2:
                return True
            if move.box.height >= each.box.height and move.dx in (left, right) and not move.dy:
                return True
    return False


def _with_faint_parts(pair: Pair, move: Move) -> Move:
    """The move, taking in nearby patches that fit it but are too faint to have been evidence, such as shadows."""
    patches = clusters(pair.rest, GAP_PX // 2)
    if not patches or len(patches) > _MAX_FAINT_PATCHES:
        return move
    arrives = ~mismatch(pair, move.dx, move.dy)
    leaves = shifted(arrives, -move.dx, -move.dy)
    for box, own in patches:
        fitting = own & arrives[box.at] & leaves[box.at]
        if box.within(move.box.grown(4 * GAP_PX)).area and count(fitting) >= 0.95 * count(own):
            pair.open_before[box.at] &= ~own
            pair.open_after[box.at] &= ~own
            move = move._replace(box=union([move.box, box]))
    return move


def _has_backdrop(pair: Pair, move: Move) -> bool:
    """Whether it floats over detail that stayed, which it then covers and uncovers."""
    area = union([move.box, move.source]).grown(_SHADOW_PX).at
    backdrop = (pair.edges_after & ~pair.differs & mismatch(pair, move.dx, move.dy))[area]
    touched = []
    for still_open, edges, box in (
        (pair.open_after, pair.edges_after, move.source),
        (pair.open_before, pair.edges_before, move.box),
    ):
        swept = np.zeros_like(still_open)
        swept[box.at] = True
        touched.append(count(grow((still_open & edges & swept)[area], 4) & shrink(backdrop, 1)))
    return min(touched) > 0 or max(touched) > _SPECK_PX


def _is_overlapped(resize: Difference, floating: Move) -> bool:
    """Whether all that a box gained or lost is where the floating thing is or was, and the rest of it is not."""
    boxes, ways = (resize.box, resize.source), [box.grown(_SHADOW_PX) for box in (floating.box, floating.source)]
    whole, shared = union(boxes), Box.within(*boxes)
    differs = np.ones((whole.height, whole.width), np.bool_)
    for box in (shared, *ways):
        differs[box.shifted(-whole.left, -whole.top).at] = False
    return count(differs) < 0.25 * (whole.area - shared.area) and resize.box.share_in(floating.box) < 0.9


def _is_behind(pair: Pair, move: Move, floating: Move) -> bool:
    """Whether it is only a line of the backdrop that was covered, matched with a like one that was uncovered."""
    way = union([floating.box, floating.source]).grown(_SHADOW_PX)
    if move.box.area > floating.box.area / 2 or min(move.box.share_in(way), move.source.share_in(way)) < 0.9:
        return False
    still = pair.edges_after & shrink(~pair.differs, 1)
    around = (box.grown(_RIM_PX).at for box in (move.box, move.source))
    return all(count(still[at]) > _BACKDROP_SHARE * count(pair.edges_after[at]) for at in around)


def _inside(pair: Pair, move: Move, floats: bool) -> list[Difference]:
    """What also changed within something that moved."""
    box = move.box.grown(2).within(Box.of(pair.after)).within(Box.of(pair.after).shifted(move.dx, move.dy))
    source = box.shifted(-move.dx, -move.dy)
    before, after = pair.before[source.at], pair.after[box.at]
    old, new = pair.open_before[source.at].copy(), pair.open_after[box.at].copy()
    pair.open_before[source.at] = pair.open_after[box.at] = False
    wrong = differing(before, after, pair.noise, ROUNDING_LEVELS)
    mask = wrong & ((old & pair.edges_before[source.at]) | (new & pair.edges_after[box.at]) | (old & new))
    if not mask.any():
        return []
    # Plain ground may be the same in both pictures by chance. Detail that is the same has stayed where it was.
    free = ~pair.differs & ~grow(pair.edges_after & shrink(~pair.differs, 2), 2)
    old, new = old | free[source.at], new | free[box.at]
    mask |= wrong & old & new & grow(mask, 2)
    core, rim_px = np.zeros_like(mask), _SHADOW_PX if floats else _RIM_PX
    core[Box.of(mask).grown(-rim_px if min(box.width, box.height) > TEXT_LINE_PX else 0).at] = True
    still = pair.edges_after & shrink(~pair.differs, 1)
    stayed = (still[box.at] | still[source.at]) & wrong
    stark = distance(before, after) > contrast(after) // 3
    for patch, own in clusters(mask, 4):
        # A rim shows what lies behind it, and a curve is smoothed a little differently in another place.
        on_rim = count(own & core[patch.at]) < (0.9 if floats else 0.2) * count(own)
        # Between things that move together, the backdrop shows, more or less of it.
        behind = floats and count(stayed[patch.grown(2).at]) > _BACKDROP_SHARE * count(own)
        if on_rim or behind or (count(own) < _SPECK_PX and not (own & stark[patch.at]).any()):
            mask[patch.at] &= ~own
    found = label_patches(before, after, mask, pair.noise, (old, new))
    return [placed(replace(each, carried=True), *(source if each.label == "removed" else box)[:2]) for each in found]


def _tidied(found: list[Difference]) -> list[Difference]:
    """Edited or rewrapped text shifts its words about. That is one change, not many moves."""
    scraps = [
        each
        for each in found
        if each.label == "moved" and each.box.height <= TEXT_LINE_PX * (2 if each.dx and each.dy else 1)
    ]
    edits = [each for each in found if each.label in ("changed", "added", "removed")]
    kept = [each for each in found if each not in scraps and each not in edits]
    for group in _neighbourhoods(scraps + edits, GAP_PX // 2):
        moved = [each for each in group if each.label == "moved"]
        sideways = any(each.dx for each in moved)
        if len(group) > 1 and (not moved or (sideways and (len(moved) < len(group) or len(group) > 2))):
            labels = {each.label for each in group}
            label = labels.pop() if len(labels) == 1 and not moved else "changed"
            kept.append(
                Difference(label, union(each.box for each in group), carried=any(each.carried for each in group))
            )
        else:
            kept += group
    return [
        each
        for each in kept
        if each.label != "resized"
        or not any(other.label == "resized" and _scales_with(each, other) for other in kept if other is not each)
    ]


def _scales_with(inner: Difference, outer: Difference) -> bool:
    return inner.box.area < outer.box.area and inner.box.share_in(outer.box) > 0.95


def _neighbourhoods(found: list[Difference], gap_px: int) -> list[list[Difference]]:
    groups: list[list[Difference]] = []
    for each in found:
        near = [g for g in groups if any(each.box.grown(gap_px).within(other.box).area for other in g)]
        groups = [group for group in groups if group not in near]
        groups.append([each, *(other for group in near for other in group)])
    return groups


def _may_be_warped(pair: Pair, found: list[Difference]) -> bool:
    box = bounds(pair.differs)
    if min(box.width, box.height) < flow.MIN_SIDE_PX or pair.same_shapes:
        return False
    broad = [each for each in found if each.label == "changed" and min(each.box.width, each.box.height) > _MARGIN_PX]
    if len(found) <= _FEW and not broad:
        return False
    # One shift that fits most of the detail leaves nothing for a warp to do.
    detail = pair.edges_after & pair.differs
    shifts = {(each.dx, each.dy) for each in found if each.label == "moved"}
    fitted = (count(detail & shrink(~mismatch(pair, round(dx or 0), round(dy or 0)), 2)) for dx, dy in shifts)
    return max(fitted, default=0) < 0.4 * count(detail)


def _warped(pair: Pair, before: Picture, after: Picture) -> list[Difference]:
    """One uneven move and what changed besides, or nothing if a smooth warp doesn't account for most of it."""
    warped = flow.warp_together(before, after)
    displaced = pair.edges_after & pair.differs & warped.seen
    vectors = warped.flow[displaced]
    if not len(vectors) or (reach := float(np.quantile(np.linalg.norm(vectors, axis=1), 0.99))) < 0.2:
        return []
    apart, warped_apart = (distance(*(cv2.blur(each, (3, 3)) for each in two)) for two in ((before, after), warped[:2]))
    if warped_apart[warped.seen].sum() > 0.6 * apart[warped.seen].sum():
        return []
    threshold = _WARPED_LEVELS + pair.noise / 2
    left = count(resampling.unlike(warped.before, warped.after, threshold) & warped.seen)
    if left > max(0.15 * count(resampling.unlike(before, after, threshold)), 0.03 * count(displaced)):
        return []
    dx, dy = (round(float(mean), 1) + 0.0 for mean in vectors.mean(axis=0))
    even = float(vectors.std(axis=0).max()) < 0.3
    found = [Difference("moved", bounds(pair.differs), dx=dx, dy=dy, reach=None if even else round(reach, 1))]
    for each in label_patches(warped.before, warped.after, neural_net.changed(warped), resampling.THRESHOLD):
        half = warped.flow[each.box.at].mean(axis=(0, 1)) / 2
        label = "changed" if each.label in ("moved", "resized") else each.label
        found.append(Difference(label, each.box.shifted(*map(round, half.tolist())), gain=each.gain))
    return found
