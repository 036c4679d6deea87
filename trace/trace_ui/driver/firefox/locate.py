"""Finds Firefox."""

import os
import shutil
import sys
from pathlib import Path

from trace_ui.errors import TraceError

SETTING = "TRACE_FIREFOX"
_INSTALL = {"darwin": "brew install --cask firefox", "win32": "winget install Mozilla.Firefox"}


def find_browser(*, headed: bool = False) -> Path:
    """The setting wins, then what the machine has."""
    if setting := os.environ.get(SETTING):
        if found := shutil.which(os.path.expanduser(setting)):  # noqa: PTH111 - a bare command must stay one
            return Path(found)
        raise TraceError(f'{SETTING} is "{setting}", which is not a program. Point it at Firefox, or unset it.')
    places = ["firefox-esr", "firefox", "/Applications/Firefox.app/Contents/MacOS/firefox"]
    places += [f"{root}/Mozilla Firefox/firefox.exe" for root in filter(None, [os.environ.get("PROGRAMFILES")])]
    if found := next(filter(None, map(shutil.which, places)), None):
        return Path(found)
    command = _INSTALL.get(sys.platform, "sudo apt-get install firefox-esr")
    raise TraceError(f'No Firefox found. Run "{command}", or set {SETTING} to one.')
