"""no-errors: the page has no uncaught exception and no unhandled rejection."""

from trace_ui.checks.findings import at, outcome, violation
from trace_ui.checks.outcome import Outcome
from trace_ui.recording.model import PageError, Recording
from trace_ui.recording.rest import LOAD, last_input
from trace_ui.scenario.requirements import CODE_FAULT, NoErrors, listed

MAX_MESSAGE = 300


def describe(spec: NoErrors) -> str:
    return f"The page throws no uncaught error{', and logs none' if spec.console else ''}"


def check(spec: NoErrors, recording: Recording) -> Outcome:
    # A loop that throws in every frame is one fault.
    frames: dict[tuple[bool, str], list[int]] = {}
    for error in recording.errors:
        counts = spec.console or not error.logged or (spec.caught and _was_caught(recording, error))
        if counts and not any(map(error.contains, listed(spec.ignore))):
            first_line = error.message.strip().partition("\n")[0][:MAX_MESSAGE]
            frames.setdefault((error.logged, first_line), []).append(min(error.frame, len(recording.samples) - 1))
    return outcome(
        violation(
            recording,
            first,
            "console" if logged else "uncaught",
            f"the page {'logged an error' if logged else 'threw'} {at(first)}"
            f"{f' and {len(later)} more times' if later else ''}: {message}",
        )
        for (logged, message), (first, *later) in frames.items()
    )


def _was_caught(recording: Recording, error: PageError) -> bool:
    """Whether it tells of a fault in the page's code, which has not been thrown on as well."""
    fault = CODE_FAULT.search(error.message)
    if not fault or last_input(recording, error.frame) == LOAD:
        return False
    return not any(fault[0] in other.message for other in recording.errors if not other.logged)
