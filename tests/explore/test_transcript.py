"""What a virtual display cannot do: the system's file dialog, drops and touches."""

from trace_ui.explore.transcript import transcribe
from trace_ui.replay.secrets.finding import Secrets
from trace_ui.scenario.model import Scenario

AT = {"x": 1, "y": 1}


def on(name):
    return {"target": {"id": name, "frames": [], "words": name, "ways": [{"locator": {"css": f"#{name}"}, "nth": 0}]}}


def written(*events):
    told = [{"ms": index, **event} for index, event in enumerate(events)]
    blank = Scenario(actions=(), requirements=())
    transcript = transcribe(told, blank, (960, 600), Secrets(), "http://app.test/shop/")
    return transcript.scenario.as_written()["actions"], transcript.left_out


def test_the_click_that_opened_a_chooser_becomes_the_upload():
    actions, left_out = written(
        {"kind": "down", **on("attach")}, {"kind": "up"}, {"kind": "upload", "files": ["a.png"]}
    )
    assert actions == [{"kind": "upload", "target": "attach", "files": ["a.png"]}]
    assert "a.png" in left_out[0]


def test_a_drop_names_its_zone_and_a_finger_swipes():
    down = {"kind": "down", "at": AT, **on("card")}
    actions, _ = written(down, {"kind": "up", "x": 90, **on("bin")}, {**down, "touch": True}, {"kind": "up", "y": 90})
    assert [(one["kind"], one.get("to"), one["dy"]) for one in actions] == [("drag", "bin", 0), ("swipe", None, 90)]


def test_only_an_address_that_the_person_entered_in_the_build_is_a_goto():
    urls = ["app.test/shop/", "app.test/shop/cart?a=1", "other.test/", "app.test/shop/?token=0123456789abcdef0123"]
    events = [{"kind": "address", "text": f"http://{url}"} for url in urls]
    actions, left_out = written(*events, {"kind": "led"}, events[1])
    assert actions == [{"kind": "goto", "path": "/cart?a=1"}]
    assert len(left_out) == 2
