"""Whether the page that loaded is the one that was asked for."""

import re
from urllib.parse import unquote, urlsplit

_SIGN_IN = re.compile(r"(log|sign)[-_]?(in|on)|auth(enticate|orize)?|sso")


def went_astray(build_url: str, path: str, landed_url: str, *, asks_password: bool) -> bool:
    """A redirect may add to the address, as a language or a first tab does, unless that makes it a sign-in page."""
    asked, landed = _steps(path) or _steps(build_url), _steps(landed_url)
    added = [step for step in landed if step not in (*_steps(build_url), *asked)]
    moved = _host(landed_url) != _host(build_url)
    if (added or moved) and (asks_password or any(map(_SIGN_IN.fullmatch, added))):
        return True
    remaining = iter(landed)
    return moved or not all(step in remaining for step in asked)


def names_sign_in(url: str) -> bool:
    return any(map(_SIGN_IN.fullmatch, _steps(url)))


def _host(url: str) -> str:
    return (urlsplit(url).hostname or "").removeprefix("www.")


def _steps(url: str) -> list[str]:
    """Those of the path, and of a route in the fragment."""
    parts = urlsplit(url)
    route = parts.fragment.partition("?")[0].lstrip("!")
    steps = unquote(parts.path + (route if route.startswith("/") else "")).lower().split("/")
    return [plain for step in steps if (plain := re.sub(r"\.(html?|php)$", "", step)) not in ("", "index")]
