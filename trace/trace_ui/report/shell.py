"""The commands that Trace prints for the user to run."""

import os
import shlex
import subprocess
from collections.abc import Sequence
from pathlib import Path


def shell_line(words: Sequence[str]) -> str:
    """The words as a command for this system's shell."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def run_command(scenario: Path, candidate: str, baseline: str | None) -> str:
    return shell_line(
        ["trace", "run", str(scenario), *(["--baseline", baseline] if baseline else []), "--candidate", candidate]
    )
