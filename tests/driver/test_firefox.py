"""What only Firefox's driver has to see to. tests/conformance has the rest."""

import io
import re
from base64 import b64encode

import pytest
from PIL import Image

from tests.installed import need
from tests.replay.pages import clicked, notes, page, server
from trace_ui.driver.firefox import browser as firefox
from trace_ui.errors import BrowserGoneError


@pytest.fixture(scope="module")
def browser():
    need("firefox")
    with firefox.Browser() as started:
        yield started


def test_it_calls_nobody_and_leaves_the_users_own_profiles_alone(record, tmp_path, monkeypatch):
    need("firefox")
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("MOZ_LOG", "sync,nsSocketTransport:4,nsHostResolver:4")
    monkeypatch.setenv("MOZ_LOG_FILE", str(tmp_path / "network"))
    with firefox.Browser() as own:
        record(page(), clicked(50), browser=own)
    log = "".join(path.read_text(errors="replace") for path in tmp_path.glob("network*"))
    assert set(re.findall(r"(?:Resolving host \[|Init \[this=\w+ host=)([^\]: ]+)", log)) - {"localhost"} == {
        "127.0.0.1"
    }
    assert not [path for path in home.rglob("*") if "mozilla" in str(path.relative_to(home)) and path.is_file()]


def test_a_firefox_that_lacks_an_interface_is_refused_by_name(monkeypatch):
    need("firefox")
    lacking = firefox._LOAD_EXTENSION.replace("{", "{ delete CanvasRenderingContext2D.prototype.drawWindow;", 1)
    monkeypatch.setattr(firefox, "_LOAD_EXTENSION", lacking)
    with firefox.Browser() as own, pytest.raises(BrowserGoneError, match=r"lacks drawWindow\. Set TRACE_FIREFOX"):
        _ = own.version


def test_what_it_cannot_control_is_named(record):
    encoded = io.BytesIO()
    first, second = (Image.new("RGB", (4, 4), colour) for colour in ("red", "blue"))
    first.save(encoded, "GIF", save_all=True, append_images=[second], duration=100)
    code = f"""fetch('/saved', {{method: 'POST', keepalive: true}});
    img.src = URL.createObjectURL(new Blob([Uint8Array.fromBase64('{b64encode(encoded.getvalue()).decode()}')]));
    note(!!document.createElement('canvas').getContext('webgl'))"""
    with server({"/": page(code, "<img id=img>"), "/saved": "yes"}) as (url, _):
        recording = record(url, clicked(300), frames=True)
    named = " ".join(recording.unheld)
    assert "keepalive" in named and "animated image in a blob" in named
    assert notes(recording) == ["WebGL" not in named]
