"""The host, run by the system's Python with Trace's folder as its argument. It reads descriptor 3 and writes to 4.

It imports nothing of Trace's. The display and WebKit's processes end with it.
"""

import ctypes
import os
import signal
import socket
import struct
import subprocess
import sys
from functools import partial
from pathlib import Path

_SET_PARENT_DEATH_SIGNAL = 1
_HOMES = ("HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR")
_SETTINGS = {
    "GDK_BACKEND": "x11",
    "GTK_THEME": "Adwaita",
    "GTK_IM_MODULE": "gtk-im-context-simple",
    "GTK_OVERLAY_SCROLLING": "0",
    "WEBKIT_DMABUF_RENDERER_FORCE_SHM": "1",
    "LIBGL_ALWAYS_SOFTWARE": "1",
    "WEBKIT_SKIA_ENABLE_CPU_RENDERING": "1",
    # Nothing of the user's desktop is asked or told.
    "DBUS_SYSTEM_BUS_ADDRESS": "disabled:",
    "NO_AT_BRIDGE": "1",
    "GSETTINGS_BACKEND": "memory",
    "GIO_USE_VFS": "local",
    "GIO_USE_NETWORK_MONITOR": "base",
}
# WebKit would abort where its sandbox is not allowed, as in many containers.
_SANDBOX_TRIAL = "bwrap --unshare-all --ro-bind / / --proc /proc --dev /dev true"


def start_display(home: Path) -> None:
    """It lets in only those who can read the key."""
    fields = (b"", b"", b"MIT-MAGIC-COOKIE-1", os.urandom(16))
    (key := home / "key").write_bytes(b"\xff\xff" + b"".join(struct.pack(">H", len(one)) + one for one in fields))
    options = "-displayfd 1 -screen 0 1920x1080x24 -dpi 96 -nolisten tcp"
    # Killed with the group, it would leave its socket behind. So the system asks it to end when this process has.
    display = subprocess.Popen(
        ["Xvfb", *options.split(), "-auth", key],
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=partial(ctypes.CDLL(None).prctl, _SET_PARENT_DEATH_SIGNAL, int(signal.SIGTERM)),
    )
    # Loading it takes as long as the display's start.
    ctypes.CDLL("libwebkit2gtk-4.1.so.0")
    if not (number := display.stdout.readline().strip()):
        sys.exit("Xvfb did not start")
    os.environ.update(DISPLAY=f":{number}", XAUTHORITY=str(key))


def main() -> None:
    for descriptor in (3, 4):
        os.set_inheritable(descriptor, False)
    (home := Path(sys.argv[1], "home")).mkdir(mode=0o700)
    for name in [
        name for name in os.environ if name.startswith(("GDK_", "GTK_", "WEBKIT_", "WAYLAND_", "DBUS_", "AT_SPI_"))
    ]:
        del os.environ[name]
    os.environ.update(_SETTINGS | dict.fromkeys(_HOMES, str(home)))
    trial = subprocess.Popen(_SANDBOX_TRIAL, shell=True, stderr=subprocess.DEVNULL)
    start_display(home)
    # Or GLib would start a session bus. Naming a false one starts a proxy, whose socket needs a short path.
    os.environ["PATH"] = str(home)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    os.environ["WEBKIT_INSPECTOR_SERVER"] = f"127.0.0.1:{port}"

    import gi

    gi.require_versions({"Gdk": "3.0", "Gtk": "3.0", "WebKit2": "4.1", "Soup": "3.0"})
    from commands import Host

    Host(port, sandboxed=trial.wait() == 0).run()


main()
