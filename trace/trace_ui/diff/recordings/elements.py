"""Uses two layouts to name what differs, and to say what changed in it."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from trace_ui.diff.pixels.arrays import Box, union
from trace_ui.diff.pixels.pair import Difference
from trace_ui.diff.recordings.element_pairs import SHADOW_PX, paired
from trace_ui.diff.recordings.target_boxes import travel
from trace_ui.diff.words import OTHERS, number
from trace_ui.recording.model import Element
from trace_ui.scenario.words import quoted

_SAME_PX = 0.05
_MAX_HINTS = 24
_MAX_CAUSES = 4
_MAX_VALUE = 48
_SHAPE = re.compile("text|font|letter|radius|width")
_SIZING = re.compile("text |font|letter|border-width")
_UNSET = {"opacity": "1", "background-color": "transparent", "border-top-width": "0px", "border-top-left-radius": "0px"}


@dataclass(frozen=True)
class ElementPair:
    """One element in both builds, or in just one."""

    old: Element | None
    new: Element | None
    scale: float

    @property
    def element(self) -> Element:
        element = self.new or self.old
        assert element
        return element

    @cached_property
    def boxes(self) -> list[Box]:
        return [Box.covering(each.rect, self.scale) for each in (self.old, self.new) if each]

    @cached_property
    def shift(self) -> tuple[float, float]:
        old, new = (self.old or self.element).rect, self.element.rect
        return (new.x - old.x) * self.scale, (new.y - old.y) * self.scale

    @cached_property
    def travel(self) -> tuple[float, float]:
        dx, dy = travel((self.old or self.element).rect, self.element.rect)
        return dx * self.scale, dy * self.scale

    @property
    def resized(self) -> bool:
        old, new = (self.old or self.element).rect, self.element.rect
        return max(abs(new.width - old.width), abs(new.height - old.height)) > _SAME_PX

    @property
    def moved(self) -> bool:
        return max(map(abs, self.shift)) > _SAME_PX

    @property
    def paints(self) -> bool:
        """Whether its box itself shows."""
        return bool(self.element.style.keys() & {"background-color", "border-top-width"})

    @property
    def blurred(self) -> bool:
        """It moved by part of a pixel, so it may be drawn differently all over."""
        return any(abs(part - round(part)) > _SAME_PX for part in self.shift)

    @cached_property
    def facts(self) -> tuple[str, ...]:
        if not (self.old and self.new):
            return ()
        old, new = self.old.style, self.new.style
        facts = [f"text {quoted(self.old.text)} → {quoted(self.new.text)}"] if self.old.text != self.new.text else []
        # Text styles are listed only where there is text, and a border's colour only where there is a border.
        listed = [
            key
            for key in {**old, **new}
            if (key in old and key in new) or not re.search("font|letter|text|^color|top-color", key)
        ]
        for key in listed:
            if old.get(key) != new.get(key):
                was, now = (style.get(key, _UNSET.get(key, "none")) for style in (old, new))
                name = re.sub("-top(-left)?", "", key)
                facts.append(f"{name} {was} → {now}" if max(len(was), len(now)) <= _MAX_VALUE else name)
        return tuple(facts)

    @cached_property
    def reach(self) -> int:
        """How far past its box it may paint. A blur fades out within one and a half times its length."""
        styles = [each.style for each in (self.old, self.new) if each]
        shadows = [style[key] for style in styles for key in ("box-shadow", "filter") if key in style]
        parts = (part for shadow in shadows for part in re.findall(r"(?:-?[\d.]+px ?)+", shadow))
        lengths = [sum(abs(float(length)) for length in part.split("px")[:-1]) for part in parts]
        return round(self.scale * (max(SHADOW_PX, 1.5 * max(lengths, default=0)) if shadows else 4))

    def carries(self, difference: Difference) -> bool:
        """Whether it is a change within this element, seen once its move was undone."""
        old, new = (box.grown(-round(self.scale)) for box in (self.boxes[0], self.boxes[-1]))
        if self.blurred:
            return False
        if difference.label in ("moved", "resized"):
            return difference.box.share_in(new) > 0.9 and difference.source.share_in(old) > 0.9
        return difference.carried and difference.box.share_in(old if difference.label == "removed" else new) > 0.9

    def near(self, box: Box) -> bool:
        """Whether a difference in this box may be of its making."""
        return any(box.share_in(own.grown(self.reach)) > 0.5 or own.share_in(box.grown(4)) > 0.3 for own in self.boxes)


class Layouts:
    def __init__(self, old: list[Element], new: list[Element], area: Box, scale: float, view: Box) -> None:
        self.scale = scale
        self._by_id = [{each.id: each for each in layout} for layout in (old, new)]
        reach = area.grown(round(SHADOW_PX * scale))
        pairs = [ElementPair(one, other, scale) for one, other in paired(old, new)]
        unseen = {*_out_of_view(old, pairs, 0, view), *_out_of_view(new, pairs, 1, view)}
        seen = (pair for at, pair in enumerate(pairs) if at not in unseen)
        self.pairs = [pair for pair in seen if any(box.within(reach).area for box in pair.boxes)]

    def hints(self) -> list[tuple[int, int]]:
        shifts = Counter((round(each.shift[0]), round(each.shift[1])) for each in self.pairs if not each.resized)
        return [shift for shift, _ in shifts.most_common(_MAX_HINTS) if shift != (0, 0)]

    @property
    def alike(self) -> bool:
        """Whether the layouts know of no difference here, as for a canvas or an image."""
        return all(t.old and t.new and not (t.facts or t.moved or t.resized) for t in self.pairs)

    @property
    def restyled(self) -> bool:
        """Whether styles changed here and every box stayed. Searching such pictures for moves is slow and in vain."""
        return not self.alike and all(t.old and t.new and not (t.moved or t.resized) for t in self.pairs)

    def name(self, differences: list[Difference]) -> list[Difference]:
        """The same differences, with their causes. Those with one cause become one."""
        parts = [part for difference in differences for part in self._named(difference)]
        parts = parts + self._unseen_moves(parts) + self._unseen_resizes(parts) or self._at_least(differences)
        named: dict[Hashable, Difference] = {}
        for each in sorted(parts, key=lambda each: -each.box.area):
            vector = round(each.dx or 0), round(each.dy or 0)
            key = (each.label, each.subject, each.facts, vector) if each.subject else each
            if known := named.get(key):
                named[key] = known if known.was else replace(known, box=union([known.box, each.box]))
            elif not any(_repeats(each, larger) for larger in named.values()):
                named[key] = each
        toned = {(each.subject, each.facts) for each in named.values() if each.gain is not None and each.facts}
        return [each for each in named.values() if each.label != "changed" or (each.subject, each.facts) not in toned]

    def _at_least(self, differences: list[Difference]) -> list[Difference]:
        """The cause of differences that were all side effects."""
        if not differences:
            return []
        whole = Difference("changed", union(each.box for each in differences))
        return self._caused(whole, self.pairs) or [whole]

    def _unseen_moves(self, found: list[Difference]) -> list[Difference]:
        """Something that changed as well as moved matches nowhere, so only the layouts know that it moved."""
        changed = [each.box for each in found if each.label == "changed" and each.facts]
        known = [(each.dx or 0, each.dy or 0) for each in found if each.label == "moved"]
        moved = [
            pair
            for pair in self.pairs
            if pair.facts
            and max(map(abs, pair.travel)) >= 1
            and any(map(pair.near, changed))
            and all(max(abs(pair.travel[0] - dx), abs(pair.travel[1] - dy)) >= 1 for dx, dy in known)
        ]
        return [
            self._about(Difference("moved", pair.boxes[1], dx=pair.travel[0], dy=pair.travel[1]), [pair])
            for pair in self._outermost(moved)[:_MAX_CAUSES]
        ]

    def _named(self, difference: Difference) -> list[Difference]:
        near = [pair for pair in self.pairs if pair.near(difference.box)]
        if difference.label == "moved":
            dx, dy = difference.dx or 0, difference.dy or 0
            carried = [t for t in near if t.moved and max(abs(t.shift[0] - dx), abs(t.shift[1] - dy)) < 1]
            if carried:
                outer = self._outermost([t for t in carried if not t.resized] or carried)
                dx, dy = (round(part, 2) for part in outer[0].shift)
                return [self._about(replace(difference, dx=dx, dy=dy), outer)]
        caused = self._caused(difference, near)
        if caused:
            return caused
        if self._is_side_effect(difference):
            return []
        # The corners of two boxes side by side make one patch, which lies in neither.
        touched = [pair for pair in self.pairs if pair.facts and pair.boxes[-1].within(difference.box).area]
        reshaped = [pair for pair in touched if any(_SHAPE.search(fact.split()[0]) for fact in pair.facts)]
        if reshaped:
            return self._caused(difference, reshaped)
        inner = [pair for pair in near if difference.box.share_in(pair.boxes[-1].grown(2)) > 0.9]
        if not inner or (owner := inner[-1]).element.parent is None:
            return [difference]
        part = owner.boxes[-1].share_in(difference.box) < 0.5 or difference.label in ("added", "removed")
        about = self._about(difference, [owner])
        return [replace(about, subject=f"part of {about.subject}") if part else about]

    def _is_side_effect(self, difference: Difference) -> bool:
        """Whether it is only what something else covers, uncovers or takes out of view."""
        box, reach = difference.box, round(SHADOW_PX * self.scale)
        places = box, difference.source
        pairs = [each for each in self.pairs if each.element.parent is not None]
        for pair in self._outermost([each for each in pairs if each.moved or not (each.old and each.new)]):
            if pair.carries(difference):
                return self._is_covered(difference, pair)
            if difference.label in ("moved", "resized"):
                if any(place.within(own.grown(pair.reach)).area for place in places for own in pair.boxes):
                    return True
            elif max(box.share_in(own.grown(max(reach, pair.reach))) for own in pair.boxes) > 0.9:
                return True
        rims = (pair.boxes for pair in pairs if pair.resized)
        return any(box.within(union(two).grown(2)).area and box.share_in(Box.within(*two)) < 1 for two in rims)

    def _is_covered(self, difference: Difference, carrier: ElementPair) -> bool:
        """Whether something that stayed lies over the carrier there. Most often, the later element is on top."""
        dx, dy = map(round, carrier.shift)
        both = union([difference.box.shifted(-dx, -dy), difference.box.shifted(dx, dy)])
        later = self.pairs[self.pairs.index(carrier) + 1 :]
        return any(
            not pair.moved and pair.boxes[-1].grown(pair.reach).within(both).area for pair in later if pair.paints
        )

    def _unseen_resizes(self, found: list[Difference]) -> list[Difference]:
        """A box that changed colour as well as size has no like in the other picture. Text accounts for a size."""
        changed = [each.box for each in found if each.facts and each.label != "resized"]
        causes = [
            pair
            for pair in self.pairs
            if not (pair.old and pair.new) or any(_SIZING.match(fact) for fact in pair.facts)
        ]
        grown = [
            pair
            for pair in self.pairs
            if pair.facts
            and pair.resized
            and pair.element.parent is not None
            and pair.paints
            and any(map(pair.near, changed))
            and not any(cause.boxes[0].within(union(pair.boxes)).area for cause in causes)
            and not any(each.was and each.box.overlap(pair.boxes[1]) > 0.5 for each in found)
        ]
        return [self._resized(pair) for pair in self._outermost(grown)[:_MAX_CAUSES]]

    def _resized(self, pair: ElementPair) -> Difference:
        assert pair.old
        facts = tuple(
            f"{side} {number(was)} → {number(now)} px"
            for side in ("width", "height")
            if abs((was := getattr(pair.old.rect, side)) - (now := getattr(pair.element.rect, side))) > _SAME_PX
        )
        return self._about(Difference("resized", pair.boxes[1], was=pair.boxes[0], facts=facts), [pair])

    def _caused(self, difference: Difference, near: list[ElementPair]) -> list[Difference]:
        """What the layouts say happened in a patch that differs."""
        box, found = difference.box, []
        new, gone = [pair for pair in near if not pair.old], [pair for pair in near if not pair.new]
        for label, pairs in (("added", new), ("removed", gone)):
            if pairs:
                outer = self._outermost(pairs)
                text = next((pair.element.text for pair in pairs if pair.element.text), "")
                whole = union(pair.boxes[0] for pair in outer)
                shown = whole.within(box.grown(SHADOW_PX)) if whole.share_in(box.grown(SHADOW_PX)) < 0.5 else whole
                about = self._about(Difference(label, shown), outer)  # type: ignore[arg-type]
                found.append(replace(about, facts=(quoted(text),) if text else ()))
        restyled: dict[tuple[str, ...], list[ElementPair]] = defaultdict(list)
        for pair in near:
            if pair.facts:
                restyled[pair.facts].append(pair)
        every = tuple(dict.fromkeys(fact for facts in restyled for fact in facts))
        if every and difference.gain is not None and not any(_SHAPE.search(fact.split()[0]) for fact in every):
            pairs = [pair for pair in near if pair.facts]
            return [*found, self._about(replace(difference, facts=every), self._outermost(pairs))]
        if len(restyled) > _MAX_CAUSES:
            restyled = {every: [pair for pair in near if pair.facts]}
        for facts, pairs in restyled.items():
            # The body's background fills the viewport, whatever its box.
            shares = (found or len(restyled) > 1) and all(pair.element.parent is not None for pair in pairs)
            own = union(pair.boxes[-1] for pair in pairs).within(box) if shares else box
            found.append(
                self._about(Difference("changed", own if own.area else box, facts=facts), self._outermost(pairs))
            )
        if found or (difference.gain is not None and not any(pair.moved or pair.resized for pair in near)):
            return found
        return self._displaced(difference, near)

    def _displaced(self, difference: Difference, near: list[ElementPair]) -> list[Difference]:
        """A patch that is only the doing of something that grew, or moved by part of a pixel or over other things."""
        box = difference.box
        grown = [
            pair
            for pair in near
            if pair.resized and pair.element.parent is not None and self._is_rim_of(pair, difference)
        ]
        if grown:
            return [self._resized(max(grown, key=lambda pair: max(own.overlap(box) for own in pair.boxes)))]
        if difference.label == "moved":
            return []
        shifts = {pair.shift for pair in near if pair.moved and not pair.resized}
        for pair in self._outermost([pair for pair in self.pairs if pair.shift in shifts and not pair.resized]):
            if any(box.within(own.grown(pair.reach)).area for own in pair.boxes) and not pair.carries(difference):
                dx, dy = (round(part, 2) for part in pair.shift)
                return [self._about(Difference("moved", pair.boxes[1], dx=dx, dy=dy), [pair])]
        return []

    def _is_rim_of(self, pair: ElementPair, difference: Difference) -> bool:
        """Whether its new size can account for the patch: it reaches an edge that moved, or holds text that wraps."""
        old, new = pair.boxes
        if difference.was:
            return new.overlap(difference.box) > 0.5
        return bool(pair.element.text) or difference.box.share_in(old.within(new).grown(-2)) < 1

    def _line(self, pair: ElementPair) -> Iterator[Element]:
        """The element and its ancestors."""
        elements, element = self._by_id[bool(pair.new)], pair.element
        yield element
        while element.parent in elements:
            element = elements[element.parent]
            yield element

    def _outermost(self, pairs: list[ElementPair]) -> list[ElementPair]:
        """Those that lie in none of the others, the largest first. A bare wrapper gives way to the targets in it."""
        ids = {pair.element.id for pair in pairs}
        outer = [pair for pair in pairs if not any(each.id in ids for each in list(self._line(pair))[1:])]
        if not any(pair.element.targets for pair in outer):
            targets = [pair for pair in pairs if pair.element.targets]
            if targets and sum(t.boxes[-1].area for t in targets) > 0.5 * sum(t.boxes[-1].area for t in outer):
                outer = self._outermost(targets)
        return sorted(outer, key=lambda pair: -pair.boxes[-1].area)

    def _about(self, difference: Difference, pairs: list[ElementPair]) -> Difference:
        lines = [[name for element in self._line(pair) for name in self._names(element)] for pair in pairs]
        # A declared change to one target must not claim what happened to its neighbours, unless it led them.
        shared = [name for name in lines[0] if all(name in line for line in lines)]
        targets = tuple(dict.fromkeys(shared + (lines[0] if difference.label == "moved" or len(pairs) == 1 else [])))
        if difference.label == "moved":
            targets = tuple(dict.fromkeys([*targets, *(name for line in lines for name in line)]))
        labels = list(dict.fromkeys((self._names(pair.element) or [pair.element.label])[0] for pair in pairs))
        subject = labels[0] + (OTHERS if len(labels) > 1 else "")
        if shared and not pairs[0].element.targets:
            subject += f" in {shared[0]}"
        return replace(difference, subject=subject, targets=targets)

    @cached_property
    def _name_counts(self) -> Counter[str]:
        return Counter(name for elements in self._by_id for each in elements.values() for name in each.targets)

    def _names(self, element: Element) -> list[str]:
        """Its targets, the most general first: "toast" before "front", which passes from one toast to the next."""
        return sorted(element.targets, key=lambda name: (-self._name_counts[name], len(name), name))


def _out_of_view(layout: list[Element], pairs: list[ElementPair], side: int, view: Box) -> Iterator[int]:
    """Layouts list only what is in view. What the other side lacks may have gone along with the element before it."""
    places = {element.id: at for at, pair in enumerate(pairs) if (element := (pair.old, pair.new)[side])}
    dx = dy = 0
    for element in layout:
        pair = pairs[places[element.id]]
        if pair.old and pair.new:
            dx, dy = (round(part) * (-1 if side else 1) for part in pair.shift)
        elif (dx or dy) and not pair.boxes[0].shifted(dx, dy).within(view).area:
            yield places[element.id]


def _repeats(part: Difference, whole: Difference) -> bool:
    """Whether it only says again, of a part, what has been said of the whole."""
    if part.label != whole.label or part.label in ("moved", "resized") or part.box.share_in(whole.box) < 0.9:
        return False
    return part.label in ("added", "removed") or (bool(part.facts) and set(part.facts) <= set(whole.facts))
