"""Finds the system's Python that has WebKitGTK, and the display that it needs."""

import os
import shutil
import sys
from pathlib import Path

from trace_ui.errors import TraceError

SETTING = "TRACE_WEBKIT_PYTHON"
PACKAGES = ("gir1.2-webkit2-4.1", "python3-gi", "python3-gi-cairo", "xvfb")
_PARTS = ("lib*/**/girepository-1.0/WebKit2-4.1.typelib", "lib*/python3*/*-packages/gi/_gi_cairo*")


def find_browser(*, headed: bool = False) -> Path:
    """The setting wins, then what the machine has."""
    if sys.platform != "linux":
        raise TraceError("No WebKit: Trace runs it only on Linux. Choose another browser.")
    setting = os.environ.get(SETTING)
    if setting and not shutil.which(setting):
        raise TraceError(f'{SETTING} is "{setting}", which is not a program. Point it at a Python, or unset it.')
    python = shutil.which(setting or "/usr/bin/python3")
    patterns = ((part.replace("**", "*"), part.replace("**/", "")) for part in _PARTS)
    whole = setting or all(any(any(Path("/usr").glob(one)) for one in either) for either in patterns)
    if not (python and whole and shutil.which("Xvfb")):
        raise TraceError(f'No WebKit found. Run "sudo apt-get install {" ".join(PACKAGES)}".')
    return Path(python)
