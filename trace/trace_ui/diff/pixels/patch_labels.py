"""Labels the patches that no move or resize accounts for."""

from contextlib import suppress
from dataclasses import replace

import cv2
import numpy as np

from trace_ui.diff.pixels import resampling
from trace_ui.diff.pixels.arrays import (
    Box,
    Mask,
    Picture,
    bounds,
    clusters,
    contrast,
    count,
    distance,
    grey,
    grow,
    shrink,
)
from trace_ui.diff.pixels.pair import ROUNDING_LEVELS, Difference

GAP_PX = 24
_MIN_NOISY_PX = 8
_SPECK_PX = 64
_MAX_PATCHES = 60
_MAX_SAMPLES = 20_000
_MAX_REFIT_PX = 250_000
_LINE_PX = 10
_TINT_LEVELS = 48


def label_patches(
    before: Picture, after: Picture, mask: Mask, noise: int, own: tuple[Mask, Mask] | None = None
) -> list[Difference]:
    """`own` says, for each picture, which pixels have not been explained otherwise."""
    gap = GAP_PX
    while len(patches := clusters(mask, gap)) > _MAX_PATCHES:
        gap *= 2
    if len(patches) > 1 and len(wider := clusters(mask, 4 * gap)) < len(patches):
        # A line is in pieces where other lines hide it.
        lines = [(box, pixels) for box, pixels in wider if _is_line(pixels)]
        rest = mask.copy()
        for box, pixels in lines:
            rest[box.at] &= ~pixels
        patches = lines + clusters(rest, gap)
    found = []
    for box, pixels in patches:
        if noise and count(pixels) < _MIN_NOISY_PX:
            continue
        area = box.grown(4).within(Box.of(mask))
        patch = np.zeros((area.height, area.width), np.bool_)
        patch[box.shifted(-area.left, -area.top).at] = pixels
        if noise and not _beyond_noise(before[area.at], after[area.at], count(pixels), noise):
            continue
        old, new = (patch & own[0][area.at], patch & own[1][area.at]) if own else (patch, patch)
        found += [
            placed(each, area.left, area.top) for each in _label(before[area.at], after[area.at], old, new, noise)
        ]
    return found


def _is_line(pixels: Mask) -> bool:
    _, sides, _ = cv2.minAreaRect(cv2.findNonZero(pixels.view(np.uint8)))
    return min(sides) <= _LINE_PX and count(pixels) >= 0.5 * max(sides)


def _beyond_noise(before: Picture, after: Picture, size_px: int, noise: int) -> bool:
    """A codec leaves faint specks, and a browser in real time draws a layer a little sharper or softer each time."""
    return bool((resampling.excess(before, after) > noise * (2.5 if size_px < _SPECK_PX else 0.7)).any())


def placed(difference: Difference, dx: int, dy: int) -> Difference:
    return replace(
        difference, box=difference.box.shifted(dx, dy), was=difference.was and difference.was.shifted(dx, dy)
    )


def _label(before: Picture, after: Picture, old: Mask, new: Mask, noise: int) -> list[Difference]:
    both, box = old & new, bounds(old | new)
    detail_old, detail_new = _detail(before, old, noise), _detail(after, new, noise)
    # A faint, broad patch on plain ground is a tint. A strong or a thin one is a thing.
    broad = shrink(both, 7).any()
    tint = broad and np.median(distance(before, after)[both]) <= _TINT_LEVELS
    one_sided = min(detail_old, detail_new) * 3 < max(detail_old, detail_new)
    edges_old, edges_new = (both & (contrast(picture) > max(noise, ROUNDING_LEVELS)) for picture in (before, after))
    fewer, more = sorted([count(edges_old), count(edges_new)])
    edges_stay = count(edges_old & edges_new) >= (0.5 * fewer if broad else (0.7 if noise else 0.92) * more)
    if count(both) >= 0.6 * count(old | new):
        toned = _tone(before, after, both, noise, box) if tint or (edges_stay and not one_sided) else []
        # A faint patch that brings its own detail is a thing after all.
        if toned and not (one_sided and len(toned) > 1):
            return toned
        if not one_sided and (refitted := refit(before, after, box, noise)):
            return [refitted]
    if one_sided or not (old.any() and new.any()):
        return [Difference("added" if (detail_new, count(new)) > (detail_old, count(old)) else "removed", box)]
    return [Difference("changed", box)]


def _detail(picture: Picture, pixels: Mask, noise: int) -> float:
    """The strength of the edges in a patch. The root keeps a few bold lines that cross it from deciding."""
    spread = contrast(picture)[pixels]
    return float(np.sqrt(spread[spread > noise], dtype=np.float32).sum())


def _tone(before: Picture, after: Picture, pixels: Mask, noise: int, box: Box) -> list[Difference]:
    """Darker or lighter, if one straight line maps the old levels to the new. Then what that leaves."""
    rows, columns = (axis[:: count(pixels) // _MAX_SAMPLES + 1] for axis in np.nonzero(pixels))
    old, new = before[rows, columns].astype(np.float32), after[rows, columns].astype(np.float32)
    step = (new - old).mean(axis=1)
    if max(count(step > 0), count(step < 0)) < 0.9 * len(step) and not _pivots(old, new):
        return []
    slope, offset, kept = 1.0, 0.0, np.ones(len(old), np.bool_)
    for _ in range(3):
        x, y = old[kept], new[kept]
        # The small constants lean towards a pure gain where the old levels are all alike.
        prior = (y.mean() + 1) / (x.mean() + 1)
        slope = float((((x - x.mean()) * (y - y.mean())).mean() + prior) / (x.var() + 1))
        offset = float(y.mean() - slope * x.mean())
        error = np.abs(old * slope + offset - new).max(axis=1)
        kept = error <= np.quantile(error, 0.8)
    allowed = max(noise, ROUNDING_LEVELS) + 0.3 * float(np.abs(step).mean())
    if slope < 0.1 or count(error <= allowed) < 0.85 * len(error):
        return []
    gain = round(float((new[kept].mean() + 0.5) / (old[kept].mean() + 0.5)), 3)
    found = [Difference("darker" if step[kept].mean() < 0 else "lighter", box, gain=gain)]
    undone = cv2.addWeighted(before, slope, before, 0, offset)
    # A fill may change while the text on it stays, so only detail that differs in shape is a second finding.
    reshaped = _reshaped(before, after, noise) & shrink(grow(pixels, 3), 6)
    remaining = reshaped & (distance(undone, after) > allowed)
    return found + [Difference("changed", inner) for inner, own in clusters(remaining, GAP_PX) if count(own) >= 4]


def _pivots(old: Picture, new: Picture) -> bool:
    """Whether the levels follow each other closely, as under a grey veil that lifts black and dims white."""
    x, y = old.ravel() - old.mean(), new.ravel() - new.mean()
    return bool(x @ y > 0.98 * np.sqrt((x @ x) * (y @ y)) > 0)


def _reshaped(before: Picture, after: Picture, noise: int) -> Mask:
    old, new = contrast(before), contrast(after)
    strong, weak = max(3 * noise, 32), max(noise, ROUNDING_LEVELS)
    return ((old > strong) & (new <= weak)) | ((new > strong) & (old <= weak))


def refit(before: Picture, after: Picture, box: Box, noise: int) -> Difference | None:
    """Moved by part of a pixel, or scaled: a stretch of the old picture gives the new one."""
    old_box, new_box = (bounds(contrast(picture) > max(noise, 8)) for picture in (before, after))
    if box.area > _MAX_REFIT_PX or min(old_box.width, old_box.height, new_box.width, new_box.height) < 6:
        return None
    across, down = old_box.width / new_box.width, old_box.height / new_box.height
    if not 0.75 < across / down < 1.33:
        return None
    one, other = (cv2.GaussianBlur(picture, (0, 0), 1.2) for picture in (before, after))
    start = [[across, 0, old_box.left - across * new_box.left], [0, down, old_box.top - down * new_box.top]]
    until = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 12, 1e-4)
    with suppress(cv2.error):  # Raised when the fit diverges: the pictures are then unrelated.
        _, back = cv2.findTransformECC(grey(other), grey(one), np.array(start, np.float32), cv2.MOTION_AFFINE, until)
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        undone = cv2.warpAffine(one, back, one.shape[1::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
        if distance(undone, other).sum() > 0.4 * distance(one, other).sum():
            return None
        if (
            count(resampling.unlike(undone, other, resampling.THRESHOLD + noise))
            or max(abs(back[0, 1]), abs(back[1, 0])) > 0.05
        ):
            return None
        (left, top), (right, bottom) = np.reshape(new_box, (2, 2)) @ back[:, :2].T + back[:, 2]
        if max(abs(right - left - new_box.width), abs(bottom - top - new_box.height)) >= 1:
            return Difference("resized", new_box, was=Box(round(left), round(top), round(right), round(bottom)))
        dx, dy = (new_box.left + new_box.right - left - right) / 2, (new_box.top + new_box.bottom - top - bottom) / 2
        if max(abs(dx), abs(dy)) >= 0.1:
            return Difference("moved", new_box, dx=round(float(dx), 1) + 0.0, dy=round(float(dy), 1) + 0.0)
    return None
