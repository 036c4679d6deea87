import json

import cv2
import numpy as np
import pytest

from corpus.benchmarks.diff_films import Build, draw, film
from tests.cli.process import OPEN_PANEL, one_message, report, trace, write_project, write_scenario
from trace_ui.commands.compare import Compare, compare
from trace_ui.errors import TraceError

SIZE = (480, 304)


@pytest.fixture
def images(tmp_path):
    for name, build in (("a", Build()), ("b", Build(lower_px=8))):
        cv2.imwrite(str(tmp_path / f"{name}.png"), draw(build, 1000, SIZE))
    return tmp_path


def test_images_exit_0_if_the_same_and_1_if_not(images):
    assert trace(images, "compare", "a.png", "a.png").returncode == 0
    done = trace(images, "compare", "a.png", "b.png", "--out", "out")
    assert (done.returncode, "sits 8 px lower" in done.stdout) == (1, True)
    (finding,) = report(images / "out")["diff"]["findings"]
    assert {"sentence", "fromMs", "toMs", "region"} <= finding.keys()
    assert (finding["label"], finding["dx"], finding["dy"]) == ("moved", 0, 8)
    assert (images / "out" / finding["proof"]).is_file()
    assert (images / "out/report.html").is_file()


def test_bad_input_exits_2_and_writes_nothing(images):
    (images / "c.webm").write_text("not a video")
    assert "c.webm is not a readable" in one_message(trace(images, "compare", "a.png", "c.webm", "--out", "out"))
    assert not (images / "out").exists()


@pytest.mark.parametrize(
    ("after", "options", "message"),
    [
        ("nowhere.png", {}, "does not exist"),
        (".", {}, "two of one kind"),
        ("b.png", {"same_as": (["a.png"], [])}, "go with videos"),
    ],
)
def test_inputs_that_do_not_go_together_are_refused(images, after, options, message):
    with pytest.raises(TraceError, match=message):
        compare(Compare(images / "a.png", images / after, images / "out", **options))


@pytest.mark.parametrize(
    ("intent", "failed"),
    [
        ({"changes": [{"label": "moved", "dy": 8}]}, False),
        ({"changes": [{"label": "moved", "dy": 2}]}, True),
        ({"mask": [{"x": 0, "y": 150, "width": 480, "height": 154}]}, False),
    ],
)
def test_only_unclaimed_differences_fail(images, intent, failed):
    (images / "intent.json").write_text(json.dumps(intent))
    job = Compare(images / "a.png", images / "b.png", images / "out", intent=images / "intent.json")
    assert compare(job).failed is failed


def test_an_image_that_only_grew_differs(images):
    cv2.imwrite(str(images / "c.png"), np.pad(cv2.imread(str(images / "a.png")), [(0, 20), (0, 0), (0, 0)], "edge"))
    (finding,) = compare(Compare(images / "a.png", images / "c.png", images / "out")).diff.findings
    assert finding.sentence == "The image is 480 x 324 px instead of 480 x 304."


def test_videos_with_logs_and_a_same_build_recording(tmp_path):
    for name, build in (("a.webm", Build()), ("a2.webm", Build(delay_ms=20)), ("b.mp4", Build(flash_at_ms=1200))):
        film(tmp_path / name, build, size=SIZE)
    (tmp_path / "log.json").write_text('[{"kind": "click", "target": "save", "atMs": 400, "x": 3}]')
    options = ["--before-log", "log.json", "--after-log", "log.json", "--same-as-before", "a2.webm", "--out", "out"]
    assert trace(tmp_path, "compare", "a.webm", "b.mp4", *options).returncode == 1
    (finding,) = report(tmp_path / "out")["diff"]["findings"]
    assert (finding["label"], finding["sentence"][:16]) == ("darker", "After click save")


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = write_project(tmp_path_factory.mktemp("runs"))
    click, resize = OPEN_PANEL["actions"][0], {"kind": "resize", "width": 300, "height": 200}

    def marks(*names):
        return [{"kind": "checkpoint", "name": name} for name in names]

    def run(out, build, scenarios):
        files = [write_scenario(folder, stem, **changes) for stem, changes in scenarios.items()]
        trace(folder, "run", *files, "--candidate", build, "--out", out)

    plain = {"actions": [click, *marks("Open")]}
    run("one", "good.html", {
        "plain": plain,
        "edited": {"actions": [*marks("Start", "Old"), click, *marks("Open", "Narrow", "End")]},
        "dropped": plain,
    })  # fmt: skip
    stuck = {"kind": "click", "target": "nothing"}
    run("two", "bad.html", {
        "plain": plain,
        "edited": {
            "actions": [*marks("START", "New"), click, *marks("open"), resize, *marks("Narrow"), stuck, *marks("End")],
            "context": {"locale": "fr-FR"},
        },
    })  # fmt: skip
    return folder


def test_runs_pair_checkpoints_by_scenario_and_name(runs):
    assert trace(runs, "compare", "one", "two", "--out", "out").returncode == 1
    diff = report(runs / "out")["diff"]
    assert {(each["scenario"], each["name"]): each["verdict"] for each in diff["checkpoints"]} == {
        ("plain", "Open"): "changed",
        ("edited", "START"): "unchanged",
        ("edited", "New"): "added",
        ("edited", "Old"): "removed",
        ("edited", "open"): "changed",
        ("edited", "Narrow"): "different-size",
        ("edited", "End"): "missing",
        ("dropped", "Open"): "removed",
    }
    assert "edited: The locale is en-US in the baseline and fr-FR in the candidate." in diff["notes"]
    assert [(each["scenario"], each["label"], each["dx"]) for each in diff["findings"]] == [("plain", "moved", 230)]


def test_a_run_is_the_same_as_itself_and_is_never_overwritten(runs):
    assert not compare(Compare(runs / "one", runs / "one", runs / "same")).failed
    with pytest.raises(TraceError, match="would replace the run"):
        compare(Compare(runs / "one", runs / "two", runs / "two"))
