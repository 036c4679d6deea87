"""One headless Chromium, set up so that nothing in it moves by itself."""

import os
import sys
from functools import cached_property
from typing import Final

from trace_ui.driver.chromium.context import BrowserContext
from trace_ui.driver.chromium.locate import SETTING, find_browser, is_headless_shell
from trace_ui.driver.pipes import Pipes
from trace_ui.driver.process import BrowserProcess
from trace_ui.driver.protocol import Driver, Setup
from trace_ui.errors import BrowserGoneError, TraceError

PORTABLE_SETTING = "TRACE_PORTABLE"

_QUIET = """
    --headless --no-first-run --no-default-browser-check --no-startup-window --disable-background-networking
    --disable-component-update --disable-sync --disable-extensions --disable-default-apps --disable-breakpad
    --disable-field-trial-config --disable-quic --no-pings --mute-audio --password-store=basic --use-mock-keychain
    --disable-dev-shm-usage --disable-hang-monitor --disable-ipc-flooding-protection
    --disable-background-timer-throttling --disable-backgrounding-occluded-windows --disable-renderer-backgrounding
    --allow-pre-commit-input --autoplay-policy=no-user-gesture-required
"""
# The same DOM must give the same pixels, whatever was drawn before and however busy the machine is.
_EXACT = """
    --disable-gpu --force-color-profile=srgb --font-render-hinting=none --disable-lcd-text
    --disable-partial-raster --disable-checker-imaging --disable-threaded-animation --disable-smooth-scrolling
    --disable-new-content-rendering-timeout --disable-back-forward-cache
    --disable-site-isolation-trials
    --blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4
"""
# Most pages are gone again before optimised code has paid for its making. A hot loop still gets there at once.
_LATE_OPTIMISING = "--invocation-count-for-maglev=5000 --invocation-count-for-turbofan=30000"
_FEATURES_OFF = (
    # Every iframe lives in the page's process, where one real frame paints them all.
    "IsolateOrigins site-per-process IsolateSandboxedIframes OriginKeyedProcessesByDefault "
    # What has been downloaded takes effect on the main thread, so an empty task queue means that it is done.
    "ScriptStreaming ScriptStreamingForNonHTTP BackgroundResourceFetch "
    # A storage state has one storage for each origin, which an iframe must get as a window does.
    "ThirdPartyStoragePartitioning "
    # Such scroll bars take no room, and fade on real time.
    "OverlayScrollbar FluentOverlayScrollbar "
    # These wait for a real frame, or for real time.
    "DeferRendererTasksAfterInput PaintHolding ThrottleMainFrameTo60Hz UseSurfaceLayerForVideo "
    "ResamplingScrollEvents FilteringScrollPrediction "
    "Translate MediaRouter OptimizationHints HttpsUpgrades AutofillServerCommunication LocalNetworkAccessChecks"
)


class Browser(BrowserProcess):
    """Starts at once and connects on first use, by one thread at a time. `close` may come from any thread."""

    engine: Final = "chromium"

    def __init__(self, *, portable: bool | None = None, headed: bool = False) -> None:
        """`portable` keeps to what every system and every kind of Chromium can do. `headed` is for a person to use."""
        if headed and sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
            raise TraceError("There is no display to open a window on. Record on a desktop, or use: trace init BUILD")
        super().__init__(find_browser(headed=headed), SETTING)
        self.headed = headed
        if portable is None:
            portable = os.environ.get(PORTABLE_SETTING, "").lower() not in ("", "0", "false", "no", "off")
        self.controls_frames = not portable and sys.platform != "darwin" and is_headless_shell(self.path)
        """Whether real frames run only on request, which is faster."""
        self.gone_frames: set[str] = set()
        """Those of the last replay. What they sent as they went is not the next one's to let through."""
        self._context: BrowserContext | None = None
        self._threaded = portable or sys.platform == "win32"
        # Chromium's sandbox does not start as root.
        self._launch(sandbox=sys.platform != "linux" or os.geteuid() != 0)

    @cached_property
    def version(self) -> str:
        """Reading it connects, so it comes before any other use."""
        try:
            # Each of these waits at its start, so that the clock gets in first.
            kinds = [{"type": kind} for kind in ("page", "service_worker", "shared_worker")]
            self.call("Target.setAutoAttach", autoAttach=True, waitForDebuggerOnStart=True, flatten=True, filter=kinds)
            if not self.headed:
                # For the whole browser, as a window that closes sends what was paused in its own session.
                self.call("Fetch.enable")
            return str(self.call("Browser.getVersion")["product"])
        except BrowserGoneError:
            with self._closing:
                # Most containers and recent Ubuntu deny the namespaces that the sandbox needs.
                if self._closed or not self.sandboxed or "sandbox" not in self.log().lower():
                    raise
                self._stop()
                self._launch(sandbox=False)
            return self.version

    def open(self, setup: Setup) -> Driver:
        # Imported here, so that a browser can start before the rest of Trace has loaded.
        from trace_ui.driver.chromium.driver import ChromiumDriver

        _ = self.version
        if not (self._context and self._context.renew(setup)):
            self._context = BrowserContext(self, setup)
        driver = ChromiumDriver(self, self._context, setup)
        return self._begun(driver, driver.open_first_window)

    def _launch(self, *, sandbox: bool) -> None:
        self.sandboxed = sandbox
        profile = self.folder / "profile"
        command = [str(self.path), *self._flags(), f"--user-data-dir={profile}", *["--no-sandbox"] * (not sandbox)]
        with (self.folder / "log").open("wb") as log:
            self._adopt(Pipes([*command, "--remote-debugging-pipe"], log, threaded=self._threaded))

    def _flags(self) -> list[str]:
        flags = [*_QUIET.split(), *_EXACT.split(), f"--disable-features={','.join(_FEATURES_OFF.split())}"]
        # WebGL in software. Without it, a page with a map or a 3D view does not start.
        flags.append("--enable-unsafe-swiftshader")
        if sys.platform == "darwin":
            # Cocoa takes this in place of the user's own setting, by which scroll bars may float and fade.
            flags += ["-AppleShowScrollBars", "Always"]
        if self.controls_frames:
            flags += ["--enable-begin-frame-control", "--run-all-compositor-stages-before-draw"]
            flags += ["--in-process-gpu", "--enable-features=NetworkServiceInProcess2"]
            # So a context's next window opens in the process that it has, which keeps what it has compiled.
            flags += ["--renderer-process-limit=1", f"--js-flags=--no-flush-bytecode {_LATE_OPTIMISING}"]
        elif self.headed:
            flags.remove("--headless")
        else:
            flags.append("--disable-frame-rate-limit")
        return flags

    def _explain_exit(self) -> str:
        if self.headed and not self._closed and "version" not in self.__dict__ and "display" in self.log().lower():
            return "The browser could not open a window. Check that DISPLAY names your screen."
        return super()._explain_exit()
