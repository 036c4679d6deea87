"""What the report of an exploration opens on."""

import trace_ui

PAGE = """<!doctype html><button onclick="menu.hidden = !menu.hidden">&lt;img src=x&gt;</button><button>Delete</button>
<div id="menu" role="menu" hidden style="position: fixed; top: 30px; width: 120vw; background: #ddd">Open</div>"""


def test_it_opens_on_the_findings_and_each_plays(view, tmp_path):
    (tmp_path / "page.html").write_text(PAGE)
    trace_ui.explore(candidate=tmp_path / "page.html", sessions=2, jobs=1, frames=False, out=tmp_path / "out")
    viewer = view(tmp_path / "out/report.html")
    page, opening = viewer.page, viewer.page.locator("#exploration")
    assert 'The "<img src=x>" menu is cut off' in opening.inner_text()
    assert "Delete" in opening.inner_text()
    assert page.locator("main").is_hidden()
    assert viewer.accessibility_problems() == []
    page.get_by_text("Play it").click()
    assert opening.is_hidden()
    assert "past the right edge" in page.locator("main h1").inner_text()
    page.get_by_text("All findings").click()
    assert opening.is_visible()
