"""How long every engine waits for a document, and what it says when none comes."""

from collections.abc import Callable

from trace_ui.builds.urls import without_credentials
from trace_ui.driver.dispatch import Dispatcher
from trace_ui.driver.protocol import TIMEOUT_SETTING
from trace_ui.driver.requests import Request
from trace_ui.errors import BrowserGoneError, ReplayError

# A navigation that has not reached the network by then never will: it was a mailto: link, or the page cancelled it.
START_LIMIT_S = 1
# A development server may compile the whole app before its first answer.
FIRST_ANSWER_PATIENCES = 2


def await_first_answer(driver: Dispatcher, url: str, answered: Callable[[], object]) -> None:
    limit_s = driver.patience_s * FIRST_ANSWER_PATIENCES
    if not driver.until(answered, limit_s):
        raise BrowserGoneError(
            f"{without_credentials(url)} did not answer in {limit_s:g} s. "
            f"Check its server, or set {TIMEOUT_SETTING} to more seconds."
        )


def await_answers(driver: Dispatcher, answered: Callable[[], object]) -> None:
    if not driver.until(answered, driver.patience_s):
        raise BrowserGoneError(f"The page went to an address that did not answer in {driver.patience_s:g} s.")


def check_load(url: str, request: Request | None, error: str | None) -> None:
    shown = without_credentials(url)
    if request and request.response and (status := request.response.status) >= 400:
        raise ReplayError(f'{shown} answered {status}. Check the build, and the scenario\'s "path".')
    if error:
        raise ReplayError(f"{shown} did not load ({error}). Check the address, and that its server is running.")


def no_such_step(steps: int) -> str:
    return f"there is no {'earlier' if steps < 0 else 'later'} page in the history"
