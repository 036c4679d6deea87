"""request-count: the page sends so many requests of one sort."""

import math

from trace_ui.checks.findings import at, outcome, violation
from trace_ui.checks.outcome import Outcome
from trace_ui.recording.model import Exchange, Recording
from trace_ui.scenario.requirements import RequestCount
from trace_ui.scenario.words import counted, quoted


def describe(spec: RequestCount) -> str:
    return f"The page sends {_sort(spec)} {_allowed(spec)}"


def check(spec: RequestCount, recording: Recording) -> Outcome:
    last = len(recording.samples) - 1
    frames = [one.frame for one in recording.exchanges if 0 <= one.frame <= last and _fits(spec, one)]
    sent = f"the page sent {_sort(spec)} {counted(len(frames), 'time')} (allowed {_allowed(spec)})"
    if len(frames) > spec.most:
        # As an input is, a request is logged at the frame before the first that can show it.
        frame = min(sorted(frames)[int(spec.most)] + 1, last)
        return outcome([violation(recording, frame, "too-many", f"{sent}, once too often {at(frame)}")])
    if recording.undone:
        return Outcome("not-exercised", note="The session stopped before every request could be counted.")
    if len(frames) < spec.least:
        return outcome([violation(recording, last, "too-few", f"{sent} by the end, {at(last)}")])
    # A limit on what is never sent has not been tried, and may have a slip in its pattern.
    return outcome([], exercised=bool(frames) or spec.most == 0, otherwise=f"The page never sent {_sort(spec)}.")


def _fits(spec: RequestCount, exchange: Exchange) -> bool:
    return (
        exchange.kind != "WebSocket"
        and (spec.method or exchange.method).upper() == exchange.method.upper()
        and (spec.url in exchange.patterns or spec.fits_url(exchange.url))
        and spec.body_contains in (None, *exchange.contained)
    )


def _sort(spec: RequestCount) -> str:
    body = f" with {quoted(spec.body_contains)}" if spec.body_contains else ""
    return f"{spec.method.upper() if spec.method else 'a request to'} {spec.url}{body}"


def _allowed(spec: RequestCount) -> str:
    if spec.most == math.inf:
        return f"at least {counted(spec.least, 'time')}"
    start = "exactly" if spec.least == spec.most else f"{spec.least} to" if spec.least else "at most"
    return f"{start} {counted(int(spec.most), 'time')}"
