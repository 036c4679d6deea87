"""Pages, scenarios and media of any size. Each function writes one, and returns its path.

Their scenarios keep to what the first release could read, so that both versions get the same work.
"""

import json
from pathlib import Path
from typing import Any

import av
import numpy as np
from PIL import Image, ImageDraw

_MENU = """<!doctype html><meta charset="utf-8"><style>
body { font: 14px sans-serif; margin: 0; padding: 16px }
td { padding: 2px 8px }
#menu { position: absolute; z-index: 1; left: 16px; top: 44px; width: 160px; background: #fff; border: 1px solid #888;
  opacity: 0; visibility: hidden; transform: scale(.9); transform-origin: 0 0;
  transition: opacity .2s, transform .2s, visibility .2s }
#menu.open { opacity: 1; visibility: visible; transform: none }
#menu div { padding: 6px }
</style>
<button id="account" aria-haspopup="menu" aria-expanded="false">Account</button>
<div id="menu" role="menu" aria-label="Account menu">
  <div role="menuitem">Profile</div><div role="menuitem">Settings</div>
</div>
<script>
const show = (open) => (menu.classList.toggle("open", open), (account.ariaExpanded = open));
account.onclick = () => show(!menu.classList.contains("open"));
onkeydown = (event) => event.key === "Escape" && show(false);
</script>"""
SPINNER = """<style>@keyframes spin { to { rotate: 1turn } }</style>
<div style="margin: 200px; width: 32px; height: 32px; border: 4px solid #ccc; border-top-color: #06c;
  border-radius: 50%; animation: spin 1s linear infinite"></div>"""
CANVAS = """<canvas id="plot" width="600" height="300" style="margin: 120px"></canvas><script>
const pen = plot.getContext("2d");
requestAnimationFrame(function draw(ms) {
  pen.reset();
  for (let x = 0; x < 600; x += 4) pen.lineTo(x, 150 + 80 * Math.sin(x / 50 + ms / 317) * Math.cos(ms / 1013));
  pen.stroke();
  requestAnimationFrame(draw);
});
</script>"""
TICKER = """<span id="tick" style="position: fixed; right: 8px; top: 8px; width: 60px; height: 20px; contain: strict">
</span><script>let ticks = 0; setInterval(() => (tick.textContent = ticks++), 100)</script>"""
BY_CSS = {"button": "#account", "menu": "#menu"}
BY_ROLE = {"button": {"role": "button", "name": "Account"}, "menu": {"text": "Profile"}}
_CLICK = {"kind": "click", "target": "button"}


def table(elements: int) -> str:
    cells = "<td><span>Row {0}</span><td><a href='#r{0}'>Item {0}</a><td><b>{0}</b><td>ok<td><button>Edit {0}</button>"
    return "<table>" + "".join(f"<tr>{cells.format(row)}" for row in range(elements // 10)) + "</table>"


def cards(elements: int) -> str:
    """Deep instead of wide, with a shadow root in each."""
    card = (
        "<div><div><div><h3>Card {0}</h3><x-tag></x-tag><p><label><input type=checkbox> Done</label></div></div></div>"
    )
    tag = "constructor() { super().attachShadow({mode: 'open'}).innerHTML = '<i><b>new</b></i>' }"
    script = f"<script>customElements.define('x-tag', class extends HTMLElement {{ {tag} }})</script>"
    return script + "".join(card.format(number) for number in range(elements // 10))


def site(folder: Path, body: str = "") -> Path:
    """A menu button, and whatever else is given."""
    return _write(folder / "site" / "index.html", _MENU + body).parent


def module_site(folder: Path, modules: int) -> Path:
    """Each imports ten more, as on a development server that bundles nothing."""
    for number in range(modules):
        imports = (f'import "./m{child}.js";\n' for child in range(10 * number + 1, min(10 * number + 11, modules)))
        _write(folder / "site" / f"m{number}.js", "".join(imports) + f"export default {number};\n" + "// x\n" * 200)
    return site(folder, '<script type="module" src="m0.js"></script>')


def menu_scenario(folder: Path, *waits_ms: int, targets: dict[str, Any] = BY_CSS, name: str = "menu") -> Path:
    """A click on the button before each wait."""
    scenario = {
        "targets": targets,
        "requests": [{"key": "menu", "on": _CLICK, "state": "toggle"}],
        "actions": [action for ms in waits_ms or (400, 400) for action in (_CLICK, {"kind": "wait", "ms": ms})],
        "requirements": [
            {"kind": "latest-request-wins", "key": "menu"},
            {"kind": "focus-valid"},
            {"kind": "no-errors"},
        ],
    }
    return _write(folder / "scenarios" / f"{name}.scenario.json", json.dumps(scenario))


def menu_scenarios(folder: Path, count: int) -> Path:
    for number in range(count):
        menu_scenario(folder, 100 + 17 * number, 400, name=f"s{number}")
    return folder / "scenarios"


def board_scenario(folder: Path, seconds: int) -> Path:
    """For board.html: one click a second, each followed by 320 ms of motion."""
    scenario = {
        "actions": [{"kind": "click", "target": "shuffle"}, {"kind": "wait", "ms": 983}] * seconds,
        "requirements": [{"kind": "geometry-fits", "target": "card"}, {"kind": "focus-valid"}],
    }
    return _write(folder / "board.scenario.json", json.dumps(scenario))


def screenshots(folder: Path, height: int) -> list[Path]:
    """In the second, all below the first third has moved down."""
    paths = [folder / "before.png", folder / "after.png"]
    for path, shift_px in zip(paths, (0, 12), strict=True):
        _text_page(1280, height, shift_px).save(path)
    return paths


def videos(folder: Path, seconds: int) -> list[Path]:
    """A box slides back and forth, 8 px lower in the second."""
    paths, ground = [folder / "before.mp4", folder / "after.mp4"], np.asarray(_text_page(960, 540, 0))
    for path, top in zip(paths, (200, 208), strict=True):
        with av.open(str(path), "w") as file:
            stream = file.add_stream("libx264", 30, {"preset": "ultrafast"}, width=960, height=540)
            for number in range(seconds * 30):
                left = 100 + 20 * int(np.interp(number % 90, (15, 27, 60, 72), (0, 12, 12, 0)))
                pixels = ground.copy()
                pixels[top : top + 120, left : left + 240] = (0, 102, 204)
                file.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
            file.mux(stream.encode())
    return paths


def _text_page(width: int, height: int, shift_px: int) -> Image.Image:
    image = Image.new("RGB", (width, height), "white")
    for line, y in enumerate(range(20, height - 60, 28)):
        words = " ".join(f"{(line * 7919 + place * 104729) % 99991:x}" for place in range(18))
        ImageDraw.Draw(image).text((40, y + shift_px * (y > height / 3)), words, fill="#333", font_size=16)
    return image


def _write(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")
    return path
