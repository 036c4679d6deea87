"""The HTML file: the viewer and each case's data, with nothing to fetch."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
from jinja2 import Environment, FileSystemLoader
from markupsafe import Markup

from trace_ui.explore.crawling import EXPLORE_FILE
from trace_ui.report.html.model import Case
from trace_ui.report.text import printable
from trace_ui.review.model import Review
from trace_ui.scenario.words import counted

HTML_FILE = "report.html"

_VIEWER = Path(__file__).parents[1] / "viewer"


def write_page(cases: Iterable[Case], folder: Path) -> None:
    """Write one case at a time, so that only one is in memory. An earlier report survives a failure."""
    environment = Environment(loader=FileSystemLoader(_VIEWER), autoescape=True, optimized=False)
    environment.filters |= {"json": _json, "printable": printable}
    template = environment.get_template("page.html", globals={"counted": counted})
    explored = None
    if (folder / EXPLORE_FILE).exists():
        # Importing it would cost every other run a tenth of a second.
        from trace_ui.explore.crawling.results import load_explore_result

        explored = load_explore_result(folder)
    style, script = Markup(_read("bundles/viewer.css")), Markup(_read("bundles/viewer.js"))
    folder.mkdir(parents=True, exist_ok=True)
    partial = folder / f"{HTML_FILE}.partial"
    try:
        template.stream(cases=cases, explored=explored, style=style, script=script).dump(str(partial), encoding="utf-8")
        partial.replace(folder / HTML_FILE)
    finally:
        partial.unlink(missing_ok=True)


def add_review(page: Path, review: Review, folder: Path) -> None:
    """Write the page into the folder with the review in it, where the viewer looks for one."""
    start, end, rest = page.read_bytes().rpartition(b"</body>")
    script = b'<script type="application/json" id="review">%b</script>\n' % _inert(msgspec.json.encode(review))
    (folder / HTML_FILE).write_bytes(start + script + end + rest)


def _inert(json: bytes) -> bytes:
    """Only "<" can end a script element or start a comment in it."""
    return json.replace(b"<", rb"\u003c")


def _json(case: Case) -> Iterator[Markup]:
    """In pieces, so that the patches are never all in memory. A NUL holds their place, as JSON has none."""
    text = msgspec.json.encode(case, enc_hook=lambda _patch_store: msgspec.Raw(b"[\0]"))
    before, after = _inert(text).decode().split("\0")
    yield Markup(before)
    for number, patch in enumerate(case.patches.patches()):
        yield Markup("," * (number > 0) + patch.decode())
    yield Markup(after)


def _read(name: str) -> str:
    return (_VIEWER / name).read_text(encoding="utf-8")
