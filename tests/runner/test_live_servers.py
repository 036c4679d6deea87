"""Replays of a live server are told apart and are on today's date, and still compare equal."""

import time
from datetime import UTC, datetime, timedelta

import trace_ui
from tests.replay.pages import server
from trace_ui.runner.dates import Dates

PAGE = """<!doctype html><p data-trace-id=shown></p><script>
const words = crypto.getRandomValues(new Uint32Array(5)), number = crypto.getRandomValues(new Uint32Array(1));
fetch(`/join/${crypto.randomUUID()}/${words.join("")}/${Date.now()}`);
document.querySelector("p").textContent = [Math.random(), number, new Date().toISOString()];
</script>"""


def test_replays_of_a_live_server_have_ids_of_their_own_and_one_date(tmp_path):
    def run(context):
        (file := tmp_path / "a.json").write_text(
            f'{{"context": {context}, "actions": [], "requirements": [{{"kind": "no-errors"}}]}}'
        )
        with server({"/": PAGE}) as (old, asked), server({"/": PAGE}) as (new, also_asked):
            assert trace_ui.run(file, baseline=old, candidate=new, out=tmp_path / "out", jobs=1).verdict == "pass"
        joined = [path.split("/")[2:] for _, path, _ in asked + also_asked if path.startswith("/join")]
        return [set(values) for values in zip(*joined, strict=True)]

    began_s = time.time()
    uuids, words, [date_ms] = run("{}")
    assert len(uuids) == len(words) == 2
    assert began_s < int(date_ms) / 1000 < time.time() + 60
    uuids, words, dates_ms = run('{"seed": 1, "date": "2020-01-01T00:00:00Z"}')
    assert len(uuids) == len(words) == 1 and dates_ms == {"1577836800000"}


def test_a_page_that_only_shows_its_id_compares_equal(tmp_path):
    html = "<p></p><script>document.querySelector('p').textContent = crypto.randomUUID(); fetch('/')</script>"
    (file := tmp_path / "a.json").write_text('{"actions": [], "requirements": [{"kind": "no-errors"}]}')
    with server({"/": html}) as (old, _), server({"/": html}) as (new, _):
        result = trace_ui.run(file, baseline=old, candidate=new, out=tmp_path / "out", jobs=1)
    assert result.verdict == "pass" and "made up" not in (tmp_path / "out/report.json").read_text()


def test_the_date_keeps_up_with_a_long_job_but_not_within_a_scenario():
    dates, now = Dates(), datetime(2030, 1, 1, tzinfo=UTC)
    first, later = dates.of("a", now), now + timedelta(hours=1)
    assert dates.of("b", now + timedelta(seconds=5)) == first == dates.of("a", later)
    assert later < dates.of("c", later) == dates.of(None, later)
