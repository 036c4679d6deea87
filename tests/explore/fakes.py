"""A page without a browser: a panel with bugs, as a function from actions to verdicts."""

from concurrent.futures import Future

from trace_ui.explore.failures import Failure, Sighting, Trial, Verdicts
from trace_ui.recording.model import frames_in
from trace_ui.scenario.model import Scenario

STALE = Failure(0, "geometry-origin", "panel", "away")
RACE = Failure(1, "latest-request-wins", "panel", "fell-back")
TYPED = Failure(1, "latest-request-wins", "panel", "wrong-state")
REQUIREMENTS = [{"kind": "geometry-origin", "target": "panel"}, {"kind": "latest-request-wins", "key": "panel"}]


def scenario(actions=(), **fields):
    return Scenario.model_validate({"actions": actions, "requirements": REQUIREMENTS, **fields})


def play(actions, bugs=(STALE, RACE, TYPED)):
    """The trigger toggles the panel, and Done is only there while it is open."""
    is_open, first_width, width, frame, closed_at, openings, seen = False, None, 960, 0, -99, 0, {}
    done, problem = len(actions), None
    for index, action in enumerate(actions):
        target, was_open, showing = getattr(action, "target", None), is_open, []
        if target == "done" and not is_open:
            done, problem = index, "done matched nothing"
            break
        if target in ("trigger", "done") or getattr(action, "key", None) == "Escape":
            is_open = target == "trigger" and not is_open
        if is_open and not was_open:
            first_width, openings = first_width or width, openings + 1
            showing += [STALE] * (abs(first_width - width) > 30) + [RACE] * (4 <= frame - closed_at <= 14)
        closed_at = frame if was_open and not is_open else closed_at
        width = getattr(action, "width", width)
        showing += [TYPED] * (is_open and "x" in getattr(action, "text", ""))
        for failure in showing:
            seen.setdefault(failure, Sighting(failure, failure.reason, index))
        frame += frames_in(action.ms) if action.kind == "wait" else 1
    sightings = tuple(one for failure, one in seen.items() if failure in bugs)
    broken = {one.failure.index for one in sightings}
    statuses = tuple("broken" if index in broken else "held" if openings else "not-exercised" for index in (0, 1))
    return Verdicts(done=done, problem=problem, statuses=statuses, sightings=sightings)


def finished(value):
    future = Future()
    future.set_result(value)
    return future


class Runner:
    def __init__(self, baseline=None):
        self.baseline = baseline
        self.replayed = []

    def trial(self, actions):
        return Trial(play(actions), self.baseline and self.baseline(actions))

    def __call__(self, given, failure):
        self.replayed.append(given.actions)
        return finished(self.trial(given.actions))
