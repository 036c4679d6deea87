"""The actions of the browser's own controls."""

import math
import time

from trace_ui.errors import ReplayError
from trace_ui.replay.actions.attempt import Attempt
from trace_ui.scenario.actions import Resize

# A page that has not drawn since it loaded takes a new size only after a frame.
_RESIZE_NUDGE_S = 0.5
_LOAD_LIMIT_MS = 30_000


def navigate(attempt: Attempt, where: str | int) -> None:
    """As `Window.go`. It lasts until the page has loaded."""
    attempt.begin_input()
    problem = attempt.realms.windows[-1].go(where)
    attempt.driver.await_navigation()
    attempt.stepper.settle()
    if problem:
        attempt.fail("missing", f"The browser did not get there: {problem}.")
        return
    attempt.stepper.draw_next_frame()
    for _ in attempt.patiently(_LOAD_LIMIT_MS):
        if not attempt.realms.top.status.loading:
            return


def close(attempt: Attempt) -> None:
    front = attempt.realms.windows[-1]
    if front is attempt.driver.windows[0]:
        attempt.fail("missing", "The front window is the one that the session began in.")
        return
    attempt.begin_input()
    front.close()
    attempt.stepper.settle()
    attempt.stepper.draw_next_frame()


def resize(attempt: Attempt, action: Resize) -> None:
    attempt.begin_input()
    realms, wanted = attempt.realms, (action.width, action.height)
    for window in realms.windows:
        window.resize(*wanted)
        began_s = time.monotonic()
        while math.dist(realms.ask(realms.top_of(window), "size") or wanted, wanted) >= 1:
            waited_s = time.monotonic() - began_s
            if waited_s > attempt.driver.patience_s:
                raise ReplayError(f"The browser did not take the size {action.width} x {action.height}.")
            if waited_s > _RESIZE_NUDGE_S:
                attempt.stepper.frames.extra_frame(window)
            time.sleep(0.001)
    attempt.stepper.draw_next_frame()
