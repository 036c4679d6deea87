"""Reads a Playwright trace. Nothing is unpacked to disk."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any

from trace_ui.errors import TraceError
from trace_ui.replay.network.matching import seconds
from trace_ui.replay.network.recorded import Entry, lines

VERSIONS = range(7, 11)
MAX_UNPACKED_BYTES = 2**30
_REMEDY = "Record it again, with Playwright's tracing on."

Json = dict[str, Any]


@dataclass
class Step:
    """One call of the test."""

    owner: str
    method: str
    params: Json
    title: str
    start_ms: float
    end_ms: float
    input_ms: float | None = None
    """When Playwright had done waiting for the element."""
    page: str | None = None
    failed: bool = False
    on_password: bool = False

    @property
    def is_assertion(self) -> bool:
        return self.method == "expect" or self.title.startswith("expect.")


@dataclass
class Exchange:
    entry: Entry
    request_headers: list[tuple[str, str]]
    whole: bool
    """Playwright leaves out the bodies of scripts."""


@dataclass
class Test:
    """What was done in one browser context."""

    header: Json
    steps: list[Step] = field(default_factory=list)
    popups: dict[str, float] = field(default_factory=dict)
    """When each window that the page opened came."""
    passwords: set[str] = field(default_factory=set)
    """What password fields were seen to hold."""
    has_snapshots: bool = False
    exchanges: list[Exchange] = field(default_factory=list)
    elsewhere: list[Step] = field(default_factory=list)
    """The steps in other contexts, and the assertions on the test's own values."""


def read_trace(path: Path) -> Test:
    try:
        with zipfile.ZipFile(path) as archive:
            _check_members(path, archive)
            return _read(path, archive)
    except (FileNotFoundError, PermissionError):
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError) as error:
        raise TraceError(f"{path} is damaged, or is not a zip file. {_REMEDY}") from error


def _check_members(path: Path, archive: zipfile.ZipFile) -> None:
    for name in archive.namelist():
        _check_inside(path, name)
    # zipfile reads no more of a member than it declares.
    if sum(one.file_size for one in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise TraceError(f"{path} unpacks to more than 1 GiB. Record a shorter test, or turn screenshots off.")


def _check_inside(path: Path, name: str) -> None:
    if PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts:
        raise TraceError(f"{path} names a file outside itself, {json.dumps(name[:100])}. {_REMEDY}")


def _events(archive: zipfile.ZipFile, name: str) -> Iterator[Json]:
    with archive.open(name) as file:
        yield from (json.loads(line) for line in file if line.strip())


def _read(path: Path, archive: zipfile.ZipFile) -> Test:
    tests: dict[str, Test] = {}
    calls: dict[str, Step] = {}
    assertions: dict[str, Step] = {}
    for name in (name for name in archive.namelist() if name.endswith(".trace")):
        events = _events(archive, name)
        header = next(events, {"version": VERSIONS[-1]})
        if header.get("version") not in VERSIONS:
            raise TraceError(
                f"{path} has trace format {json.dumps(header.get('version'))[:20]}, and Trace reads {VERSIONS[0]} to "
                f"{VERSIONS[-1]}. Record it with Playwright 1.49 to 1.66, or upgrade Trace."
            )
        test = Test(header)
        if header.get("origin") == "testRunner":
            assertions |= {key: step for key, step in _steps(test, events).items() if step.is_assertion}
        else:
            calls |= _steps(test, events)
            tests[name] = test
    visiting = {name: test for name, test in tests.items() if any(step.method == "goto" for step in test.steps)}
    if not visiting:
        raise TraceError(f"{path} holds no test that opens a page. Start tracing before the first page.goto().")
    name, test = max(visiting.items(), key=lambda pair: len(pair[1].steps))
    test.elsewhere = [step for other in tests.values() if other is not test for step in other.steps]
    test.elsewhere += [step for key, step in assertions.items() if key not in calls]
    if (network := name.removesuffix("trace") + "network") in archive.namelist():
        test.exchanges = [_exchange(path, archive, event["snapshot"]) for event in _events(archive, network)]
    return test


def _steps(test: Test, events: Iterator[Json]) -> dict[str, Step]:
    """Fills in the test. The steps are returned under the ids that the test runner knows them by."""
    steps: dict[str, Step] = {}
    known: dict[str, Step] = {}
    for event in events:
        step = steps.get(event.get("snapshot", event).get("callId"))
        match event["type"]:
            case "before":
                title, start_ms = event.get("title") or event.get("apiName") or "", float(event["startTime"])
                step = Step(event["class"], event["method"], event.get("params", {}), title, start_ms, start_ms)
                step.page = event.get("pageId")
                steps[event["callId"]] = known[event.get("stepId") or event["callId"]] = step
                test.steps.append(step)
            case "after" if step:
                step.end_ms, step.failed = float(event["endTime"]), bool(event.get("error"))
            case "log" if step:
                step.on_password |= bool(re.search(r'resolved to <input[^>]* type="password"', event["message"]))
                if re.match(r"\s*performing \w+ action", event["message"]):
                    step.input_ms = float(event["time"])
            case "frame-snapshot":
                test.has_snapshots = True
                for attributes in _password_fields(event["snapshot"]["html"]):
                    test.passwords.add(attributes.get("__playwright_value_", ""))
                    if step and "__playwright_target__" in attributes:
                        step.on_password = True
                if step:
                    step.page = step.page or event["snapshot"]["pageId"]
            case "event" if event["method"] == "page" and event["params"].get("openerPageId"):
                test.popups[event["params"]["pageId"]] = float(event["time"])
    test.passwords.discard("")
    return known


def _password_fields(root: Any) -> Iterator[Json]:
    """A node is its tag, its attributes and its children. One that has not changed refers to an earlier snapshot."""
    nodes = [root]
    while nodes:
        if isinstance(node := nodes.pop(), list) and len(node) > 1 and isinstance(node[1], dict):
            if node[1].get("type", "").lower() == "password" or "password" in node[1].get("autocomplete", ""):
                yield node[1]
            nodes += node[2:]


def _exchange(path: Path, archive: zipfile.ZipFile, saved: Json) -> Exchange:
    def content(holder: Json) -> bytes | None:
        if name := holder.get("_file") or (holder.get("_sha1") and f"resources/{holder['_sha1']}"):
            _check_inside(path, name)
            return archive.read(name) if name in archive.NameToInfo else None
        return holder["text"].encode(errors="replace") if holder.get("text") else None

    def headers(holder: Json) -> list[tuple[str, str]]:
        return [line for one in holder.get("headers", ()) for line in lines({one["name"]: one["value"]})]

    request, response = saved["request"], saved["response"]
    sent, body = content(request.get("postData") or {}), content(response["content"])
    entry = Entry(
        method=request["method"],
        url=request["url"],
        sent=None if sent is None else sent.decode(errors="replace"),
        sent_s=seconds(saved["startedDateTime"]),
        status=max(response["status"], 0),
        headers=headers(response),
        body=body or b"",
    )
    is_empty = entry.status in (204, 301, 302, 303, 307, 308) or response["content"].get("size") == 0
    return Exchange(entry, headers(request), entry.status not in (0, 101, 304) and (body is not None or is_empty))
