"""Train the convolutional window test on generated pairs, and write its weights into the package.

pip install torch
python -m corpus.benchmarks.diff_train
"""

import time
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image, ImageDraw
from torch import nn

from corpus.benchmarks import diff_pairs as pairs
from trace_ui.diff.pixels import neural_net as shipped
from trace_ui.diff.pixels import resampling
from trace_ui.diff.pixels.arrays import Picture, Plane, distance, grow
from trace_ui.diff.pixels.neural_net import RADIUS, features

STEPS = 6000


def scribbled(picture: Picture, rng: np.random.Generator) -> Picture:
    """The picture with many lines, words and tinted boxes added, and patches copied over its own."""
    image = Image.fromarray(picture)
    pen = ImageDraw.Draw(image, "RGBA")
    for _ in range(60):
        x, y, dx, dy = rng.integers([0, 0, 8, -50], [pairs.WIDTH, pairs.HEIGHT, 60, 50]).tolist()
        paint = (*pairs.colour(rng, 0, 256), int(rng.choice([30, 80, 255])))
        match rng.integers(4):
            case 0:
                pen.line((x, y, x + dx, y + dy), paint, int(rng.integers(1, 9)))
            case 1:
                pen.text((x, y), str(rng.choice(pairs.WORDS)), paint, font_size=int(rng.integers(10, 20)))
            case 2:
                pen.rectangle((x, y, x + dx, y + abs(dy) // 2), paint)
            case _:
                image.paste(image.crop((x - dx, y - dy, x - dx + 50, y - dy + 26)), (x, y))
    return np.array(image)


def windows(seed: int) -> tuple[Plane, Plane]:
    """Windows from one pair that is out of register by up to a pixel, and whether each one's centre changed."""
    rng = np.random.default_rng(seed)
    before = (pairs.town, pairs.page)[seed % 2](rng)[0]
    before = scribbled(before, rng) if rng.random() < 0.3 else before
    edited = scribbled(before, rng)
    field, error = pairs.smooth_field(rng, 3), pairs.smooth_field(rng, rng.uniform(0.2, 1.4))
    after = pairs.displaced(edited, field, int(rng.choice([cv2.INTER_NEAREST, cv2.INTER_LINEAR, cv2.INTER_CUBIC])))
    if rng.random() < 0.2:
        after = cv2.imdecode(cv2.imencode(".jpg", after, [cv2.IMWRITE_JPEG_QUALITY, 90])[1], cv2.IMREAD_COLOR)
    one, other = pairs.displaced(before, field / 2), pairs.displaced(after, error - field / 2)
    change = distance(one, pairs.displaced(edited, field / 2))
    apart = distance(one, other)
    yes, no = (change > 10) & (apart > 6), ~grow(change > 2, 2) & (apart > 6)
    hard = no & (resampling.excess(one, other, 0.08) > 1)
    chosen = [rng.permutation(np.argwhere(mask))[:most] for mask, most in ((yes, 1500), (no, 2500), (hard, 1000))]
    rows, columns = np.concatenate(chosen).T
    source = np.pad(features(*((one, other) if seed % 4 < 2 else (other, one))), [(RADIUS,), (RADIUS,), (0,)], "edge")
    views = np.lib.stride_tricks.sliding_window_view(source, (2 * RADIUS + 1,) * 2, axis=(0, 1))
    return views[rows, columns].astype(np.float16), yes[rows, columns].astype(np.float32)


def train(steps: int) -> nn.Module:
    inputs, labels = (torch.from_numpy(np.concatenate(part)) for part in zip(*map(windows, range(120)), strict=True))
    layers: list[nn.Module] = []
    for channels_in, channels_out in ((6, 24), (24, 32), (32, 48), (48, 64)):
        layers += [nn.Conv2d(channels_in, channels_out, 3), nn.ReLU()]
    network = nn.Sequential(*layers, nn.Conv2d(64, 1, 1))
    optimiser = torch.optim.AdamW(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=steps)
    for step in range(steps):
        batch = torch.randint(len(labels), (256,))
        turned = inputs[batch].float().rot90(step % 4, (2, 3))
        loss = nn.functional.binary_cross_entropy_with_logits(network(turned).flatten(), labels[batch])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    return network


def main() -> None:
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.manual_seed(0)
    weights = [each.detach().numpy().astype(np.float16) for each in train(STEPS).parameters()]
    np.savez_compressed(Path(shipped.__file__).with_suffix(".npz"), *weights)
    print(f"{sum(each.size for each in weights)} parameters, {time.process_time():.0f} CPU-seconds")


if __name__ == "__main__":
    main()
