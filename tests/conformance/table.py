"""The table of docs/browsers.md. Each cell is what the tests of its row come to in that engine."""

from pathlib import Path
from typing import NamedTuple

import pytest

from trace_ui.driver import engines

PAGE = Path(__file__).parents[2] / "docs" / "browsers.md"
_MARKER = "<!-- conformance -->\n"


class NotRun(Exception):
    """With the word for the table."""


class Row(NamedTuple):
    title: str
    ability: str | None = None
    """What an engine declares that it lacks. The test must then be refused by this name."""
    named: str | None = None
    """With this in `unheld`, the engine does not control it, and says so."""
    feature: str | None = None
    """JavaScript. Where it is undefined, the browser has no such thing."""


ROWS = {
    "timers": Row("Timers, animation frames, messages and storage"),
    "clocks": Row("Dates, `performance.now` and chance"),
    "idle": Row("`requestIdleCallback`", feature="window.requestIdleCallback"),
    "tasks": Row("`scheduler.postTask`", feature="window.scheduler?.yield"),
    "animations": Row("CSS transitions, CSS and Web Animations"),
    "smil": Row("SVG animation", named="svg"),
    "scrolling": Row("Smooth scrolling", named="scroll"),
    "observers": Row("Resize and intersection observers"),
    "views": Row("View transitions", named="view transition", feature="document.startViewTransition"),
    "video": Row("Video", named="video"),
    "images": Row("Animated images", named="animated"),
    "audio": Row("Web Audio", named="web audio", feature="window.AudioContext"),
    "input": Row("Mouse, wheel and keys"),
    "resting": Row("Hover on what moves under a resting pointer"),
    "touch": Row("`tap` and `swipe`", "touch"),
    "drop": Row("HTML drag and drop", "drag-and-drop"),
    "paste": Row("`paste`", "paste"),
    "upload": Row("`upload`", "upload"),
    "resize": Row("`resize`"),
    "network": Row("Timed, scripted and recorded answers"),
    "safety": Row("Blocked writes, and secrets kept out"),
    "headers": Row("`headers` other than `Authorization`", "headers"),
    "redirects": Row("Scripted and recorded redirects", "scripted-redirects"),
    "blocking": Row("Synchronous `XMLHttpRequest`", "blocking-requests"),
    "workers": Row("Workers", named="worker"),
    "service": Row("Service workers", "service-workers", "service worker", "navigator.serviceWorker"),
    "shared": Row("Shared workers", "shared-workers", "shared worker", "window.SharedWorker"),
    "iframes": Row("Iframes and navigation"),
    "popups": Row("Windows that the page opens", "popups", "window"),
    "downloads": Row("Downloads", "downloads", "download"),
    "locale": Row("`locale`", "locale"),
    "timezone": Row("`timezone`", "timezone"),
    "dark": Row("`colorScheme`", "color-scheme"),
    "reduced": Row("`reducedMotion`", "reduced-motion"),
    "scale": Row("`deviceScaleFactor`", "device-scale"),
    "bars": Row("`scrollBars: false`", "hidden-scroll-bars"),
    "mobile": Row("`mobile`", "mobile"),
    "window": Row("`trace record`", "window"),
    "crash": Row("A crash, and clean-up"),
}


def row(key):
    return pytest.mark.row(ROWS[key])


def read():
    """By a row's title and an engine's."""
    lines = PAGE.read_text("utf-8").split(_MARKER)[1].splitlines()
    heading, _, *rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line)
    return {cells[0]: dict(zip(heading[1:], cells[1:], strict=True)) for cells in rows}


def write(driven, title, engine, outcome):
    cells, titles = read(), [engines.title(one) for one in driven]
    cells.setdefault(title, {})[engines.title(engine)] = outcome
    lines = [f"| | {' | '.join(titles)} |", "|---" * (len(titles) + 1) + "|"]
    lines += [
        f"| {one.title} | {' | '.join(cells.get(one.title, {}).get(name, '?') for name in titles)} |"
        for one in ROWS.values()
    ]
    before, _, after = PAGE.read_text("utf-8").split(_MARKER)
    PAGE.write_text(_MARKER.join([before, "\n".join(lines) + "\n\n", after]), "utf-8")
