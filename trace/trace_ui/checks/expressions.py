"""The user's own JavaScript expressions, as the replay evaluated them."""

from trace_ui.checks.outcome import Outcome
from trace_ui.recording.model import Recording

MAX_SHOWN = 80


def values(recording: Recording, expression: str) -> list[bool | str]:
    """For each frame: whether it was truthy, or the error that it threw."""
    position = recording.scenario.expressions().index(expression)
    return [sample.values[position] for sample in recording.samples]


def miswritten(expression: str, results: list[bool | str]) -> Outcome | None:
    """An expression that could never be evaluated says nothing about the page."""
    if all(isinstance(result, str) and result.startswith("ReferenceError") for result in results):
        return Outcome("not-exercised", note=f"{code(expression)} could not be evaluated: {results[0]}")
    return None


def code(expression: str) -> str:
    text = " ".join(expression.split())
    return f"`{text if len(text) <= MAX_SHOWN else text[: MAX_SHOWN - 3] + '...'}`"
