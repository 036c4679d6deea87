"""One headless Firefox, with a fresh profile."""

import os
import shutil
import subprocess
import sys
from functools import cached_property
from importlib import resources
from itertools import count
from pathlib import Path
from typing import Final

from trace_ui.driver.firefox.locate import SETTING, find_browser
from trace_ui.driver.process import BrowserProcess
from trace_ui.driver.protocol import Driver, Setup
from trace_ui.driver.transport import CallBack
from trace_ui.errors import BrowserGoneError

_ENVIRONMENT = {"MOZ_CRASHREPORTER_DISABLE": "1", "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1", "MOZ_HEADLESS": "1"}


class Browser(BrowserProcess):
    engine: Final = "firefox"
    controls_frames = True
    sandboxed = True

    def __init__(self, *, headed: bool = False) -> None:
        super().__init__(find_browser(headed=headed), SETTING)
        self._containers = count(1)
        profile = self.folder / "profile"
        # The sandbox of a page's process lets it read this folder of the profile.
        application = self._write_application(profile / "chrome")
        link = CallBack()
        # Or Firefox would leave files in the user's home and in the system's temporary folder.
        homes = dict.fromkeys(("TMPDIR", "TMP", "MOZ_APP_DATA"), str(self.folder))
        command = [str(self.path), "--app", str(application), "--headless", "--no-remote", "--profile", str(profile)]
        with (self.folder / "log").open("wb") as log:
            link.process = subprocess.Popen(
                command + ["--wait-for-browser"] * (sys.platform == "win32"),
                env={**os.environ, **_ENVIRONMENT, **homes, **link.environment},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._adopt(link)

    @cached_property
    def version(self) -> str:
        """Reading it connects, so it comes before any other use."""
        found = self.call("describe")
        if found["missing"]:
            raise self.unfit(found["missing"])
        return f"Firefox/{found['version']}"

    def open(self, setup: Setup) -> Driver:
        # Imported here, so that a browser can start before the rest of Trace has loaded.
        from trace_ui.driver.firefox.driver import FirefoxDriver

        _ = self.version
        driver = FirefoxDriver(self, setup)
        try:
            driver.begin(next(self._containers))
        except BaseException:
            driver.close()
            raise
        return driver

    def unfit(self, missing: list[str]) -> BrowserGoneError:
        return BrowserGoneError(
            f"Trace can't control this Firefox ({self.path}), which lacks {', '.join(missing)}. "
            f"Set {SETTING} to Firefox 153 ESR."
        )

    def _write_application(self, folder: Path) -> Path:
        with resources.as_file(resources.files(__package__) / "app") as source:
            shutil.copytree(source, folder, copy_function=shutil.copyfile)
        (defaults := folder / "defaults/preferences").mkdir(parents=True)
        (folder / "preferences.js").rename(defaults / "trace.js")
        return folder / "application.ini"
