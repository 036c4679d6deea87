import struct
import zlib

import cv2
import numpy as np
import pytest
from PIL import Image

from corpus.benchmarks.diff_films import Build, film
from trace_ui.diff.media import files
from trace_ui.diff.media.files import is_image, read_image, video_frames
from trace_ui.errors import TraceError

GREYS = np.tile(np.arange(0, 256, 4, dtype=np.uint8), (32, 1))
COLOURS = np.dstack([GREYS, GREYS[:, ::-1], GREYS // 2])


@pytest.mark.parametrize(
    ("save", "expected"),
    [
        (lambda path: Image.fromarray(GREYS).save(path), np.dstack([GREYS] * 3)),
        (lambda path: Image.fromarray(GREYS.astype(np.uint16) * 257).save(path), np.dstack([GREYS] * 3)),
        (lambda path: cv2.imwrite(str(path), COLOURS.astype(np.uint16) * 257), COLOURS),
        (lambda path: Image.fromarray(COLOURS[..., ::-1]).quantize(64).save(path), COLOURS),
        (lambda path: Image.fromarray(COLOURS[..., ::-1]).convert("RGBA").save(path), COLOURS),
        (lambda path: Image.fromarray(np.dstack([GREYS * 0, GREYS])).save(path), np.dstack([255 - GREYS] * 3)),
        (lambda path: Image.new("P", (64, 32)).save(path, transparency=0), np.full_like(COLOURS, 255)),
    ],
    ids=["grey", "16-bit grey", "16-bit colour", "palette", "opaque alpha", "grey and alpha", "clear palette"],
)
def test_every_kind_of_png_gives_what_a_browser_shows(tmp_path, save, expected):
    save(tmp_path / "a.png")
    still = read_image(tmp_path / "a.png")
    assert np.array_equal(still.picture, expected)
    assert not still.lossy


def test_a_jpeg_is_lossy_and_upright_whatever_its_name(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(COLOURS[..., ::-1])).save(tmp_path / "a.png", "JPEG", exif=exif, quality=95)
    still = read_image(tmp_path / "a.png")
    assert still.lossy
    assert np.abs(still.picture.astype(int) - COLOURS).max() < 12


def png_claiming(width, height):
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
        + chunk(b"IDAT", b"")
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"<html>", "not a readable image"),
        (cv2.imencode(".png", COLOURS)[1].tobytes()[:-80], "damaged or cut short"),
        (png_claiming(9000, 9000), "too large"),
        (png_claiming(100_000, 100_000), "too large"),
    ],
    ids=["empty", "text", "cut", "large", "huge"],
)
def test_a_bad_image_is_refused_by_name(tmp_path, content, message):
    (tmp_path / "bad.png").write_bytes(content)
    with pytest.raises(TraceError, match=rf"bad\.png.* {message}"):
        is_image(tmp_path / "bad.png") and read_image(tmp_path / "bad.png")


@pytest.mark.parametrize("suffix", [".webm", ".mp4"])
def test_a_video_that_is_cut_short_is_refused(tmp_path, suffix):
    path = film(tmp_path / f"a{suffix}", Build(), size=(320, 240))
    assert [round(ms) for ms, _ in video_frames(path)][:3] == [0, 40, 80]
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(TraceError, match=r"cut short|not a readable"):
        list(video_frames(path))


def test_a_video_that_is_too_long_is_refused_before_decoding(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "MAX_VIDEO_MS", 1000)
    with pytest.raises(TraceError, match="too long"):
        next(video_frames(film(tmp_path / "a.mp4", Build(), size=(320, 240))))


def test_a_playlist_is_not_followed(tmp_path):
    film(tmp_path / "a.mp4", Build(), seconds=0.2, size=(320, 240))
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile a.mp4\n")
    with pytest.raises(TraceError, match="not a readable"):
        next(video_frames(tmp_path / "list.mp4"))
