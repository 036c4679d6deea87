"""Which element of one layout is which of the other."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from difflib import SequenceMatcher

from trace_ui.diff.pixels.arrays import Box
from trace_ui.recording.model import Element

SHADOW_PX = 32


def paired(olds: list[Element], news: list[Element]) -> list[tuple[Element | None, Element | None]]:
    """By likeness and order, not by path, which changes for everything after an inserted sibling."""
    partner: dict[int, Element] = {}
    signatures = [_signatures(layout) for layout in (olds, news)]
    keys: list[Callable[[int, Element], Hashable]] = [
        lambda side, each: signatures[side][each.id],
        lambda _, each: (each.label, each.text, each.targets),
        lambda _, each: each.path,
        lambda _, each: (each.label, each.path.count(">"), round(each.rect.x), round(each.rect.y)),
    ]
    for stage, key in enumerate(keys):
        taken = {each.id for each in partner.values()}
        left, right = [each for each in olds if each.id not in taken], [e for e in news if e.id not in partner]
        ones, others = [key(0, each) for each in left], [key(1, each) for each in right]
        if ones == others:
            partner |= {new.id: old for old, new in zip(left, right, strict=True)}
            break
        if stage == 1:
            for first, second, size in SequenceMatcher(None, ones, others).get_matching_blocks():
                partner |= {right[second + at].id: left[first + at] for at in range(size)}
            continue
        waiting = defaultdict(list)
        for old, its_key in zip(left, ones, strict=True):
            waiting[its_key].append(old)
        totals = Counter(others)
        for new, its_key in zip(right, others, strict=True):
            # Where look-alikes differ in number, which is which is left to their order among the rest.
            if waiting[its_key] and len(waiting[its_key]) == totals[its_key]:
                partner[new.id] = waiting[its_key].pop(0)
                totals[its_key] -= 1
    partner = {new.id: partner[new.id] for new in news if new.id in partner and _may_be_one(partner[new.id], new)}
    taken = {each.id for each in partner.values()}
    return [(partner.get(new.id), new) for new in news] + [(old, None) for old in olds if old.id not in taken]


def _may_be_one(old: Element, new: Element) -> bool:
    """Other words in another place are another thing, whatever their place in the document."""
    if old.text == new.text:
        return True
    one, other = Box.covering(old.rect, 1), Box.covering(new.rect, 1)
    return bool(one.grown(SHADOW_PX).within(other).area)


def _signatures(layout: list[Element]) -> dict[int, int]:
    """For each element, a hash of its label and text and of all that it holds."""
    inside: dict[int | None, list[int]] = defaultdict(list)
    signatures = {}
    for each in reversed(layout):
        signatures[each.id] = hash((each.label, each.text, *inside[each.id]))
        inside[each.parent].append(signatures[each.id])
    return signatures
