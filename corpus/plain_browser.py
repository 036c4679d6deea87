"""Checks findings in a plain browser in real time: `python -m corpus.plain_browser BUILD SCENARIO...`.

No driver of Trace's runs it, and nothing touches its clock. Only the measuring code and the checks are Trace's.
Exits 1 unless each scenario breaks a requirement there. A busy machine bends the timing, so each gets three tries.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

from msgspec import convert
from msgspec.json import decode
from playwright.sync_api import Browser, Error, Page, Route, ViewportSize, sync_playwright

from corpus.plain_firefox import plain_firefox
from corpus.plain_webkit import plain_webkit
from corpus.sites import CORPUS, ESBUILD
from trace_ui.builds.resolve import resolve_build
from trace_ui.builds.urls import join
from trace_ui.checks.judge import judge
from trace_ui.driver.chromium.locate import find_browser
from trace_ui.explore.saving import moved
from trace_ui.page.scripts import page_targets
from trace_ui.recording.model import FRAME_MS, ActionRecord, Capture, Keystroke, PageError, Recording, Sample
from trace_ui.runner.runner import Runner
from trace_ui.scenario.actions import Action
from trace_ui.scenario.browsers import DEFAULT_ENGINE, ENGINES, Engine
from trace_ui.scenario.load import load_scenario
from trace_ui.scenario.model import Scenario
from trace_ui.scenario.network import find_rule

TRIES = 3
_START_MS = 20_000
_LOAD_MS = 700
_END_MS = 2500
_BIRTH = {"now": 0, "seed": 0, "cause": -1}


@contextmanager
def plain_browser(engine: Engine = DEFAULT_ENGINE) -> Iterator[Browser]:
    if other := {"firefox": plain_firefox, "webkit": plain_webkit}.get(engine):
        with other() as browser:
            yield browser
        return
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_browser(), ignore_default_args=["--hide-scrollbars"])


def broken_in(browser: Browser, scenario: Scenario, url: str) -> dict[str, str]:
    """For each kind that breaks, its first message."""
    recording = record(browser, scenario, url)
    return {one.kind: found.message for one in scenario.requirements for found in judge(one, recording).violations[:1]}


def confirm(browser: Browser, scenario: Scenario, url: str, kind: str | None = None) -> str | None:
    """How that kind, or any, breaks. None if it never does."""
    tries = (broken_in(browser, scenario, url) for _ in range(TRIES))
    return next((words for broken in tries for name, words in broken.items() if kind in (None, name)), None)


def record(browser: Browser, scenario: Scenario, url: str) -> Recording:
    size = scenario.viewport
    viewport: ViewportSize = {"width": size.width, "height": size.height}
    with browser.new_context(viewport=viewport, storage_state=scenario.storage_state, bypass_csp=True) as context:
        page = context.new_page()
        config = {"targets": page_targets(scenario), "watchesObstacles": True, "live": True, "birth": _BIRTH}
        page.add_init_script(f"((config) => {{{_script()}}})({json.dumps(config)})")
        errors: list[tuple[str, bool]] = []
        page.on("pageerror", lambda error: errors.append((f"{error.name}: {error.message}", False)))
        page.on("console", lambda message: errors.extend([(message.text, True)] * (message.type == "error")))
        page.route("**/*", partial(_answer, page, scenario))
        page.goto(join(url, scenario.path))
        for expression in scenario.expressions():
            page.evaluate(f"void __plain.expressions.push((target, targets, visible) => (\n{expression}\n))")
        # A large app draws itself long after its document has loaded.
        for first in [one for one in (*scenario.setup, *scenario.actions) if one.target][:1]:
            with suppress(Error):
                page.wait_for_function("(name) => __plain.has(name)", arg=first.target, timeout=_START_MS)
        page.wait_for_timeout(_LOAD_MS)
        for action in scenario.setup:
            _do(page, -1, action)
        page.evaluate("__plain.log.length = 0, __plain.start()")
        page.wait_for_function("__plain.log.length > 1")
        early = len(errors)
        for index, action in enumerate(scenario.actions):
            _do(page, index, action)
        page.wait_for_timeout(max([_END_MS, *(min(one.horizon_ms(), 20_000) for one in scenario.requirements)]))
        recording = _recording(scenario, page.evaluate("__plain.log"))
    # When an error came is only known as far as whether the actions had begun.
    begun = recording.actions[0].frame + 1 if recording.actions else 0
    recording.errors = [PageError(begun * (n >= early), text, logged=logged) for n, (text, logged) in enumerate(errors)]
    return recording


@cache
def _script() -> str:
    return subprocess.check_output([*ESBUILD, CORPUS / "plain_browser.js"], encoding="utf-8")


def _answer(page: Page, scenario: Scenario, route: Route) -> None:
    rule = find_rule(scenario.network, route.request.method, route.request.url)
    # The session may be over before a slow answer is due.
    with suppress(Error):
        page.wait_for_timeout(rule.delay_ms if rule else 0)
        if rule.fail if rule else route.request.method != "GET":
            route.abort()
        elif rule is None or rule.only_delays:
            route.continue_()
        else:
            body = json.dumps(rule.json_body) if rule.has_json else rule.body or ""
            route.fulfill(status=rule.status or 200, headers=rule.headers, body=body)


def _do(page: Page, index: int, action: Action) -> None:
    focuses = action.kind in ("focus", "type")
    if action.effect == "watches":
        page.evaluate("__plain.note({began: {}, ended: true})")
        page.wait_for_timeout(action.takes_ms)
        return
    aim = "(args) => { const began = __plain.aim(...args); __plain.note({began}); return began }"
    aimed = page.evaluate(aim, [index, action.target, action.nth, focuses])
    if aimed["outcome"] != "missing":
        if focuses:
            page.evaluate("(args) => __plain.focus(...args)", [action.target, action.nth])
        _input(page, action, aimed.get("point"))
    page.evaluate(
        "(keys) => __plain.note({ended: true, typed: keys ? __plain.typed() : null})", action.device == "keyboard"
    )


def _input(page: Page, action: Action, point: tuple[float, float]) -> None:
    mouse = page.mouse
    if action.kind in ("click", "dblclick"):
        mouse.click(*point, click_count=1 + (action.kind == "dblclick"))
    elif action.kind in ("hover", "move"):
        place = (action.x, action.y) if action.kind == "move" else point
        mouse.move(*place, steps=max(round(action.takes_ms / FRAME_MS), 1))
    elif action.kind == "drag":
        mouse.move(*point)
        mouse.down()
        page.wait_for_timeout(action.ms)
        mouse.move(point[0] + action.dx, point[1] + action.dy)
        mouse.up()
    elif action.kind == "press":
        page.keyboard.press(action.key)
    elif action.kind == "type":
        page.keyboard.type(str(action.text), delay=action.delay_ms)
    elif action.kind == "scroll" and action.target:
        mouse.move(*point)
        mouse.wheel(action.dx, action.dy)
    elif action.kind == "scroll":
        page.evaluate("(by) => scrollBy(...by)", [action.dx, action.dy])
    elif action.kind == "resize":
        page.set_viewport_size({"width": action.width, "height": action.height})
    elif action.kind != "focus":
        raise SystemExit(f"The plain browser cannot {action.words()}.")


def _recording(scenario: Scenario, log: list[dict[str, Any]]) -> Recording:
    """A frame that the browser missed repeats the one before, so that frames still count time."""
    samples: list[Sample] = []
    actions: list[ActionRecord] = []
    began: dict[str, Any] = {}
    for entry in log:
        if "sample" in entry:
            sample = decode(entry["sample"], type=Sample)
            samples += samples[-1:] * (round((entry["ms"] - log[0]["ms"]) / FRAME_MS) - len(samples))
            samples.append(samples[-1] if samples and samples[-1] == sample else sample)
        if "began" in entry:
            began = entry["began"] | {"frame": len(samples) - 1}
        if "ended" in entry:
            action, frame = scenario.actions[len(actions)], began["frame"]
            keys = () if entry.get("typed") is None else (Keystroke(frame, entry["typed"]),)
            end = max(len(samples) - 1, frame + 1) if action.takes_ms else frame + 1
            actions.append(convert(began | {"kind": action.kind, "endFrame": end, "keystrokes": keys}, ActionRecord))
    capture = Capture("plain", sys.platform, "", "portable")
    return Recording(scenario=scenario, capture=capture, samples=samples, actions=actions, quiet_frame=len(samples) - 1)


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m corpus.plain_browser", description=__doc__)
    parser.add_argument("build", metavar="BUILD")
    parser.add_argument("scenarios", nargs="+", type=Path, metavar="SCENARIO")
    parser.add_argument("--browser", choices=ENGINES, help="the engine, in place of each scenario's")
    given, unconfirmed = parser.parse_args(), 0
    with Runner(1) as runner, runner.batch([resolve_build(given.build)]) as batch, ExitStack() as stack:
        started = cache(lambda engine: stack.enter_context(plain_browser(engine)))
        for path in given.scenarios:
            scenario = moved(load_scenario(path), path.parent, Path())
            words = confirm(started(given.browser or scenario.context.browser), scenario, batch.builds[0].url)
            unconfirmed += words is None
            print(f"{path.name}: {words or f'NOT SEEN in {TRIES} tries'}")
    return int(unconfirmed > 0)


if __name__ == "__main__":
    sys.exit(main())
