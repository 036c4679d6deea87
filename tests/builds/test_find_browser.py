import importlib.resources
import sys

import pytest

from trace_ui.driver.chromium.locate import find_browser

CACHE = {"darwin": "Library/Caches", "win32": "AppData/Local"}.get(sys.platform, ".cache")


@pytest.mark.parametrize(
    ("variables", "folder"),
    [
        ({"PLAYWRIGHT_BROWSERS_PATH": "0"}, "playwright/driver/package/.local-browsers"),
        ({"PLAYWRIGHT_BROWSERS_PATH": "browsers"}, "work/browsers"),
        ({}, f"home/{CACHE}/ms-playwright"),
    ],
)
def test_variables_mean_what_they_mean_to_playwright(tmp_path, monkeypatch, variables, folder):
    empty = ("TRACE_BROWSER", "PLAYWRIGHT_BROWSERS_PATH", "XDG_CACHE_HOME", "LOCALAPPDATA", "INIT_CWD")
    homes = dict.fromkeys(("HOME", "USERPROFILE"), str(tmp_path / "home"))
    for name, value in (dict.fromkeys(empty, "") | homes | variables).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(importlib.resources, "files", lambda package: tmp_path / package)
    shell = "chromium_headless_shell-1/any/headless_shell"
    for place in (folder, "work/0", "work/ms-playwright"):
        (tmp_path / place / shell).parent.mkdir(parents=True)
        (tmp_path / place / shell).touch()
    monkeypatch.chdir(tmp_path / "work")
    assert find_browser() == tmp_path / folder / shell
