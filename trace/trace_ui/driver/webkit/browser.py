"""One host process, with its display."""

from functools import cached_property
from pathlib import Path
from typing import Final

from trace_ui.driver.pipes import Pipes
from trace_ui.driver.process import BrowserProcess
from trace_ui.driver.protocol import Driver, Setup
from trace_ui.driver.webkit.locate import SETTING, find_browser


class Browser(BrowserProcess):
    engine: Final = "webkit"
    controls_frames = False

    def __init__(self, *, headed: bool = False) -> None:
        super().__init__(find_browser(headed=headed), SETTING)
        command = [
            str(self.path),
            "-E",
            "-s",
            "-B",
            str(Path(__file__).with_name("host") / "start.py"),
        ]
        with (self.folder / "log").open("wb") as log:
            self._adopt(Pipes([*command, str(self.folder)], log, threaded=False))

    @cached_property
    def version(self) -> str:
        return f"WebKitGTK/{self.call('version')['version']}"

    @cached_property
    def sandboxed(self) -> bool:
        return bool(self.call("version")["sandboxed"])

    def open(self, setup: Setup) -> Driver:
        # Imported here, so that a browser can start before the rest of Trace has loaded.
        from trace_ui.driver.webkit.driver import WebKitDriver

        _ = self.version
        driver = WebKitDriver(self, setup)
        return self._begun(driver, driver.begin)
