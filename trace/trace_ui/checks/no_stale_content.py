"""no-stale-content: a late answer to an earlier input does not replace the answer to the latest."""

from collections import defaultdict

from trace_ui.checks.findings import at, outcome, violation
from trace_ui.checks.outcome import Outcome, Violation
from trace_ui.recording.model import Recording
from trace_ui.recording.motion import is_end, turns
from trace_ui.recording.rest import settled
from trace_ui.recording.states import views
from trace_ui.scenario.requirements import NoStaleContent
from trace_ui.scenario.words import quoted


def describe(spec: NoStaleContent) -> str:
    return f"{spec.target} never falls back to the answer to an earlier input"


def check(spec: NoStaleContent, recording: Recording) -> Outcome:
    """What is right for an input is learned where the session gave the same one in peace."""
    seen = views(recording, spec.target)
    answers: dict[str, set[str | None]] = defaultdict(set)
    answered: set[str] = set()
    races: list[tuple[list[str], range]] = []
    run: list[int] = []
    fields = {record.element for record in recording.actions if record.keystrokes}
    for index, frames in turns(recording):
        run.append(index)
        if is_end(recording, frames[-1]) or settled(recording, frames[-1], run[0], [spec.target]):
            asked = [_question(recording, one, fields) for one in run]
            if len(run) == 1:
                answers[asked[0]].add(seen[frames[-1]].state)
                # An input that changes nothing, such as a click beside the list, only shows an earlier one's answer.
                if seen[frames[-1]].state != seen[recording.actions[index].frame].state:
                    answered.add(asked[0])
            else:
                races.append((asked, frames))
            run = []
    violations: list[Violation] = []
    known = {question for question in answered if question and len(answers[question]) == 1}
    judged = [(asked, frames) for asked, frames in races if asked[-1] in known]
    for (*earlier, latest), frames in judged:
        right = [frame for frame in frames if seen[frame].state in answers[latest]]
        stale = next((one for one in earlier if one and seen[frames[-1]].state in answers[one]), None)
        if stale and right and right[-1] < frames[-1]:
            frame = right[-1] + 1
            message = f"{spec.target} showed the answer to {latest}, and then the older one to {stale} {at(frame)}"
            rect = next((match.rect for match in seen[frame].visible.values()), None)
            violations.append(violation(recording, frame, "stale", message, rect=rect))
    lack = "No input came both in peace, and while an earlier one was still being answered."
    return outcome(violations, exercised=bool(judged), otherwise=lack)


def _question(recording: Recording, index: int, fields: set[int | None]) -> str:
    """What an input asks for, in words. Empty if that depends on more than the input."""
    action, record = recording.scenario.actions[index], recording.actions[index]
    if record.keystrokes:
        return quoted(record.keystrokes[-1].value)
    return action.words() if action.target and record.outcome == "done" and record.element not in fields else ""
