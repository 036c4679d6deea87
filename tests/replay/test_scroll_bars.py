import pytest

from tests.replay.pages import hashes, match, notes, page, picture, wait
from trace_ui.checks.judge import judge
from trace_ui.diff.recordings.compare import capture_notes

TALL = (
    """<meta name=viewport content="width=device-width"><style>body { height: 3000px } b { position: fixed }</style>"""
)
BESIDE = """
<b data-trace-id=account style="right: 0; top: 50px">Account</b>
<b data-trace-id=under style="left: calc(100vw - 10px); top: 90px; width: 10px; height: 10px"></b>
<b data-trace-id=wide style="left: 0; top: 120px; width: 100vw; height: 10px"></b>
<div data-trace-id=narrow onclick="note('narrow')" style="width: 24px; height: 60px; overflow: hidden scroll"><p style="height: 200px"></div>
<div dir=rtl style="width: 100px; height: 60px; overflow: hidden scroll">
  <p data-trace-id=clipped onclick="note('clipped')" style="margin: 0 75px 0 0; width: 25px; height: 20px">
</div>
<iframe style="border: 0" srcdoc="<body dir=rtl style='height: 900px'><p style='position: fixed; inset: 0; margin: 0'>"></iframe>"""


def click(target):
    return {"kind": "click", "target": target}


def test_a_desktop_has_them_and_a_phone_has_none(record):
    html = page("document.body.style.overflow = 'hidden'", BESIDE, head=TALL)
    locking = {"actions": [click("go")], "requirements": [{"kind": "no-jump", "target": "account", "maxPx": 2}]}
    desktop, without, phone = (
        record(html, {**locking, "context": context}) for context in ({}, {"scrollBars": False}, {"mobile": True})
    )
    found = [judge(one.scenario.requirements[0], one) for one in (desktop, without, phone)]
    assert [[violation.offset_px for violation in one.violations] for one in found] == [[15], [], []]
    assert [match(one, "account", 0).rect.right for one in (desktop, without, phone)] == [945, 960, 960]
    [note] = capture_notes(without, desktop)
    assert note.startswith("Only the candidate was recorded with scroll bars")


def test_nothing_is_shown_or_aimed_at_under_one(record):
    recording = record(
        page(body=BESIDE, head=TALL),
        {
            "targets": {"framed": {"frame": "iframe", "css": "p"}},
            "actions": [click("narrow"), click("clipped"), {"kind": "resize", "width": 700, "height": 500}],
            "requirements": [{"kind": "geometry-fits", "target": name} for name in ("account", "wide")],
        },
    )
    assert (recording.undone, notes(recording)) == (None, ["narrow", "clipped"])
    assert match(recording, "under").shown is None
    assert (match(recording, "clipped", 0).shown.x, match(recording, "clipped", 0).shown.width) == (15, 10)
    assert match(recording, "framed").shown == match(recording, "framed").rect
    account, wide = (judge(requirement, recording) for requirement in recording.scenario.requirements)
    assert (account.status, wide.violations[0].offset_px) == ("held", 15)


@pytest.mark.parametrize("kind", ["browser", "portable_browser"])
def test_they_draw_the_same_in_every_replay(record, request, kind):
    onto_thumb, away = {"kind": "move", "x": 312, "y": 22}, {"kind": "move", "x": 5, "y": 5}
    actions = [onto_thumb, wait(100), away, {"kind": "scroll", "dy": 900}, wait(100)]
    scenario = {"viewport": {"width": 320, "height": 200}, "actions": actions}
    html = f"<!doctype html>{TALL}<p>Text"
    one, other = (record(html, scenario, frames=True, browser=request.getfixturevalue(kind)) for _ in range(2))
    assert hashes(one) == hashes(other)
    first, last = (picture(one, frame).crop((305, 0, 320, 200)) for frame in (0, -1))
    assert first.tobytes() != last.tobytes()
