"""Gets a browser if the machine has none. With --with-window, also what the tests need: a visible window, git-lfs."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress

import psutil

DOWNLOAD_TIMEOUT_S = 120


def have_browser(*options: str) -> bool:
    found = subprocess.run([sys.executable, "-m", "trace_ui.driver.chromium.locate", *options], capture_output=True)
    if found.returncode or sys.platform != "linux":
        return found.returncode == 0
    # On a bare Linux, Playwright's download lacks the system libraries that Debian's package brings.
    return subprocess.run([found.stdout.strip(), "--version"], capture_output=True).returncode == 0


def playwright_install(name: str) -> bool:
    print(f"Downloading Playwright's {name}", flush=True)
    command = [sys.executable, "-m", "playwright", "install", name]
    download = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    try:
        if download.wait(DOWNLOAD_TIMEOUT_S) == 0:
            return True
    except psutil.TimeoutExpired:
        for process in (*download.children(recursive=True), download):
            with suppress(psutil.Error):
                process.kill()
    print("The download failed.", flush=True)
    return False


def apt_install(*packages: str) -> bool:
    if not shutil.which("apt-get"):
        return False
    print(f"Installing {' and '.join(packages)} with apt-get", flush=True)
    apt = [*(["sudo"] if os.geteuid() else []), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    # One unreachable source fails the update, although the others may have what is needed.
    subprocess.run([*apt, "update"])
    install = [*apt, "install", "--yes", "--no-install-recommends", *packages]
    return subprocess.run(install, stdout=subprocess.DEVNULL).returncode == 0


def main() -> None:
    downloads = True
    if not have_browser():
        downloads = playwright_install("chromium-headless-shell")
        if not (downloads and have_browser()):
            apt_install("chromium-headless-shell", "fonts-dejavu-core")
        if not have_browser():
            sys.exit("No browser could be installed. Install Chromium or Chrome, then run make again.")
    if "--with-window" in sys.argv:
        if sys.platform == "linux" and not (shutil.which("Xvfb") and shutil.which("xdotool")):
            apt_install("xvfb", "xdotool")
        if not shutil.which("git-lfs"):
            apt_install("git-lfs")
        if not have_browser("--headed") and not (
            downloads and playwright_install("chromium") and have_browser("--headed")
        ):
            apt_install("chromium")


if __name__ == "__main__":
    main()
