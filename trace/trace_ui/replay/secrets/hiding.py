"""Takes known credentials out of text: for good in a report, and reversibly in a file that is to be replayed."""

import html
import json
import re
from base64 import b64encode
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import quote, quote_plus

HIDDEN = "[hidden]"

# It has the credential's label, its escaping and, for only a beginning of it, the length. No escaping changes it, so
# it passes through a page as the credential would.
STAND_IN = re.compile(r"__hidden-(\w+)-(\d\d?)(?:-(\d+))?__", re.A)
ANYTHING_HIDDEN = re.compile(r"__hidden-\w+-[\d-]+__|\[hidden(?: \d+)?\]|%5Bhidden%5D", re.A)

BLOT = r"~\*\d+\**~"

# A shorter credential is hidden only as a whole word, or it would be found in any text.
SHORT = 4


def stand_ins(value: str, label: str, *, beginning: bool = False) -> dict[str, str]:
    """For each way in which the value may be written."""
    length = f"-{len(value)}" if beginning else ""
    return {form: f"__hidden-{label}-{index}{length}__" for index, form in reversed([*enumerate(forms(value))])}


def blot(number: int, length: int) -> str:
    """A stand-in of exactly this length."""
    text = f"~*{number}".ljust(length - 1, "*") + "~"
    return text if len(text) == length else "*" * length


def restored(stand_in: re.Match[str], value: str) -> str:
    written = forms(value[: int(stand_in[3] or len(value))])
    return written[int(stand_in[2]) % len(written)]


@lru_cache(maxsize=4096)
def forms(value: str) -> tuple[str, ...]:
    """Saved stand-ins count on this order, so a new form goes last."""
    raw = value.encode(errors="replace")
    return (
        value,
        json.dumps(value, ensure_ascii=False)[1:-1],
        json.dumps(value)[1:-1],
        json.dumps(value)[1:-1].replace("/", r"\/"),
        # As encodeURIComponent, URLSearchParams, the browser in a query and in a path, and Python escape it.
        quote(raw, "!'()*"),
        quote_plus(raw, "*").replace("~", "%7E"),
        quote(raw, "!$%&()*+,/:;=?@[\\]^`{|}"),
        quote(raw, "!$%&'()*+,/:;=@[]"),
        quote(raw, ""),
        quote_plus(raw),
        html.escape(value),
        html.escape(value, quote=False),
        " ".join(value.split()),
        b64encode(raw).decode().rstrip("=") if len(raw) >= SHORT else value,
    )


def finder(texts: Iterable[str]) -> re.Pattern[str]:
    """Finds the longest of the texts at each place. It takes a stand-in whole, so that none is looked into."""
    longest_first = sorted(texts, key=len, reverse=True)
    choices = (re.escape(text) if len(text) >= SHORT else rf"(?<!\w){re.escape(text)}(?!\w)" for text in longest_first)
    return re.compile("|".join((STAND_IN.pattern, *choices)))
