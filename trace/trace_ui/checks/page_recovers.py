"""page-recovers: once everything has closed, the page scrolls again and every control that was reachable still is."""

from collections.abc import Callable, Iterator

from trace_ui.checks.findings import at, longer_than, outcome, violation
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.recording.model import Blocked, Obstacles, Recording, Sample
from trace_ui.recording.motion import is_end, stretches
from trace_ui.recording.rest import LOAD, last_input
from trace_ui.scenario.requirements import PageRecovers


def describe(spec: PageRecovers) -> str:
    return "Once everything has closed, the page can be used again"


def check(spec: PageRecovers, recording: Recording) -> Outcome:
    samples = recording.samples
    violations: list[Violation] = []
    for frame in _overdue(spec, recording, lambda found: found.blocked is not None):
        if blocked := samples[frame].obstacles.blocked:
            message = f"nothing was open {at(frame)}, but {_words(blocked)}"
            violations.append(violation(recording, frame, blocked.reason, message, element=blocked.by))
    locks = [one for one in stretches([s.obstacles.scroll_locked for s in samples]) if _for_a_popup(recording, one)]
    for frame in _overdue(spec, recording, lambda found: found.scroll_locked and not found.blocked):
        if any(frame in lock for lock in locks):
            message = f"nothing was open {at(frame)}, but the page no longer scrolled"
            violations.append(violation(recording, frame, "scroll-locked", message))
    overlaid = list(stretches([sample.obstacles.overlaid for sample in samples]))
    closed = not overlaid or overlaid[0].stop < len(samples)
    return outcome(violations, exercised=closed, otherwise="What had opened never closed.")


def _overdue(spec: PageRecovers, recording: Recording, is_fault: Callable[[Obstacles], bool]) -> Iterator[int]:
    """The first frame of each time that the fault stays with nothing open, and nothing on its way."""

    def idle(sample: Sample) -> bool:
        return not (sample.obstacles.overlaid or any(wait.action != LOAD for wait in sample.pending))

    for frames in stretches([is_fault(sample.obstacles) and idle(sample) for sample in recording.samples]):
        if longer_than(len(frames), spec.grace_ms) or is_end(recording, frames[-1]):
            yield frames.start


def _for_a_popup(recording: Recording, lock: range) -> bool:
    """A layout may rightly not scroll from the start, or at another size."""
    action = last_input(recording, lock.start)
    asked = action != LOAD and recording.actions[action].effect != "moves-view"
    return asked and any(recording.samples[frame].obstacles.overlaid for frame in lock)


def _words(blocked: Blocked) -> str:
    return {
        "covered": f"a click on {blocked.control} landed on a leftover {blocked.by}",
        "inert": f"the page was still inert, so {blocked.control} could not be used",
        "no-pointer-events": f"the page took no clicks, so {blocked.control} could not be used",
        "aria-hidden": f"the page was still hidden from screen readers, with {blocked.control} in it",
    }[blocked.reason]
