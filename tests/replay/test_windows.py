"""Windows that the page opens."""

import pytest

from tests.conformance.test_windows import site
from tests.replay.pages import CLICK, clicked, hashes, match, notes, page, picture, times, wait

SAVING = [
    CLICK,
    {"kind": "type", "target": "name", "text": "Ada"},
    wait(700),
    {"kind": "click", "target": "save"},
    wait(100),
]


@pytest.fixture(params=["browser", "portable_browser"])
def either(request):
    return request.getfixturevalue(request.param)


def test_a_window_is_acted_in_shown_and_closed(record, either):
    recording = record(site(), {"actions": SAVING}, frames=True, browser=either)
    assert not recording.undone and not recording.errors and not recording.unheld
    assert notes(recording) == ["Ada"]
    assert [picture(recording, frame).getpixel((500, 500)) for frame in (0, 20, -1)] == [
        (255, 255, 255),
        (0, 0, 255),
        (255, 255, 255),
    ]
    assert recording.samples[-1].targets["name"] == ()


def test_a_window_runs_on_the_same_clock_every_time(record, either):
    first, second = (record(site(), {"actions": SAVING}, frames=True, browser=either) for _ in range(2))
    assert hashes(first) == hashes(second)
    shown = [bool(sample.targets.get("late") and sample.targets["late"][0].visible) for sample in first.samples]
    assert shown.index(True) == 18
    assert [match(first, "bar", frame).rect.width for frame in (18, 24, 30)] == [10, 70, 130]


def test_a_blank_window_can_be_written_and_closed_by_its_opener(record):
    on_click = """const other = open(); other.document.body.innerHTML = '<p data-trace-id="said">Hi</p>';
    other.setTimeout(() => { log('timer'); other.close() }, 100)"""
    recording = record(page(on_click), clicked(200))
    assert times(recording) == {"timer": 100}
    assert [bool(recording.samples[frame].targets.get("said")) for frame in (0, 1, 5, 6)] == [False, True, True, False]


@pytest.mark.parametrize(
    "on_click",
    [
        "open('adds.html')",
        "const other = open(); other.document.write(await (await fetch('adds.html')).text()); other.document.close()",
    ],
)
def test_what_a_new_window_adds_later_is_seen(record, on_click):
    adds = """<body><script>setTimeout(() => document.body.innerHTML = '<input data-trace-id="added">', 100)</script>"""
    scenario = {"actions": [CLICK, {"kind": "click", "target": "added"}]}
    recording = record({"index.html": page(on_click), "adds.html": adds}, scenario)
    assert not recording.undone
    assert match(recording, "added").has_focus
