from xml.etree import ElementTree

import pytest
from msgspec.structs import replace

from tests.report.synthetic import HOSTILE, judged, result_of, saved_run, scenario
from trace_ui.report.junit import junit_xml
from trace_ui.report.text import printable

ORIGIN = {"kind": "geometry-origin", "target": "panel", "anchor": "trigger"}


def parsed(*scenarios):
    return ElementTree.fromstring(junit_xml(result_of(*scenarios), [1500] * len(scenarios)))


def outcomes(root):
    return [next((child.tag for child in test), "ok") for test in root.iter("testcase")]


@pytest.mark.parametrize(
    ("requirement", "offsets", "expected"),
    [
        (ORIGIN, (0, 0), ["ok", "ok"]),
        (ORIGIN, (80, 0), ["ok", "ok"]),
        (ORIGIN, (0, 80), ["failure", "ok"]),
        (ORIGIN, (None, 80), ["failure", "ok"]),
        (ORIGIN | {"knownFailure": "Being fixed"}, (0, 80), ["skipped", "ok"]),
        (ORIGIN | {"target": "absent"}, (0, 0), ["error", "ok"]),
        (ORIGIN | {"target": "absent", "optional": True}, (0, 0), ["skipped", "ok"]),
        (ORIGIN | {"target": "absent"}, ("No answer.", 0), ["error", "error"]),
        (ORIGIN, ("No answer.", 0), ["ok", "error"]),
        (ORIGIN, (0, "No answer."), ["error"]),
    ],
)
def test_it_fails_exactly_when_the_run_does(tmp_path, requirement, offsets, expected):
    result = judged(tmp_path, scenario(requirements=[requirement]), offsets=offsets, frames=False)

    assert outcomes(parsed(result)) == expected
    assert result_of(result).passed == (not {"failure", "error"} & set(expected))


def test_a_failure_that_no_requirement_explains_fails_the_session(tmp_path):
    result = replace(judged(tmp_path, offsets=(0, 0), frames=False), verdict="regression", summary="Looks different.")

    assert parsed(result).find(".//testcase[@name='session']/failure").get("message") == "Looks different."


def test_counts_and_details(tmp_path):
    broken = judged(tmp_path, frames=False)
    root = parsed(broken, judged(tmp_path, offsets=(0, "Hung."), frames=False))

    assert root.attrib == {
        "name": "Trace",
        "tests": "5",
        "failures": "1",
        "errors": "1",
        "skipped": "1",
        "time": "3.000",
    }
    assert [suite.get("tests") for suite in root] == ["4", "1"]
    failure = root.find(".//failure")
    assert failure.get("message") == broken.candidate.requirements[1].violations[0].message
    found, remedy, command = failure.text.splitlines()
    assert found.endswith("after click trigger at 667 ms") and command == "Reproduce: trace run 'reopen.json'"
    assert remedy.endswith('"knownFailure": [{"element": "panel", "reason": "wrong-origin", "why": "..."}]')


def test_hostile_text_stays_text(tmp_path):
    root = parsed(judged(tmp_path, scenario(HOSTILE, name=HOSTILE), frames=False))

    assert root[0].get("name") == printable(HOSTILE)
    assert r"\x1b[31m\x00\n\u202e" in root.find(".//failure").text
    assert {element.tag for element in root[0].iter()} == {
        "testsuite",
        "properties",
        "property",
        "testcase",
        "failure",
        "skipped",
        "system-out",
    }


def test_every_suite_and_test_has_the_recorded_time(tmp_path):
    saved_run(tmp_path, judged(tmp_path, frames=False), judged(tmp_path, offsets=(0, "Hung."), frames=False, number=2))
    root = ElementTree.parse(tmp_path / "junit.xml").getroot()

    assert [float(each.get("time")) for each in (root, *root)] == [2, 2, 0]
    assert [float(test.get("time")) for test in root.iter("testcase")] == [0, 0, 0, 2, 0]


def test_time_that_escaped_is_in_both_files_for_ci_even_if_all_passes(tmp_path):
    fine = judged(tmp_path, offsets=(0, 0), frames=False)
    saved_run(tmp_path, fine, replace(fine, baseline=replace(fine.baseline, unheld=("a playing video",))))

    quiet, noted = ElementTree.parse(tmp_path / "junit.xml").iter("system-out")
    assert "clock" not in quiet.text
    assert "Not on the clock in app@main: a playing video. Runs may differ." in noted.text
    assert "app@main: a playing video" in (tmp_path / "summary.md").read_text("utf-8")
