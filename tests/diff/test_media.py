import struct
import zlib
from fractions import Fraction
from itertools import combinations

import av
import cv2
import numpy as np
import pytest
from PIL import Image, ImageCms, ImageDraw, PngImagePlugin

from corpus.benchmarks.diff_films import Build, film
from trace_ui.commands.compare import Compare, compare
from trace_ui.diff.media import read_video
from trace_ui.diff.media.read_image import kind_of_image, read_images
from trace_ui.diff.media.read_video import video_frames
from trace_ui.diff.media.video import open_videos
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
    (still,) = read_images(tmp_path / "a.png")
    assert np.array_equal(still.picture, expected)
    assert not still.lossy


def test_a_jpeg_is_lossy_and_upright_whatever_its_name(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(np.rot90(COLOURS[..., ::-1])).save(tmp_path / "a.png", "JPEG", exif=exif, quality=95)
    (still,) = read_images(tmp_path / "a.png")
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
        kind_of_image(tmp_path / "bad.png") and read_images(tmp_path / "bad.png")


@pytest.mark.parametrize("suffix", [".webm", ".mp4"])
def test_a_video_that_is_cut_short_is_refused(tmp_path, suffix):
    path = film(tmp_path / f"a{suffix}", Build(), size=(320, 240))
    assert [round(ms) for ms, _ in video_frames(path)][:3] == [0, 40, 80]
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(TraceError, match=r"cut short|not a readable"):
        list(video_frames(path))


def test_a_video_that_is_too_long_is_refused_before_decoding(tmp_path, monkeypatch):
    monkeypatch.setattr(read_video, "MAX_VIDEO_MS", 1000)
    with pytest.raises(TraceError, match="too long"):
        next(video_frames(film(tmp_path / "a.mp4", Build(), size=(320, 240))))


def test_a_playlist_is_not_followed(tmp_path):
    film(tmp_path / "a.mp4", Build(), seconds=0.2, size=(320, 240))
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile a.mp4\n")
    with pytest.raises(TraceError, match="not a readable"):
        next(video_frames(tmp_path / "list.mp4"))


def labels(before, after):
    return [each.label for each in compare(Compare(before, after, before.parent / "out")).diff.findings]


def screen(ink=(51, 51, 51), paper=(255, 255, 255), left=20):
    image = Image.new("RGB", (320, 200), paper)
    pen = ImageDraw.Draw(image)
    pen.text((12, 10), "Your account\nManage the settings of your team here.", ink, font_size=16)
    pen.rectangle((left, 130, left + 90, 180), (220, 40, 60))
    pen.rectangle((240, 130, 300, 180), (30, 180, 60))
    return image


def video(path, picture, *, codec="libx264", pix_fmt="yuv420p", prepare=None, options=None, **conversion):
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, 25, options)
        stream.height, stream.width, stream.pix_fmt = *np.shape(picture)[:2], pix_fmt
        frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
        frame = frame.reformat(format=pix_fmt, **conversion)
        if prepare:
            prepare(stream)
        for frame.pts in range(10):
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def saved(path, image, **settings):
    if path.suffix in (".mp4", ".webm"):
        return video(path, image, codec="libx264" if path.suffix == ".mp4" else "libvpx")
    image.save(path, **settings)
    return path


@pytest.mark.parametrize("suffix", [".jpg", ".webp", ".avif", ".mp4", ".webm"])
def test_a_faint_change_all_over_shows_through_compression(tmp_path, suffix):
    def found(old, new):
        return set(labels(saved(tmp_path / f"a{suffix}", screen(**old)), saved(tmp_path / f"b{suffix}", screen(**new))))

    assert found({}, {"ink": (68, 68, 68)}) == {"lighter"}
    assert found({"ink": "#eee", "paper": "#111"}, {"ink": "#ddd", "paper": "#111"}) == {"darker"}
    assert found({}, {"paper": (246, 246, 246)}) == {"darker"}
    assert found({}, {"paper": "ivory"}) == {"changed"}
    assert found({}, {"ink": (68, 68, 68), "left": 32}) == {"lighter", "moved"}


@pytest.mark.parametrize("colours", [{}, {"ink": "#eee", "paper": "#111"}, {"ink": "#1040c0"}])
def test_encodings_of_one_picture_are_the_same(tmp_path, colours):
    kinds = [(".png", 100), (".jpg", 70), (".jpg", 95), (".webp", 70), (".avif", 70)]
    paths = [saved(tmp_path / f"{quality}{suffix}", screen(**colours), quality=quality) for suffix, quality in kinds]
    assert [pair for pair in combinations(paths, 2) if labels(*pair)] == []


@pytest.mark.parametrize("suffix", [".webp", ".png", ".avif", ".gif"])
def test_an_animated_image_is_a_video_to_its_last_frame(tmp_path, suffix):
    def animation(name, last_left):
        frames = [screen(left=left) for left in (20, 40, 60, last_left)]
        settings = {"append_images": frames[1:], "duration": [400, 40, 40, 600], "quality": 90}
        return saved(tmp_path / f"{name}{suffix}", frames[0], save_all=True, **settings)

    assert [round(ms) for ms, _ in video_frames(animation("a", 80))] == [0, 400, 440, 480, 1080]
    assert labels(animation("a", 80), animation("b", 80)) == []
    assert labels(animation("a", 80), animation("b", 92)) == ["moved"]


def wide_profile():
    """The primaries of Display P3, written over those of sRGB."""
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    primaries = {
        b"rXYZ": (0.5151, 0.2412, -0.0011),
        b"gXYZ": (0.292, 0.6922, 0.0419),
        b"bXYZ": (0.1571, 0.0666, 0.7841),
    }
    for tag, xyz in primaries.items():
        (offset,) = struct.unpack_from(">I", profile, profile.index(tag) + 4)
        struct.pack_into(">3i", profile, offset + 8, *(round(part * 65536) for part in xyz))
    return bytes(profile)


def test_colours_are_compared_as_their_profiles_show_them(tmp_path):
    (tmp_path / "wide.icc").write_bytes(wide_profile())
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB"))
    converted = ImageCms.profileToProfile(screen(), srgb, str(tmp_path / "wide.icc"))

    def differ(*sides):
        paths = (saved(tmp_path / f"{at}.png", image, icc_profile=tag) for at, (image, tag) in enumerate(sides))
        return bool(labels(*paths))

    plain, red, duller_red = screen(), screen(paper="#f00"), screen(paper="#fe0000")
    assert not differ((plain, None), (converted, wide_profile()))
    assert not differ((converted, wide_profile()), (plain, srgb.tobytes()))
    assert not differ((plain, None), (plain, b"no profile"))
    assert differ((plain, None), (plain, wide_profile()))
    assert differ((Image.new("RGB", (40, 40), "red"), None), (Image.new("RGB", (40, 40), "red"), wide_profile()))
    assert differ((red, wide_profile()), (duller_red, wide_profile()))
    assert differ((red, None), (duller_red, srgb.tobytes()))


def test_cmyk_and_a_png_s_gamma(tmp_path):
    plain = saved(tmp_path / "a.png", screen())
    assert labels(plain, saved(tmp_path / "b.jpg", screen().convert("CMYK"), quality=95)) == []
    linear = PngImagePlugin.PngInfo()
    linear.add(b"gAMA", struct.pack(">I", 100_000))
    (still,) = read_images(saved(tmp_path / "c.png", Image.new("L", (4, 4), 56), pnginfo=linear))
    assert np.unique(still.picture).tolist() == [128]


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_a_video_is_turned_as_a_player_turns_it(tmp_path, turns, mirrored):
    stored = np.rot90(np.fliplr(screen()) if mirrored else screen(), -turns)
    turned = video(tmp_path / "b.mp4", stored, prepare=lambda s: s.set_display_rotation(90 * turns, hflip=mirrored))
    assert labels(video(tmp_path / "a.mp4", screen()), turned) == []


def test_a_video_s_pixels_need_not_be_square(tmp_path):
    def narrow(stream):
        stream.codec_context.sample_aspect_ratio = Fraction(1, 2)

    wide = video(tmp_path / "b.mp4", screen().resize((640, 200), Image.Resampling.NEAREST), prepare=narrow)
    assert labels(video(tmp_path / "a.mp4", screen()), wide) == []


@pytest.mark.parametrize(("matrix", "levels"), [("ITU709", "MPEG"), ("ITU709", "JPEG"), ("ITU601", "JPEG")])
@pytest.mark.parametrize(("codec", "suffix"), [("libx264", ".mp4"), ("libvpx-vp9", ".webm")])
def test_a_video_s_matrix_and_range_count(tmp_path, codec, suffix, matrix, levels):
    tags = {"colorspace": "bt709" if matrix == "ITU709" else "smpte170m", "color_range": levels.lower()}
    conversion = {"dst_colorspace": matrix, "dst_color_range": levels}
    tagged = video(tmp_path / f"b{suffix}", screen(), codec=codec, options=tags, **conversion)

    (opened,) = open_videos([tagged])
    assert np.abs(opened.picture(9)[150, [60, 180, 270], ::-1] - [[220, 40, 60], [255] * 3, [30, 180, 60]]).max() <= 4
    assert np.abs(opened.timeline().thumbs[0, 38, 68, ::-1] - [30, 180, 60]).max() <= 4
    assert labels(video(tmp_path / "a.mp4", screen()), tagged) == []


@pytest.mark.parametrize(("old", "new"), [("#00e", "#551a8b"), ("#2563eb", "#7c3aed"), ("#d00", "#a33")])
def test_text_in_another_colour_shows_through_compression(tmp_path, old, new):
    assert labels(saved(tmp_path / "a.jpg", screen(old)), saved(tmp_path / "b.jpg", screen(new)))


@pytest.mark.parametrize("size", [(1280, 720), (640, 400), (390, 844)])
def test_videos_of_common_sizes(tmp_path, size):
    before, after = (video(tmp_path / f"{left}.mp4", screen(left=left).crop((0, 0, *size))) for left in (20, 32))
    assert labels(before, after) == ["moved"]
