"""One version of Trace behind one of its interfaces."""

import compileall
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from corpus.benchmarks.speed.meter import FailedError, Usage, measure

ROOT = Path(__file__).parents[3]
RELEASE = "0d33400"

Interface = Literal["CLI", "API"]

_API_CALL = "import json, sys, trace_ui; getattr(trace_ui, sys.argv[1])(sys.argv[2], **json.loads(sys.argv[3]))"


def check_out_release(folder: Path) -> Path:
    archive = subprocess.run(["git", "-C", ROOT, "archive", RELEASE, "trace"], check=True, capture_output=True)
    folder.mkdir()
    subprocess.run(["tar", "-xC", folder], input=archive.stdout, check=True)
    return folder


def compile_package(checkout: Path) -> None:
    """As installing does. Where Python may write no bytecode, each start would otherwise compile it all."""
    compileall.compile_dir(checkout / "trace", quiet=1)


@dataclass(frozen=True)
class Subject:
    checkout: Path
    interface: Interface
    folder: Path
    """For its inputs, its output and its cache. It starts empty."""

    def call(self, command: str, *arguments: object, **options: Any) -> Usage:
        """`options` are named as in the Python API."""
        options["out"] = self.folder / "out"
        if self.interface == "API":
            words = ["-c", _API_CALL, command, *arguments, json.dumps(options, default=str)]
        else:
            flags = (
                f"--no-{name}" if value is False else f"--{name.replace('_', '-')}={value}"
                for name, value in options.items()
            )
            words = ["-m", "trace_ui", command, *arguments, *flags]
        environment = {"PYTHONPATH": str(self.checkout / "trace"), "TRACE_CACHE_DIR": str(self.folder / "cache")}
        # A short search may leave a requirement unexercised. Its result tells that from an error.
        return measure([sys.executable, *words], environment, (0, 1, 2) if command == "fuzz" else (0, 1))

    def run(self, scenarios: Path, candidate: object, **options: Any) -> Usage:
        usage = self.call("run", scenarios, candidate=candidate, **options)
        if (report := self.read("report.json"))["verdict"] != "pass":
            raise FailedError(report["scenarios"][0]["summary"])
        return usage

    def read(self, name: str) -> Any:
        try:
            return json.loads((self.folder / "out" / name).read_bytes())
        except FileNotFoundError as error:
            raise FailedError(f"it wrote no {name}") from error
