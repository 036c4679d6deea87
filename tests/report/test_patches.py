import cv2
import msgspec
import numpy as np
import pytest

from trace_ui.errors import TraceError
from trace_ui.recording.pixels import decode
from trace_ui.report.html.patch_store import Patch, PatchStore
from trace_ui.report.html.patches import MAX_LAYERS, add_arriving, add_decoded, add_stored


def patches_of(patch_store):
    return [msgspec.json.decode(text, type=Patch) for text in patch_store.patches()]


def rebuilt(patch_store, number):
    width, height, layers = list(patch_store.pictures)[number]
    patches = patches_of(patch_store)
    canvas = np.zeros((height, width, 3), np.uint8)
    for x, y, patch_width, patch_height, image in (patches[layer] for layer in layers):
        canvas[y : y + patch_height, x : x + patch_width] = decode("patch", lambda _, image=image: image)
    return canvas


@pytest.mark.parametrize("seed", range(3))
def test_every_picture_comes_back_exactly_from_a_bounded_number_of_patches(seed):
    random = np.random.default_rng(seed)
    pictures = []
    for index in range(120):
        if index % 60 == 0:
            picture = random.integers(0, 256, (*random.integers(150, 260, 2), 3), np.uint8)
        picture = picture.copy()
        for _ in range(random.choice([0, 1, 1, 2, 3, 20], p=[0.1, 0.3, 0.3, 0.2, 0.08, 0.02])):
            picture[tuple(random.integers(0, picture.shape))] ^= 1
        pictures.append(picture)
    patch_store = PatchStore()

    numbers = add_decoded(patch_store, pictures, lossy=False)

    assert all(np.array_equal(rebuilt(patch_store, n), picture) for n, picture in zip(numbers, pictures, strict=True))
    assert max(len(layers) for _, _, layers in patch_store.pictures) <= MAX_LAYERS


def test_pictures_that_arrive_one_by_one_make_the_same_patch_store():
    def read(name):
        picture = np.zeros((32, 400, 3), np.uint8)
        picture[:, : int(name)] = 255
        return cv2.imencode(".png", picture)[1].tobytes()

    names = [str(width) for width in (*range(100), 5, 5, *range(50, 390))]
    at_once, one_by_one = PatchStore(), PatchStore()
    add_stored(at_once, names, read)
    add_arriving(one_by_one, iter(names), read)

    assert (at_once.named, at_once.pictures) == (one_by_one.named, one_by_one.pictures)
    assert patches_of(at_once) == patches_of(one_by_one)
    assert np.array_equal(rebuilt(at_once, at_once.named["300"]), decode("300", read))


def test_a_small_animation_on_a_photograph_stores_the_photograph_once():
    photograph = np.random.default_rng(0).integers(0, 256, (200, 320, 3), np.uint8)
    pictures = [photograph.copy() for _ in range(200)]
    for level, picture in enumerate(pictures):
        picture[32:48, 64:80] = level
    patch_store = PatchStore()

    add_decoded(patch_store, pictures, lossy=False)

    assert sum(len(patch.image) for patch in patches_of(patch_store)) < 1.2 * photograph.nbytes


def test_a_slow_fade_in_a_video_is_not_mistaken_for_noise():
    patch_store = PatchStore()
    numbers = add_decoded(patch_store, (np.full((32, 32, 3), level, np.uint8) for level in range(100)), lossy=True)

    assert rebuilt(patch_store, numbers[-1]).mean() == pytest.approx(99, abs=9)
    assert len(patches_of(patch_store)) < 20


@pytest.mark.parametrize("content", [b"", b"not a picture"])
def test_a_damaged_picture_is_an_error(content):
    with pytest.raises(TraceError, match="damaged"):
        decode("bad", lambda _: content)
