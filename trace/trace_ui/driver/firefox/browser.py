"""One headless Firefox, with a fresh profile."""

import json
import os
import shutil
import subprocess
import sys
from functools import cached_property
from importlib import resources
from typing import Final

from trace_ui.driver.connection import ProtocolError
from trace_ui.driver.firefox.bidi import WebSocket
from trace_ui.driver.firefox.locate import SETTING, find_browser
from trace_ui.driver.process import BrowserProcess
from trace_ui.driver.protocol import Driver, Setup
from trace_ui.errors import BrowserGoneError

_ENVIRONMENT = {"MOZ_CRASHREPORTER_DISABLE": "1", "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
# Mesa then draws WebGL with no display.
_ENVIRONMENT |= {"MOZ_WEBGL_FORCE_EGL": "1", "EGL_PLATFORM": "surfaceless", "LIBGL_ALWAYS_SOFTWARE": "1"}
_HOMES = ("TMPDIR", "TMP", "MOZ_APP_DATA", "MOZ_LOCAL_APP_DATA", "XDG_CONFIG_HOME")
_FLAGS = ["--headless", "--no-remote", "--remote-debugging-port=0", "--remote-allow-system-access"]
_PROMPTS = {"default": "accept", "file": "ignore"}
_EVENTS = ["browsingContext.downloadWillBegin", "browsingContext.downloadEnd"]
_LOAD_EXTENSION = """(folder) => {
  Services.io.getProtocolHandler("resource").QueryInterface(Ci.nsIResProtocolHandler)
    .setSubstitution("trace", Services.io.newURI(folder));
  return JSON.stringify(ChromeUtils.importESModule("resource://trace/parent/main.mjs").start(window));
}"""


class Browser(BrowserProcess):
    engine: Final = "firefox"
    controls_frames = True
    sandboxed = True

    def __init__(self, *, headed: bool = False) -> None:
        super().__init__(find_browser(headed=headed), SETTING)
        profile = self.folder / "profile"
        # The sandbox of a page's process lets it read this folder of the profile.
        self._extension = profile / "chrome" / "trace"
        with resources.as_file(resources.files(__package__) / "extension") as source:
            shutil.copytree(source, self._extension, copy_function=shutil.copyfile)
        (self._extension / "user.js").rename(profile / "user.js")
        # Or Firefox would leave files in the user's home and in the system's temporary folder.
        homes = dict.fromkeys(_HOMES, str(home := self.folder / "home"))
        home.mkdir()
        with (self.folder / "log").open("wb") as log:
            process = subprocess.Popen(
                [
                    str(self.path),
                    *_FLAGS,
                    "--profile",
                    str(profile),
                    *["--wait-for-browser"] * (sys.platform == "win32"),
                ],
                env={**os.environ, **_ENVIRONMENT, **homes},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self._adopt(WebSocket(process, profile))

    @cached_property
    def version(self) -> str:
        """Reading it connects, so it comes before any other use."""
        session = self.call("session.new", capabilities={"alwaysMatch": {"unhandledPromptBehavior": _PROMPTS}})
        try:
            self.call("session.subscribe", events=_EVENTS)
            [chrome, *_] = self.call("browsingContext.getTree", **{"moz:scope": "chrome"})["contexts"]
            loaded = self.call(
                "script.callFunction",
                functionDeclaration=_LOAD_EXTENSION,
                arguments=[{"type": "string", "value": f"{self._extension.as_uri()}/"}],
                target={"context": chrome["context"]},
                awaitPromise=False,
            )
        except ProtocolError as error:
            raise self.unfit([f"access to its own window ({error})"]) from error
        if "exceptionDetails" in loaded:
            raise self.unfit([f"an interface ({loaded['exceptionDetails']['text']})"])
        if missing := json.loads(loaded["result"]["value"]):
            raise self.unfit(missing)
        return f"Firefox/{session['capabilities']['browserVersion']}"

    def open(self, setup: Setup) -> Driver:
        # Imported here, so that a browser can start before the rest of Trace has loaded.
        from trace_ui.driver.firefox.driver import FirefoxDriver

        _ = self.version
        driver = FirefoxDriver(self, setup)
        return self._begun(driver, driver.begin)

    def unfit(self, missing: list[str]) -> BrowserGoneError:
        return BrowserGoneError(
            f"Trace can't control this Firefox ({self.path}), which lacks {', '.join(missing)}. "
            f"Set {SETTING} to Firefox 153 ESR."
        )
