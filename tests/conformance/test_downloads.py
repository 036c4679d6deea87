from tests.conformance.table import row
from tests.replay.pages import CLICK, notes, page, server
from trace_ui.checks.build_result import build_result
from trace_ui.checks.verdict import notes as remarks

LINKS = """<a data-trace-id=link href=/slow.json download=link.json>Link</a>
<a data-trace-id=attached href=/attached?header>Attached</a>
<a data-trace-id=away href=/attached?window target=_blank>Away</a>
<a data-trace-id=gone href=/gone download=gone.txt>Gone</a>"""
BLOB = """Object.assign(document.createElement("a"), {href: URL.createObjectURL(new Blob(["12345"])), download: "blob.txt"}).click();
setTimeout(() => note("still here"), 50)"""


def attached(handler):
    name = handler.path.partition("?")[2]
    handler.answer("x" * 100_000, Content_Disposition=f"attachment; filename={name}.csv")


@row("popups")
def test_a_window_that_opens_for_a_download_closes_again(record):
    with server({"/": page("note('still here')", LINKS), "/attached": attached}) as (url, _):
        recording = record(url, {"actions": [{"kind": "click", "target": "away"}, CLICK]})
    assert (recording.undone, recording.unheld, notes(recording)) == (None, [], ["still here"])
    assert list(remarks(None, build_result("app", recording))) == ['app downloaded "window.csv" (100000 bytes).']


@row("downloads")
def test_every_sort_of_download_completes_and_is_noted(record, browser):
    routes = {"/": page(BLOB, LINKS), "/slow.json": "[1]", "/attached": attached}
    clicks = [{"kind": "click", "target": name} for name in ("attached", "gone")]
    with server(routes, {"/slow.json": 0.5}) as (url, _):
        recording = record(url, {"actions": [*clicks, CLICK, {"kind": "click", "target": "link"}]})
    assert (recording.undone, recording.unheld, notes(recording)) == (None, [], ["still here"])
    assert list(remarks(None, build_result("app", recording))) == [
        'app downloaded "blob.txt" (5 bytes), "gone.txt" (unfinished), "header.csv" (100000 bytes), '
        '"link.json" (3 bytes).'
    ]
    assert not list(browser.folder.glob("downloads*/*"))
