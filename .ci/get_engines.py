"""Gets the named engines, or else all but Chromium, from Debian's packages. It says which it could not."""

import sys
from contextlib import suppress
from pathlib import Path
from runpy import run_path

from trace_ui.driver import engines
from trace_ui.driver.webkit import locate as webkit
from trace_ui.errors import TraceError
from trace_ui.scenario.browsers import chosen_engines

PACKAGES = {
    "firefox": ("firefox-esr",),
    # With what it only recommends: drawing without a graphics card, video, and a font.
    "webkit": (*webkit.PACKAGES, "libgl1-mesa-dri", "libegl-mesa0", "gstreamer1.0-gl", "fonts-dejavu-core"),
}

apt_install = run_path(str(Path(__file__).with_name("get_browser.py")))["apt_install"]


def main() -> None:
    for engine in chosen_engines(sys.argv[1:] or list(PACKAGES)):
        with suppress(TraceError):
            engines.find(engine)
            continue
        if engine in PACKAGES:
            apt_install(*PACKAGES[engine])
        try:
            engines.find(engine)
        except TraceError as error:
            print(f"Skipped {engine}, which could not be installed. {error}", flush=True)


if __name__ == "__main__":
    try:
        main()
    except TraceError as error:
        sys.exit(str(error))
