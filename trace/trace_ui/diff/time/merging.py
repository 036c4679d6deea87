"""Joins the sightings that are one difference, seen at several times or in several places."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from trace_ui.diff.pixels.arrays import union
from trace_ui.diff.pixels.pair import Difference
from trace_ui.diff.time.sightings import Sighting
from trace_ui.diff.words import OTHERS

_SAME_MOVE_PX = 1.5
_CROWD = 3


def merged(sightings: Iterable[Sighting]) -> list[Sighting]:
    """One sighting for each difference that goes on from one stretch of time into the next."""
    done: list[Sighting] = []
    going: list[Sighting] = []
    for new in sorted(sightings, key=lambda each: each.from_ms):
        done += [each for each in going if each.to_ms + 1 < new.from_ms]
        going = [each for each in going if each.to_ms + 1 >= new.from_ms]
        for old in [each for each in going if _same(each, new)]:
            going.remove(old)
            best = max(old, new, key=lambda each: (each.standing, each.difference.box.area))
            box = union([old.difference.box, new.difference.box])
            subject = best.difference.subject
            if subject and _is_one_restyling(old.difference, new.difference) and OTHERS not in subject:
                subject += OTHERS
            new = replace(
                best,
                difference=replace(best.difference, box=box, subject=subject),
                from_ms=min(old.from_ms, new.from_ms),
                to_ms=max(old.to_ms, new.to_ms),
            )
        going.append(new)
    return sorted(done + going, key=_order)


def reflowed(sightings: list[Sighting]) -> list[Sighting]:
    """Many things that are moved or resized at one time are one new layout, and one sighting for each label."""
    crowds: list[list[Sighting]] = []
    for each in sorted(sightings, key=lambda each: (each.from_ms - each.to_ms, -each.difference.box.area)):
        if crowd := next((crowd for crowd in crowds if _joins(each, crowd[0])), None):
            crowd.append(each)
        else:
            crowds.append([each])
    found = [each for crowd in crowds for each in (crowd if len(crowd) <= _CROWD else [_as_one(crowd)])]
    return sorted(found, key=_order)


def _joins(part: Sighting, whole: Sighting) -> bool:
    one, other = part.difference, whole.difference
    during = whole.from_ms <= part.from_ms and part.to_ms <= whole.to_ms
    return during and one.label in ("moved", "resized") and (one.label, one.targets) == (other.label, other.targets)


def _as_one(crowd: list[Sighting]) -> Sighting:
    parts = [each.difference for each in crowd]
    subject = parts[0].subject and parts[0].subject.removesuffix(OTHERS) + OTHERS
    whole = replace(parts[0], box=union(each.box for each in parts), subject=subject, was=None, facts=())
    if whole.label == "resized":
        return replace(crowd[0], difference=whole, how="has another size")
    vectors = np.array([(each.dx or 0, each.dy or 0) for each in parts])
    dx, dy = vectors.mean(axis=0).round(1).tolist()
    reach = float(np.hypot(*vectors.T).max()) if np.ptp(vectors, axis=0).max() >= 1 else None
    return replace(crowd[0], difference=replace(whole, dx=dx, dy=dy, reach=reach))


def _order(sighting: Sighting) -> tuple[float, int, int]:
    return sighting.from_ms, sighting.difference.box.top, sighting.difference.box.left


def _is_one_restyling(one: Difference, other: Difference) -> bool:
    """One new style on several elements. Those in other targets stay apart, as a declared change may claim either."""
    alike = (one.facts, one.targets) == (other.facts, other.targets) and one.subject != other.subject
    return alike and bool(one.facts) and one.label in ("changed", "darker", "lighter", "resized")


def _same(one: Sighting, other: Sighting) -> bool:
    first, second = one.difference, other.difference
    if (first.label, one.how) != (second.label, other.how):
        return False
    if max(abs((first.dx or 0) - (second.dx or 0)), abs((first.dy or 0) - (second.dy or 0))) >= _SAME_MOVE_PX:
        return False
    if first.label == "timing":
        return first.targets[:1] == second.targets[:1] and abs(one.from_ms - other.from_ms) < 100
    if first.subject and second.subject:
        if (first.subject, first.facts) == (second.subject, second.facts) or _is_one_restyling(first, second):
            return True
        if first.label == "resized" and first.subject == second.subject:
            return True
        if first.facts != second.facts:
            return False
    return max(first.box.share_in(second.box), second.box.share_in(first.box)) > 0.5
