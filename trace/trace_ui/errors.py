"""Failures that are the user's to fix. The command line prints them as one message and exits 2."""

from collections.abc import Iterable
from difflib import get_close_matches


class TraceError(Exception):
    """Trace could not do the job. The message names the cause and the remedy."""


class ReplayError(TraceError):
    """One build could not be replayed: it did not load, hung or crashed. Other replays may go on."""


class BrowserGoneError(ReplayError):
    """The browser or a page's process died, was closed, or did not answer in time. A retry needs a new one."""


class UnableError(ReplayError):
    """The scenario or the page needs something that Trace can't do in this engine."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, with its leading space, or nothing when no name is close."""
    by_folded = {name.casefold(): name for name in known}
    close = get_close_matches(word.casefold(), by_folded, n=1)
    return f' Did you mean "{by_folded[close[0]]}"?' if close else ""
