"""Dark pages full of small text, each with a list that scrolls and a panel that opens over it."""

from collections.abc import Callable
from random import Random
from typing import NamedTuple

from corpus.benchmarks.diff_pairs import WORDS

_WORDS = [
    *WORDS,
    *("request", "value", "index", "cache", "worker", "queue", "return", "const", "error", "token", "build", "merge"),
    *("the", "and", "with", "from", "before", "after", "should", "never", "update", "record", "window", "config"),
]
_COLOURS = ["#569cd6", "#ce9178", "#dcdcaa", "#4ec9b0", "#c586c0", "#9cdcfe", "#6a9955", "#f47067"]
_MONO, _SANS = "'DejaVu Sans Mono', monospace", "'DejaVu Sans', sans-serif"


def _text(rng: Random, fewest: int, most: int) -> str:
    return " ".join(rng.choices(_WORDS, k=rng.randint(fewest, most)))


def _line(rng: Random, fewest: int, most: int, coloured: bool = False) -> str:
    """A run of words, in which a change can be planted."""
    words = _text(rng, fewest, most).split()
    styles = [f' style="color: {rng.choice(_COLOURS)}"' if coloured else "" for _ in words]
    spans = (f"<span{style}>{word}</span>" for style, word in zip(styles, words, strict=True))
    return f'<span class="line">{" ".join(spans)}</span>'


def _clock(rng: Random) -> str:
    return ":".join(f"{rng.randrange(limit):02}" for limit in (24, 60, 60))


class Look(NamedTuple):
    ground: str
    ink: str
    font: str
    css: str
    row: Callable[[Random, int], str]
    opens: str
    """The panel's style while it is shut."""


_SLIDE, _RISE, _FADE = "translate: 320px 0", "translate: 0 560px", "opacity: 0; translate: 0 24px"

LOOKS = {
    "editor": Look(
        "#1e1e1e",
        "#d4d4d4",
        f"13px/19px {_MONO}",
        "small { display: inline-block; width: 40px; color: #858585 }",
        lambda rng, n: f"<div><small>{n + 1}</small>{'&nbsp;' * 4 * rng.randrange(3)}{_line(rng, 4, 11, True)};</div>",
        _SLIDE,
    ),
    "log": Look(
        "#0b0c0e",
        "#e6e6e6",
        f"12px/17px {_MONO}",
        "b { color: #73bf69 } small { color: #8e8e8e }",
        lambda rng, n: f"<div><small>{_clock(rng)}</small> <b>INFO</b> {_line(rng, 5, 9)} {_text(rng, 4, 9)}</div>",
        _FADE,
    ),
    "table": Look(
        "#111827",
        "#d1d5db",
        f"13px/26px {_SANS}",
        "main > div { display: grid; grid-template-columns: 60px 330px 110px 240px auto;"
        " border-top: 1px solid #374151 }"
        " main > div:nth-child(odd) { background: #1a2333 }",
        lambda rng, n: (
            f"<div><i>{rng.randrange(9999)}</i><div>{_line(rng, 3, 5)}</div><div>{_clock(rng)}</div>"
            f"<div>{_text(rng, 2, 4)}</div><div>{rng.random() * 999:.2f}</div></div>"
        ),
        _RISE,
    ),
    "chat": Look(
        "#313338",
        "#dbdee1",
        "15px/21px 'Nimbus Sans', sans-serif",
        "p { margin: 6px 0 } small { color: #949ba4 }",
        lambda rng, n: (
            f'<p><b style="color: {rng.choice(_COLOURS)}">{_text(rng, 1, 1)}</b> <small>{_clock(rng)}</small><br>'
            f"{_line(rng, 5, 9)} {_text(rng, 0, 10)}<br>{_line(rng, 4, 9)}</p>"
        ),
        _SLIDE,
    ),
    "terminal": Look(
        "#000",
        "#fff",
        "14px/18px 'Noto Mono', monospace",
        "b { color: #3f6 }",
        lambda rng, n: f"<div>{'<b>~/src $</b> ' * (n % 5 == 0)}{_line(rng, 4, 8)} {_text(rng, 0, 8)}</div>",
        _RISE,
    ),
    "review": Look(
        "#0d1117",
        "#e6edf3",
        "12px/20px 'Noto Sans Mono', monospace",
        "small { display: inline-block; width: 70px; color: #7d8590 }",
        lambda rng, n: (
            f'<div style="background: {rng.choice(["none", "none", "#12261e", "#301b1f"])}">'
            f"<small>{n + 40} {n + 44}</small>{_line(rng, 4, 9, True)} {_text(rng, 0, 7)}</div>"
        ),
        _SLIDE,
    ),
    "mail": Look(
        "#202124",
        "#e8eaed",
        "14px/28px 'Nimbus Sans', sans-serif",
        "main > div { border-top: 1px solid #3c4043 } b { display: inline-block; width: 130px } i { color: #9aa0a6 }",
        lambda rng, n: f"<div><b>{_text(rng, 2, 2)}</b>{_line(rng, 3, 6)} <i>- {_text(rng, 8, 14)}</i></div>",
        _FADE,
    ),
    "article": Look(
        "#18181b",
        "#d4d4d8",
        "16px/23px 'DejaVu Serif', serif",
        "h3 { margin: 10px 0 4px; color: #fff } a { color: #60a5fa; text-decoration: underline }",
        lambda rng, n: (
            f"<h3>{_text(rng, 2, 5)}</h3>" * (n % 7 == 0)
            + f"<div>{_line(rng, 4, 7)} <a>{_text(rng, 1, 2)}</a> {_text(rng, 7, 9)}</div>"
        ),
        _RISE,
    ),
    "board": Look(
        "#1d2125",
        "#b6c2cf",
        f"12px/18px {_SANS}",
        "main > div { display: inline-block; width: 270px; margin: 5px; padding: 8px; border-radius: 6px;"
        " background: #2c333a; overflow: hidden } small { color: #8c9bab } main { white-space: normal }",
        lambda rng, n: (
            f"<div><b>{_text(rng, 2, 4)}</b><br>{_line(rng, 3, 5)}<br>{_text(rng, 4, 6)}<br>"
            f"<small>#{rng.randrange(999)} {_clock(rng)}</small></div>"
        ),
        _FADE,
    ),
    "inspector": Look(
        "#002b36",
        "#93a1a1",
        "13px/17px 'Nimbus Mono PS', monospace",
        "b { color: #b58900 } i { color: #2aa198 }",
        lambda rng, n: (
            f'<div>{"&nbsp;" * 2 * rng.randrange(4)}<b>"{_text(rng, 1, 1)}"</b>: {_line(rng, 4, 7)},'
            f" <i>{_text(rng, 1, 7)}</i></div>"
        ),
        _SLIDE,
    ),
}


def html(name: str, rng: Random) -> str:
    look = LOOKS[name]
    return f"""<!doctype html><meta name="color-scheme" content="dark"><style>
body {{ margin: 0; background: {look.ground}; color: {look.ink}; font: {look.font}; white-space: nowrap }}
header {{ height: 39px; padding: 0 14px; border-bottom: 1px solid #444; display: flex; gap: 24px; align-items: center }}
main {{ height: 560px; padding: 0 14px; overflow: hidden; scroll-behavior: smooth }}
aside {{ position: fixed; top: 60px; right: 12px; width: 270px; height: 400px; padding: 12px; overflow: hidden;
  white-space: normal; background: color-mix(in srgb, {look.ground}, #fff 9%); border: 1px solid #555;
  transition: 400ms }}
aside:not(.open) {{ {look.opens} }}
.line {{ position: relative }} {look.css}</style>
<header><button onclick="document.querySelector('aside').classList.toggle('open')">Details</button>
<a onclick="document.querySelector('main').scrollBy(0, 120)">Next</a>{_text(rng, 4, 6)}</header>
<main>{"".join(look.row(rng, number) for number in range(60))}</main><aside>{_text(rng, 70, 90)}</aside>"""
