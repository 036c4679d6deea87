"""Shell commands from a manifest: run, waited for, and stopped with everything that they started."""

import http.client
import os
import re
import socket
import ssl
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO
from urllib.parse import quote, urlsplit

from trace_ui.builds.family import Family, run_shell
from trace_ui.builds.resolve import Build
from trace_ui.builds.urls import without_credentials
from trace_ui.errors import TraceError

ANSWER_TIMEOUT_MS = 60_000
BUILD_TIMEOUT_MS = 900_000

_POLL_S = 0.05
_TAIL_BYTES = 4000
_TAIL_LINES = 15
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")
# A proxy's ways of saying that the app behind it is not up yet.
_NOT_READY = (502, 503, 504)


@dataclass(frozen=True)
class _Running:
    label: str
    line: str
    log: IO[bytes]
    process: subprocess.Popen[bytes]
    family: Family

    def failure(self, what: str) -> TraceError:
        self.log.seek(max(self.log.seek(0, os.SEEK_END) - _TAIL_BYTES, 0))
        lines = _COLOUR_CODE.sub("", self.log.read().decode(errors="replace")).strip().splitlines()[-_TAIL_LINES:]
        output = "".join(f"\n  {line.expandtabs()}" for line in lines)
        message = f"{self.label}: `{self.line}` {what}" + (f" Its output ended with:{output}" if output else "")
        return TraceError(without_credentials(message))


def run_build_command(build: Build, folder: Path, environment: dict[str, str] | None = None) -> None:
    """Run the source's "build" to its end."""
    if build.source.build:
        _run_to_end(build, build.source.build, folder, environment or dict(os.environ), lambda: False)


def run_reset_command(build: Build, url: str, stopped: Callable[[], bool]) -> None:
    """Run the source's "reset" to its end, or until nobody waits for it any more."""
    if build.source.reset:
        parts = urlsplit(url)
        port = str(parts.port or (443 if parts.scheme == "https" else 80))
        _run_to_end(build, build.source.reset.replace("{port}", port), build.folder, dict(os.environ), stopped)


def _run_to_end(
    build: Build, line: str, folder: Path, environment: dict[str, str], stopped: Callable[[], bool]
) -> None:
    timeout_s = (build.source.timeout_ms or BUILD_TIMEOUT_MS) / 1000
    deadline = time.monotonic() + timeout_s
    with _start(build.label, line, folder, environment) as running:
        # Nobody can answer a prompt, so let it fail at once.
        if running.process.stdin:
            running.process.stdin.close()
        while (code := running.process.poll()) is None and not stopped():
            if time.monotonic() > deadline:
                raise running.failure(f'did not end within {timeout_s:g} s. If it needs longer, raise "timeoutMs".')
            time.sleep(_POLL_S)
        if code:
            raise running.failure(f"failed with exit code {code}.")


@contextmanager
def run_server(build: Build, command: str, folder: Path) -> Iterator[str]:
    """Start the command, and yield its URL once that answers."""
    port = str(_free_port())
    url = (build.source.url or "http://localhost:{port}/").replace("{port}", port)
    if _status(url) is not None:
        raise TraceError(
            f"{build.label}: something already answers at {without_credentials(url)}, and it may be another build. "
            "Stop it, or use {port} in the command."
        )
    timeout_s = (build.source.timeout_ms or ANSWER_TIMEOUT_MS) / 1000
    deadline = time.monotonic() + timeout_s
    environment = {**os.environ, "PORT": str(urlsplit(url).port or port)}
    with _start(build.label, command.replace("{port}", port), folder, environment) as running:
        while _status(url) in (None, *_NOT_READY):
            # With code 0 it may have left its server in the background.
            if (code := running.process.poll()) or (code == 0 and not running.family.living()):
                raise running.failure(f"ended with exit code {code} before {url} answered.")
            if time.monotonic() > deadline:
                raise running.failure(
                    f"did not answer at {url} within {timeout_s:g} s. "
                    'Pass it {port}, give its "url", or raise "timeoutMs".'
                )
            time.sleep(_POLL_S)
        yield url


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


def _status(url: str) -> int | None:
    parts = urlsplit(url)
    host = parts.hostname or ""
    if parts.scheme == "https":
        # This only asks whether the server is up, and a development server signs its own certificate.
        unverified = ssl.create_default_context()
        unverified.check_hostname, unverified.verify_mode = False, ssl.CERT_NONE
        connection: http.client.HTTPConnection = http.client.HTTPSConnection(
            host, parts.port, timeout=5, context=unverified
        )
    else:
        connection = http.client.HTTPConnection(host, parts.port, timeout=5)
    with closing(connection), suppress(OSError, http.client.HTTPException):
        connection.request("GET", quote(parts.path, safe="/%") or "/", headers={"Accept": "text/html"})
        return connection.getresponse().status
    return None


@contextmanager
def _start(label: str, line: str, folder: Path, environment: dict[str, str]) -> Iterator[_Running]:
    # BROWSER keeps development servers from opening a window.
    with tempfile.TemporaryFile("a+b") as log, run_shell(line, folder, {"BROWSER": "none", **environment}, log) as ran:
        yield _Running(label, line, log, *ran)
