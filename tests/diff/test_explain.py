from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image, ImageDraw

from corpus.benchmarks.diff_maps import outcome
from corpus.benchmarks.diff_pairs import WORDS, Pair, displaced, page, shifted_pair, smooth_field, town, warped_pair
from trace_ui.diff.pixels.arrays import Box
from trace_ui.diff.pixels.explain import explain

ROWS = ("Apples and pears", "Bread, sliced", "Cheese platter", "Dried figs")


def screen(rows=ROWS, card=(400, 60), width=120, fill=(37, 99, 235), title="Save 3", stroke=0, scroll=0, paper=246):
    """A header, a list that scrolls under it, and a card."""
    image = Image.new("RGB", (640, 400), (paper,) * 3)
    pen = ImageDraw.Draw(image)
    for index, row in enumerate(rows):
        top = 60 + 44 * index - scroll
        pen.rectangle((20, top, 300, top + 36), "white", (200, 200, 200))
        pen.text((32, top + 10), row, "black", font_size=15)
    if card:
        pen.rounded_rectangle((*card, card[0] + width - 1, card[1] + 69), 6, fill)
        pen.text((card[0] + 16, card[1] + 24), title, "white", font_size=16, stroke_width=stroke)
    pen.rectangle((0, 0, 640, 40), (30, 50, 70))
    return np.array(image)[..., ::-1].copy()


def jpeg(picture, quality):
    return cv2.imdecode(cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], cv2.IMREAD_COLOR)


def told(found):
    return sorted((each.label, each.dx, each.dy) if each.label == "moved" else (each.label,) for each in found)


CASES = {
    "moved": ({"card": (400, 68)}, [("moved", 0, 8)]),
    "moved far": ({"card": (480, 280)}, [("moved", 80, 220)]),
    "resized": ({"width": 160}, [("resized",)]),
    "removed": ({"card": None}, [("removed",)]),
    "another colour": ({"fill": (22, 163, 74)}, [("changed",)]),
    "darker": ({"fill": (26, 69, 165)}, [("darker",)]),
    "one digit": ({"title": "Save 8"}, [("changed",)]),
    "bolder inside a move": ({"card": (400, 68), "stroke": 1}, [("changed",), ("moved", 0, 8)]),
    "row inserted": ({"rows": ("New at the top", *ROWS)}, [("added",), ("moved", 0, 44)]),
    "row deleted": ({"rows": ROWS[1:]}, [("moved", 0, -44), ("removed",)]),
    "two at once": ({"card": (388, 60), "rows": (*ROWS, "Eggs")}, [("added",), ("moved", -12, 0)]),
}


@pytest.mark.parametrize("lossy", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_labels(name, lossy):
    changes, expected = CASES[name]
    before, after = screen(), screen(**changes)
    found = explain(jpeg(before, 80), jpeg(after, 90), 10) if lossy else explain(before, after)
    assert told(found) == expected


def test_equal_pictures_and_compression_noise_give_nothing():
    assert explain(screen(), screen()) == []
    assert explain(jpeg(screen(), 70), jpeg(screen(), 92), 10) == []


def test_regions_are_the_whole_thing_in_its_new_place():
    (moved,) = explain(screen(), screen(card=(408, 60)))
    (resized,) = explain(screen(), screen(width=160))
    assert moved.box.overlap(Box(408, 60, 528, 130)) > 0.9
    assert (resized.was, resized.box) == (Box(400, 60, 520, 130), Box(400, 60, 560, 130))


def test_one_level_in_one_pixel_is_seen():
    after = screen()
    after[300, 500, 0] -= 1
    assert [each.box for each in explain(screen(), after)] == [Box(500, 300, 501, 301)]


def test_content_that_scrolls_under_a_header_only_moved():
    rows = [f"Order {number * 7919} for {ROWS[number % 4]}" for number in range(14)]
    assert told(explain(screen(rows, card=None), screen(rows, card=None, scroll=70))) == [("moved", 0, -70)]


def test_a_copy_is_added_not_moved():
    after = screen()
    after[250:320, 400:520] = after[60:130, 400:520]
    assert told(explain(screen(), after)) == [("added",)]


def test_a_shift_of_part_of_a_pixel_is_a_move():
    before = screen(rows=())
    after = cv2.warpAffine(before, np.float32([[1, 0, 0.5], [0, 1, 0]]), (640, 400), borderMode=cv2.BORDER_REPLICATE)
    assert told(explain(before, after)) == [("moved", 0.5, 0)]


@pytest.mark.parametrize(
    "ground", [lambda: np.full((600, 960, 3), 255, np.uint8), lambda: town(np.random.default_rng(0))[0]]
)
def test_a_box_20_levels_darker_is_found(ground):
    before, after = ground(), ground()
    after[200:400, 300:500] = cv2.subtract(after[200:400, 300:500], (20, 20, 20, 0))
    (found,) = explain(before, after)
    assert (found.label, found.box) == ("darker", Box(300, 200, 500, 400))
    assert found.gain == pytest.approx(after[200:400, 300:500].mean() / before[200:400, 300:500].mean(), abs=0.03)


def test_an_inverted_theme_is_one_finding():
    assert told(explain(screen(), 255 - screen())) == [("changed",)]


def test_unrelated_pictures_are_not_explained_as_a_warp():
    found = explain(town(np.random.default_rng(1))[0], page(np.random.default_rng(1))[0])
    assert found
    assert all(each.label != "moved" for each in found)


@pytest.mark.parametrize("scene", ["town", "grid city"])
@pytest.mark.parametrize("seed", [4004, 4007, 4011])
def test_a_removed_street_stands_alone_on_a_shifted_map(scene, seed):
    assert outcome(shifted_pair(scene, seed), 6) == (True, 0)


@pytest.mark.parametrize(("scene", "seed"), [("town", 4000), ("grid city", 4003), ("grid city", 4019)])
def test_a_removed_street_is_found_on_a_warped_map(scene, seed):
    found, false_regions = outcome(warped_pair(scene, seed), 34)
    assert found
    assert false_regions <= 2


@pytest.mark.parametrize("seed", [1011, 1015])
def test_a_word_replaced_by_one_of_its_length_is_found_on_a_warped_page(seed):
    assert outcome(warped_pair("page", seed), 34) == (True, 0)


@pytest.mark.parametrize("seed", [1010, 1058, 1061])
def test_a_gap_that_scaling_leaves_in_a_hairline_is_no_change(seed):
    assert outcome(warped_pair("page", seed), 34) == (True, 0)


def test_a_hairline_that_is_gone_altogether_is_found_on_a_warped_page():
    rng = np.random.default_rng(1010)
    plain = page(rng)[0]
    ruled = cv2.line(plain.copy(), (350, 360), (600, 360), (128, 128, 128))
    after = displaced(plain, smooth_field(rng, 30), cv2.INTER_NEAREST)
    assert outcome(Pair(ruled, after, plain), 34)[0]


def small_print(left=0):
    """Light lines of text, close together on a dark ground, as a lossy codec leaves them."""
    image = Image.new("RGB", (420, 200), (30, 30, 30))
    rng, pen = np.random.default_rng(0), ImageDraw.Draw(image)
    for row in range(10):
        pen.text((20 + left * (row == 5), 8 + 18 * row), " ".join(rng.choice(WORDS, 6)), (190,) * 3, font_size=13)
    return cv2.imdecode(cv2.imencode(".jpg", np.array(image), [cv2.IMWRITE_JPEG_QUALITY, 85])[1], cv2.IMREAD_COLOR)


def test_another_small_word_in_a_video_is_no_move():
    before, after = np.vsplit(cv2.imread(str(Path(__file__).with_name("replaced_word.png"))), 2)
    assert [each.label for each in explain(before, after, 10)] == ["changed"]


def test_a_line_that_moves_amid_small_print_does_not_take_its_neighbours_along():
    (moved,) = explain(small_print(), small_print(left=-4), 10)
    assert (moved.label, moved.dx, moved.dy) == ("moved", -4, 0)
    assert moved.box.height < 2 * 18


def test_any_two_different_pictures_give_a_finding_inside_the_picture():
    rng = np.random.default_rng(0)
    for _ in range(60):
        height, width = rng.choice([1, 2, 7, 40, 97, 130], 2)
        before = cv2.resize(
            rng.integers(0, 256, (*rng.integers(1, 20, 2), 3), np.uint8), (width, height), interpolation=0
        )
        after = np.roll(before, rng.integers(-9, 9, 2), (0, 1))
        after[rng.integers(height), rng.integers(width)] += 90
        found = explain(before, after)
        assert found
        assert all(each.box.within(Box.of(after)).area for each in found)
        explain(before, after, 10)


def test_faint_outlines_tell_of_a_move_when_all_the_bold_content_changed():
    def toasts(lower_px, stroke):
        shadows = np.full((300, 480, 3), 255, np.uint8)
        tops = [top + lower_px for top in (40, 108, 176)]
        for top in tops:
            cv2.rectangle(shadows, (60, top + 4), (416, top + 58), (225,) * 3, -1)
        image = Image.fromarray(cv2.GaussianBlur(shadows, (0, 0), 6))
        pen = ImageDraw.Draw(image)
        for top in tops:
            pen.rounded_rectangle((60, top, 416, top + 54), 8, "white", (237,) * 3)
            pen.text((76, top + 20), "Draft saved", "black", font_size=13 + stroke, stroke_width=stroke)
        return jpeg(np.array(image), 90)

    assert told(explain(toasts(0, 0), toasts(8, 1), 10)) == [("changed",)] * 3 + [("moved", 0, 8)]


def test_text_that_shows_between_moved_things_has_not_changed():
    def stack(lower_px):
        image = Image.new("RGB", (480, 320), (22, 24, 29))
        pen = ImageDraw.Draw(image)
        pen.rounded_rectangle((80, 10, 360, 300), 8, outline=(85,) * 3)
        for top in range(100, 280, 19):
            pen.text((92, top), f"Parcel {top * 7919} leaves the depot", (221,) * 3, font_size=16)
        for top in (80, 148, 216):
            pen.rounded_rectangle((60, top + lower_px, 416, top + lower_px + 53), 8, (58, 63, 74), (102,) * 3)
            pen.text((76, top + lower_px + 20), f"Draft {top} saved", "white", font_size=13)
        return jpeg(np.array(image), 92)

    assert told(explain(stack(0), stack(8), 10)) == [("moved", 0, 8)]


def test_a_box_that_a_moved_panel_covers_less_is_not_resized():
    def panel(lower_px):
        image = Image.new("RGB", (480, 360), (240,) * 3)
        pen = ImageDraw.Draw(image)
        pen.rectangle((120, 20, 330, 200), "white", (150,) * 3)
        for top in range(200, 330, 19):
            pen.text(
                (10, top),
                f"Parcel {top * 7919} leaves the depot on a weekday, and soon after that",
                "black",
                font_size=15,
            )
        pen.rounded_rectangle((90, 110 + lower_px, 360, 250 + lower_px), 10, "white", (90,) * 3)
        pen.text((106, 126 + lower_px), "Filter orders\nOnly those that are late", "black", font_size=16)
        return np.array(image)

    assert told(explain(panel(0), panel(12))) == [("moved", 0, 12)]
