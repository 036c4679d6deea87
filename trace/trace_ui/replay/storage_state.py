"""Starts the page signed in, from a Playwright storage state."""

import json
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from trace_ui.driver.protocol import Driver, Scripts
from trace_ui.driver.requests import Cookie
from trace_ui.errors import BrowserGoneError, ReplayError
from trace_ui.replay.json_files import read_json_file
from trace_ui.replay.network.answers import origin_of
from trace_ui.replay.secrets.finding import Secrets

_REMEDY = "Save one with Playwright's context.storage_state(path=...)."
_LOOPBACK = ("localhost", "127.0.0.1", "::1")

# The mark in sessionStorage keeps a reload from undoing what the page has stored or removed since.
_RESTORE = """(origins) => {
  const items = origins[location.origin];
  if (!items || sessionStorage.getItem("__traceRestored")) return;
  sessionStorage.setItem("__traceRestored", "1");
  for (const [name, value] of items) localStorage.setItem(name, value);
}"""


class _Item(Struct):
    name: str
    value: str


class _Origin(Struct, rename="camel"):
    origin: str
    local_storage: list[_Item] = []


class _State(Struct):
    cookies: list[Cookie]
    origins: list[_Origin] = []


def restore_storage(driver: Driver, path: Path, url: str, secrets: Secrets) -> None:
    """A build on loopback gets a new port in every run, so it takes whatever was saved for any loopback address."""
    state = read_json_file(path, _State, "storage state", _REMEDY)
    host = urlsplit(url).hostname

    def is_ours(saved_host: str | None) -> bool:
        return host in _LOOPBACK and saved_host in _LOOPBACK

    cookies = [
        replace(cookie, domain=domain or cookie.domain, expires=-1)
        for cookie in state.cookies
        for domain in {cookie.domain, host if is_ours(cookie.domain.lstrip(".")) else cookie.domain}
    ]
    origins: dict[str, list[tuple[str, str]]] = {}
    for saved in state.origins:
        for origin in {saved.origin, origin_of(url) if is_ours(urlsplit(saved.origin).hostname) else saved.origin}:
            origins.setdefault(origin, []).extend((item.name, item.value) for item in saved.local_storage)
        for item in saved.local_storage:
            secrets.add_stored(item.name, item.value)
    for cookie in state.cookies:
        secrets.add_cookie(cookie.name, cookie.value)
    try:
        driver.add_cookies(cookies)
    except BrowserGoneError:
        raise
    except ReplayError as error:
        raise ReplayError(f"{path}: the browser refused one of its cookies. {_REMEDY}") from error
    driver.install(Scripts(f"({_RESTORE})({json.dumps(origins)})"))
