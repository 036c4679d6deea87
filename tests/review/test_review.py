"""`trace review` on saved runs and comparisons, by the folder route and against a model server on loopback."""

import base64
import json
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Thread

import cv2
import numpy as np
import pytest

from corpus.benchmarks.diff_films import Build, film
from tests.cli.process import contents, one_message, trace
from tests.report.synthetic import HOSTILE, judged, scenario
from trace_ui.commands.compare import Compare, compare
from trace_ui.commands.review import ReviewJob, review
from trace_ui.errors import TraceError
from trace_ui.report.run_folder import write_run
from trace_ui.review.cards import card_of
from trace_ui.review.endpoint import KEY_VARIABLE, Endpoint
from trace_ui.review.questions import questions
from trace_ui.review.saved import findings_of, load_saved

SENTENCE = "The panel opens 50 ms later."
DESCRIPTION = "Delay the panel, and round its corners."
ROLES = ("blind", "critic", "description")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("run")
    write_run([judged(folder)], folder)
    (folder / "pr.md").write_text(DESCRIPTION)
    return folder


def carded(folder):
    return [(finding, card_of(finding, sides)) for finding, sides in findings_of(load_saved(folder), folder)]


def honest(question):
    if question.right:
        return f"{question.right[0]}."
    if question.finding is None:
        return "Missing:\n- Round corners"
    return {"blind": "**Different**: it starts further right.", "critic": "Partly. " + HOSTILE, "description": "Yes"}[
        question.role
    ]


@pytest.fixture(scope="module")
def asked(run):
    return questions(carded(run), DESCRIPTION)


@pytest.fixture
def server(asked):
    """`server.answer(question)` gives the model's text, a status, a raw body, or None for no reply at all."""
    over = Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            (message,) = request["messages"]
            *images, text = message["content"]
            png = base64.b64decode(images[0]["image_url"]["url"].split(",")[1]) if images else None
            question = next(q for q in asked if (q.png, f"{q.context}\n\n{q.text}") == (png, text["text"]))
            served.requests.append((self.path, request["model"], self.headers["Authorization"], question))
            reply = served.answer(question)
            if reply is None:
                return over.wait()
            self.send_response(reply if isinstance(reply, int) else 200)
            self.send_header("Location", "/elsewhere")
            self.send_header("Retry-After-Ms", "1")
            self.end_headers()
            if not isinstance(reply, bytes):
                said = reply if isinstance(reply, str) else self.headers["Authorization"]
                reply = json.dumps({"choices": [{"message": {"content": said}}]}).encode()
            return self.wfile.write(reply)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as served:
        served.requests, served.answer, served.url = [], honest, f"http://127.0.0.1:{served.server_port}/v1"
        Thread(target=served.serve_forever, args=(0.01,), daemon=True).start()
        yield served
        over.set()
        served.shutdown()


def by_model(run, out, server, told=None, **options):
    endpoint = Endpoint(server.url, "org/seer", **{"retries": 0, **options})
    return review(ReviewJob(run, out, run / "pr.md", endpoint), (told if told is not None else []).append)


def choices(reviewed):
    return [opinion.choice for opinion in reviewed.findings[0].opinions]


def test_a_model_s_opinions_stand_beside_the_sentence_and_the_run_is_untouched(run, server, tmp_path, monkeypatch):
    before = contents(run)
    monkeypatch.setenv("OPENAI_API_KEY", "meant-for-another-endpoint")
    options = "--description", run / "pr.md", "--pictures-url", "https://ci.test/a (1)", "--model", "org/seer"
    done = trace(tmp_path, "review", run, "--endpoint", server.url, *options)

    assert (done.returncode, contents(run)) == (0, before)
    assert "\x1b" not in done.stdout
    assert {request[:3] for request in server.requests} == {("/v1/chat/completions", "org/seer", "Bearer none")}
    summary = (tmp_path / "trace-review/summary.md").read_text("utf-8")
    assert summary.startswith("## ❌ Trace: regression")
    opinion = "  - Opinion of model-org-seer, blind: different. it starts further right."
    assert f"**In the description, by a second opinion**\n\n- {SENTENCE}\n{opinion}" in summary
    assert "claimed but not seen. Round corners" in summary
    assert "<img" not in summary


def test_reviewers_learn_nothing_that_they_should_not(asked):
    def told(role):
        return " ".join(question.context + question.text for question in asked if question.role == role)

    assert SENTENCE not in told("blind")
    assert SENTENCE in told("critic")
    assert DESCRIPTION not in told("blind") + told("critic")
    blind = [question for question in asked if question.role == "blind"]
    assert len({question.text for question in blind}) == 1
    assert len({question.png for question in blind}) == 5
    assert sorted(question.right for question in blind) == [(), *[("different",)] * 2, *[("same",)] * 2]


@pytest.mark.parametrize("habit", [0, -1])
def test_a_reviewer_that_always_says_the_same_is_set_aside(run, server, tmp_path, habit):
    server.answer = lambda question: question.choices[habit]
    reviewed = by_model(run, tmp_path, server)

    assert [standing.status for standing in reviewed.standings] == ["unreliable"] * 3
    assert (choices(reviewed), reviewed.unseen) == ([], ())
    assert "It is unreliable, and its opinions are set aside." in (tmp_path / "summary.md").read_text("utf-8")


@pytest.mark.parametrize("failure", [429, 307, b"<html>", b'{"choices": []}', b'{"choices": [{"message": {}}]}'])
def test_a_failure_costs_one_opinion_and_only_that_is_asked_again(run, server, tmp_path, monkeypatch, failure):
    monkeypatch.setenv(KEY_VARIABLE, "a-long-secret-key")
    server.answer = lambda q: failure if (q.role, q.finding) == ("critic", 0) else honest(q)
    told = []
    assert choices(by_model(run, tmp_path, server, told)) == ["different", "yes"]
    assert sum("got no answer" in line for line in told) == 1
    assert "a-long-secret-key" not in "".join(told)
    assert {request[::2] for request in server.requests} == {("/v1/chat/completions", "Bearer a-long-secret-key")}

    server.answer, server.requests = honest, []
    assert choices(by_model(run, tmp_path, server)) == ["different", "partly", "yes"]
    assert len(server.requests) == 1


def test_a_reply_that_never_comes_costs_one_opinion(run, server, asked, tmp_path):
    by_model(run, tmp_path, server)
    lost = next(question for question in asked if (question.role, question.finding) == ("blind", 0))
    (tmp_path / f"blind/answers/model-org-seer/{lost.name}.txt").unlink()
    server.answer = lambda _: None
    assert choices(by_model(run, tmp_path, server, timeout_s=0.05)) == ["partly", "yes"]


def test_a_rate_limit_is_waited_out(run, server, tmp_path):
    server.answer = lambda question: 429 if len(server.requests) == 1 else honest(question)
    assert [one.controls_right + one.unanswered for one in by_model(run, tmp_path, server, retries=1).standings] == [
        4
    ] * 3


def test_answers_outlast_an_interruption(run, server, asked, tmp_path):
    def interrupt(line):
        if line.startswith("Question 3 "):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        review(ReviewJob(run, tmp_path / "out", run / "pr.md", Endpoint(server.url, "org/seer")), interrupt)
    by_model(run, tmp_path / "out", server)
    assert len(server.requests) == len(asked)


def test_an_endpoint_that_refuses_everything_is_given_up(run, server, tmp_path):
    server.answer = lambda _: 401
    with pytest.raises(TraceError, match="answered nothing"):
        by_model(run, tmp_path, server)
    assert len(server.requests) == 5


def test_the_folder_route_needs_no_client(run, asked, server, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "openai", None)
    job, told = ReviewJob(run, tmp_path, run / "pr.md"), []
    assert review(job, told.append).standings == ()
    named = {question.name: question for question in asked}
    for role in ROLES:
        (answers := tmp_path / role / "answers/Ada").mkdir(parents=True)
        for name in re.findall(r"^## (\w+)$", (tmp_path / role / "brief.md").read_text("utf-8"), re.M):
            question = named[name]
            assert question.png is None or (tmp_path / role / f"{name}.png").read_bytes() == question.png
            if not (role == "description" and question.right == ("no",)):
                vague = (role, question.finding) == ("critic", 0)
                (answers / f"{name}.txt").write_text("Not confirmed" if vague else honest(question), "utf-8")
    reviewed = review(job, told.append)

    assert [standing.status for standing in reviewed.standings] == ["reliable", "reliable", "unchecked"]
    assert choices(reviewed) == ["different"]
    (warning,) = told
    assert "does not start with confirmed or partly or refuted" in warning
    with pytest.raises(TraceError, match=r"trace-ui\[review\]"):
        by_model(run, tmp_path, server)


def test_a_timing_card_has_several_moments_and_masks_apply(tmp_path):
    write_run([judged(tmp_path, scenario(mask=[{"x": 100, "y": 70, "width": 30, "height": 30}]))], tmp_path)
    ((_, card),) = carded(tmp_path)

    assert len({moment.ms for moment in card.moments}) >= 5
    assert all((picture[24:54, 24:54] == 128).all() for moment in card.moments for picture in moment[1:])
    assert not (card.moments[0].before == 128).all()


def test_a_comparison_is_masked_too_and_its_inputs_must_be_the_same(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = np.full((120, 200, 3), 255, np.uint8)
    before[40:50, 100:110] = (1, 2, 3)
    cv2.imwrite("a.png", before)
    cv2.imwrite("b.png", cv2.rectangle(before, (60, 40), (90, 60), (0, 160, 0), -1))
    (tmp_path / "intent.json").write_text('{"mask": [{"x": 100, "y": 40, "width": 10, "height": 10}]}')
    compare(Compare(tmp_path / "a.png", tmp_path / "b.png", tmp_path / "compared", intent=tmp_path / "intent.json"))
    job = ReviewJob(tmp_path / "compared", tmp_path / "out", pictures_url="https://ci.test/a (1)")
    (one,) = review(job, print).findings

    ((_, card),) = carded(job.folder)
    colours = {tuple(pixel) for picture in card.moments[0][1:] for pixel in picture.reshape(-1, 3)}
    assert colours == {(255, 255, 255), (128, 128, 128), (0, 160, 0)}
    assert f"](https://ci.test/a%20%281%29/{one.finding.proof})" in (job.out / "summary.md").read_text("utf-8")
    assert (job.out / one.finding.proof).is_file()
    cv2.imwrite("a.png", before)
    with pytest.raises(TraceError, match=r"a\.png has changed"):
        review(job, print)


def test_a_video_s_card_shows_who_moves_first_whenever_the_recording_began(tmp_path):
    """It slides in 400 ms later, and so rests 400 ms less before it slides out."""
    before = film(tmp_path / "a.mp4", Build(), size=(480, 304))
    after = film(tmp_path / "b.mp4", Build(delay_ms=400), size=(480, 304), lead_ms=500)
    compare(Compare(before, after, tmp_path / "compared"))

    def slid_in(card, side):
        return [float((moment[side][..., 2] < 100).mean()) for moment in card.moments]

    (_, enters), (_, leaves) = carded(tmp_path / "compared")
    (old_in, new_in), (old_out, new_out) = ([slid_in(card, side) for side in (1, 2)] for card in (enters, leaves))
    rest = old_in[-1]
    assert (old_in[0], new_in[3], new_in[-1]) == pytest.approx((0, 0, rest), abs=0.01)
    assert old_in[3] > rest / 2
    assert (old_out[3], new_out[0], old_out[-1]) == pytest.approx((rest, rest, 0), abs=0.01)
    assert new_out[3] < rest / 2


def test_two_runs_can_be_reviewed(tmp_path):
    for name, offset_px in (("a", 0), ("b", 80)):
        (tmp_path / name).mkdir()
        write_run([judged(tmp_path / name, offsets=(None, offset_px))], tmp_path / name)
    diff, _ = compare(Compare(tmp_path / "a", tmp_path / "b", tmp_path / "compared"))
    cards = carded(tmp_path / "compared")

    assert len(cards) == len(diff.findings) > 0
    assert all(any((one.before != one.after).any() for one in card.moments) for _, card in cards)


def test_bad_input_is_named(run, tmp_path):
    write_run([judged(tmp_path, frames=False)], tmp_path)
    (tmp_path / "empty.md").write_text("\n")
    job = ReviewJob(run, tmp_path / "out")
    for change, words in [
        ({"folder": tmp_path}, "compared no frames"),
        ({"folder": tmp_path / "none"}, "holds no readable report.json"),
        ({"out": run}, "would replace the report"),
        ({"description": tmp_path / "empty.md"}, "is no description"),
    ]:
        with pytest.raises(TraceError, match=words):
            review(ReviewJob(**vars(job) | change), print)
    assert "both --endpoint and --model" in one_message(trace(tmp_path, "review", run, "--model", "seer"))
    assert "Give an address" in one_message(trace(tmp_path, "review", run, "--pictures-url", "pictures"))
    assert not job.out.exists()
