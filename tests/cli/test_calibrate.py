import itertools
import json
import secrets
from datetime import datetime

import pytest

from tests.cli.process import ROOT, one_message, trace, write_project, write_scenario
from tests.replay.pages import png, server

PAGES = ROOT / "corpus/calibration"


def observations(folder):
    return json.loads((folder / "trace-calibration/calibration.json").read_bytes())


def test_three_contexts_match_exactly_seven_times_each(tmp_path):
    done = trace(tmp_path, "calibrate", PAGES, "--build", PAGES)
    assert done.returncode == 0, done.stdout + done.stderr
    contexts = observations(tmp_path)["contexts"]
    assert [(context["exactMatches"], context["comparisons"]) for context in contexts] == [(7, 7)] * 3
    assert len({context["replays"][0]["pixelHash"] for context in contexts}) == 3
    assert set(contexts[0]["capture"]) == {"browser", "platform", "traceVersion", "method", "scrollBars"}
    assert done.stdout.count("7 of 7 replays match") == 3


def test_without_the_clock_the_animated_page_is_unstable(tmp_path):
    done = trace(tmp_path, "calibrate", PAGES / "animated.scenario.json", "--build", PAGES, "--no-clock", "--repeat", 2)
    assert done.returncode == 1
    assert "UNSTABLE animated" in done.stdout and "switched off" in done.stdout


def test_one_level_in_one_pixel_is_reported_with_its_place_time_and_cause(tmp_path):
    html = """<body style="margin:0"><p id=dot style="position:fixed;left:30px;top:20px;margin:0;width:1px;height:1px"></p>
    <button data-trace-id=trigger style="margin:99px" onclick="fetch('/grey').then((r) => r.text()).then((c) => dot.style.background = c)">"""
    greys = itertools.cycle(["#808080", "#818080"])
    with server({"/": html, "/grey": lambda _: next(greys)}) as (url, _):
        done = trace(
            tmp_path, "calibrate", write_scenario(tmp_path, "dot", requirements=[]), "--build", url, "--repeat", 2
        )
    repeat = observations(tmp_path)["contexts"][0]["replays"][1]["againstFirst"]
    assert done.returncode == 1
    assert (repeat["changedPixels"], repeat["maxChannelDifference"]) == (len(repeat["frames"]), 1)
    assert 0 < repeat["meanChannelDifference"] < repeat["changedRatio"] < 1 / (320 * 200)
    assert repeat["firstDifference"]["frame"] == 1
    assert "in 1 x 1 px at 30,20. Likely cause: p#dot differs after the server answered GET" in done.stdout


@pytest.mark.parametrize(("change", "unseen"), [("{count} books", "took {} ms"), ("<hr style='width:{count}px'>", "")])
def test_the_answer_that_shows_is_blamed_and_not_a_token_a_date_or_an_icon(tmp_path, change, unseen):
    def page(_):
        return f"""<input type=hidden name=csrf value={secrets.token_hex(4)}><!-- {datetime.now()} --><p id=list></p>
        <button data-trace-id=trigger onclick="fetch('/session').then(() => fetch('/books')).then((r) => r.text())
          .then((html) => list.innerHTML = html + '<img src=icon.png>')">Go</button>"""

    counts, durations = itertools.count(60), itertools.count(1)
    routes = {
        "/": page,
        "/session": lambda _: json.dumps({"id": secrets.token_hex(16), "note": unseen.format(next(durations))}),
        "/books": lambda _: change.format(count=next(counts)),
        "/icon.png": png("red"),
    }
    with server(routes) as (url, _):
        arguments = "calibrate", write_scenario(tmp_path, "books", requirements=[]), "--build", url, "--repeat", 2
        assert trace(tmp_path, *arguments).returncode == 1
        cause = observations(tmp_path)["contexts"][0]["replays"][1]["againstFirst"]["firstDifference"]["cause"]
        assert f"the server answered GET {url}books differently" in cause
        routes["/books"] = "60 books"
        assert trace(tmp_path, *arguments).returncode == 0


def test_a_scenario_that_cannot_be_done_is_not_called_stable(tmp_path):
    write_project(tmp_path)
    scenario = write_scenario(tmp_path, "lost", actions=[{"kind": "click", "target": "absent"}])
    assert "actions[0] was not done" in one_message(
        trace(tmp_path, "calibrate", scenario, "--build", "good.html", "--repeat", 2)
    )
