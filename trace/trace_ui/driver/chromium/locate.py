"""Finds a browser. Run as a module, it prints the path, or how to get one."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from importlib import resources
from pathlib import Path

from trace_ui.errors import TraceError

SETTING = "TRACE_BROWSER"
_SHELL_COMMANDS = ("chromium-headless-shell", "chrome-headless-shell")
_FULL_COMMANDS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
_SHELL_FILES = ("chrome-headless-shell", "chrome-headless-shell.exe", "headless_shell", "headless_shell.exe")
_FULL_FILES = ("chrome", "chrome.exe", "*.app/Contents/MacOS/*")


def find_browser(*, headed: bool = False) -> Path:
    """The setting wins, then Playwright's headless shell, then what the machine has. A shell can't be `headed`."""
    if setting := os.environ.get(SETTING):
        found = shutil.which(os.path.expanduser(setting))  # noqa: PTH111 - a bare command must stay one
        if found is None:
            raise TraceError(f'{SETTING} is "{setting}", which is not a program. Point it at Chromium, or unset it.')
        if not (headed and is_headless_shell(Path(found))):
            return Path(found)
    for path in _candidates(headed):
        if path.is_file():
            return path
    package = "chromium" if headed else "chromium-headless-shell"
    raise TraceError(
        f'No Chromium found. Run "{Path(sys.executable)} -m playwright install {package}", or set {SETTING} to one.'
    )


def is_headless_shell(path: Path) -> bool:
    return "headless" in path.name


def _candidates(headed: bool) -> Iterator[Path]:
    if not headed:
        yield from _from_playwright("chromium_headless_shell", _SHELL_FILES)
    for command in _FULL_COMMANDS if headed else (*_SHELL_COMMANDS, *_FULL_COMMANDS):
        if found := shutil.which(command):
            yield Path(found)
    for name in ("Chromium", "Google Chrome"):
        for folder in (Path("/Applications"), _home() / "Applications"):
            yield folder / f"{name}.app/Contents/MacOS/{name}"
    for variable in ("LOCALAPPDATA", "PROGRAMFILES", "PROGRAMFILES(X86)"):
        if root := os.environ.get(variable):
            yield from (Path(root, maker, "Application/chrome.exe") for maker in ("Chromium", "Google/Chrome"))
    yield from _from_playwright("chromium", _FULL_FILES)


def _from_playwright(package: str, files: tuple[str, ...]) -> Iterator[Path]:
    """Newest first. Playwright would tell the path itself, but only after half a second of starting Node."""
    installs = [path for path in _playwright_folder().glob(f"{package}-*") if re.search(r"-\d+$", path.name)]
    for install in sorted(installs, key=lambda path: -int(path.name.rpartition("-")[2])):
        for file in files:
            yield from install.glob(f"*/{file}")


def _playwright_folder() -> Path:
    """By Playwright's own rules, in which an empty variable is one that is not set."""
    setting = os.environ.get("PLAYWRIGHT_BROWSERS_PATH")
    if setting == "0":
        return Path(str(resources.files("playwright")), "driver/package/.local-browsers")
    caches = {
        "win32": os.environ.get("LOCALAPPDATA") or _home() / "AppData/Local",
        "darwin": _home() / "Library/Caches",
    }
    cache = caches.get(sys.platform) or os.environ.get("XDG_CACHE_HOME") or _home() / ".cache"
    return Path(os.environ.get("INIT_CWD", ""), setting or Path(cache, "ms-playwright")).absolute()


def _home() -> Path:
    return Path(os.path.expanduser("~"))  # noqa: PTH111 - Path.home() fails for a container's user with no home


if __name__ == "__main__":
    try:
        print(find_browser(headed="--headed" in sys.argv))
    except TraceError as error:
        sys.exit(str(error))
