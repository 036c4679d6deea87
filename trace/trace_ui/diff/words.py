"""Puts differences into sentences."""

from collections.abc import Sequence

from trace_ui.diff.model import CheckpointDiff, Finding
from trace_ui.diff.pixels.arrays import Box
from trace_ui.diff.pixels.pair import Difference

OTHERS = " (with others)"
_MAX_FACTS = 4


def number(value: float) -> str:
    return f"{round(value, 1) + 0.0:g}"


def duration(ms: float) -> str:
    return f"{abs(ms):.0f} ms" if abs(ms) < 1000 else f"{abs(ms) / 1000:.2f} s"


def later(lag_ms: float) -> str:
    return f"{duration(lag_ms)} {'later' if lag_ms > 0 else 'earlier'}"


def pace(old_ms: float, new_ms: float, verb: str = "changes") -> str:
    if not new_ms:
        return f"changes at once instead of over {duration(old_ms)}"
    if not old_ms:
        return f"changes over {duration(new_ms)} instead of at once"
    how = "more slowly" if new_ms > old_ms else "faster"
    return f"{verb} {how}, taking {duration(new_ms)} instead of {duration(old_ms)}"


def period(from_ms: float, to_ms: float) -> str:
    digits = 2 if to_ms - from_ms < 500 else 1
    return f"{from_ms / 1000:.{digits}f}-{to_ms / 1000:.{digits}f} s"


def size(box: Box, scale: float) -> str:
    return f"{box.width / scale:.0f} x {box.height / scale:.0f}"


def direction(dx: float, dy: float) -> str:
    parts = [
        f"{number(abs(amount))} px {forth if amount > 0 else back}"
        for amount, forth, back in ((dy, "lower", "higher"), (dx, "to the right", "to the left"))
        if (round(amount, 1) and abs(amount) > 0.02 * max(abs(dx), abs(dy))) or abs(amount) >= 0.5
    ]
    return " and ".join(parts) or "in the same place"


def sentence(when: str, difference: Difference, scale: float, how: str = "") -> str:
    """`when` opens the sentence, and may be empty. `how` replaces the usual words for what happened."""
    box = difference.box
    subject = difference.subject or f"the {size(box, scale)} px area at ({box.left / scale:.0f}, {box.top / scale:.0f})"
    text = f"{subject} {how or _predicate(difference, scale)}"
    if difference.facts:
        more = len(difference.facts) - _MAX_FACTS
        text += ": " + ", ".join(difference.facts[:_MAX_FACTS]) + (f" and {more} more" if more > 0 else "")
    if when:
        return f"{when}, {text}."
    return f"{text}." if difference.subject else f"{text[0].upper()}{text[1:]}."


def _predicate(difference: Difference, scale: float) -> str:
    match difference.label:
        case "moved" if difference.reach:
            return f"is displaced unevenly, by up to {number(difference.reach / scale)} px"
        case "moved":
            return ("sits up to " if difference.peak else "sits ") + direction(
                (difference.dx or 0) / scale, (difference.dy or 0) / scale
            )
        case "resized" if difference.facts:
            return "has another size"
        case "resized" if difference.was and difference.subject:
            sizes = f"is {size(difference.box, scale)} px instead of {size(difference.was, scale)}"
            return f"{sizes} where it differs most" if difference.peak else sizes
        case "resized" if difference.was:
            return f"was {size(difference.was, scale)} px"
        case "darker" | "lighter" if difference.gain is not None:
            digits = 2 if abs(difference.gain - 1) >= 0.01 else 3
            return f"is {difference.label} ({difference.gain:.{digits}f} times as bright)"
        case "added":
            return "is new"
        case "removed":
            return "is gone"
        case "changed":
            return "looks different"
        case label:
            return f"is {label}"


def summary(findings: Sequence[Finding], checkpoints: Sequence[CheckpointDiff], same: str) -> str:
    """`same` is what to say if nothing differs."""
    if not findings:
        differing = sum(checkpoint.verdict != "unchanged" for checkpoint in checkpoints)
        return f"{differing} of {len(checkpoints)} checkpoints differ." if differing else same
    if all(finding.label == "timing" for finding in findings):
        return "Same pictures at rest. Only the timing changed."
    return "Nothing else changed."
