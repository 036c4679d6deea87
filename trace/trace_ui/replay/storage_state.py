"""Starts the page signed in, from a Playwright storage state."""

import json
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct, field, to_builtins
from msgspec.structs import replace

from trace_ui.builds.urls import url_problem
from trace_ui.driver.protocol import Driver
from trace_ui.driver.requests import Cookie
from trace_ui.errors import BrowserGoneError, ReplayError
from trace_ui.page.scripts import program
from trace_ui.replay.json_files import read_json_file
from trace_ui.replay.network.answers import origin_of
from trace_ui.replay.secrets.finding import Secrets

_REMEDY = "Save one with Playwright's context.storage_state(path=...)."
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class _Item(Struct):
    name: str
    value: str


class _Origin(Struct, rename="camel"):
    origin: str
    local_storage: list[_Item] = []
    databases: list[Any] = field(default_factory=list, name="indexedDB")
    opfs: list[Any] = []


class _State(Struct):
    cookies: list[Cookie]
    origins: list[_Origin] = []


def restore_storage(driver: Driver, path: Path, url: str, secrets: Secrets) -> None:
    """A build on loopback gets a new port in every run, so it takes whatever was saved for any loopback address."""
    state = read_json_file(path, _State, "storage state", _REMEDY)
    host = urlsplit(url).hostname

    def is_ours(saved_host: str | None) -> bool:
        return host in _LOOPBACK and saved_host in _LOOPBACK

    for cookie in state.cookies:
        secrets.add_cookie(cookie.name, cookie.value, from_user=True)
    # Its server goes by the real calendar, whatever the page's date. One that is good now lasts for the whole replay.
    cookies = [
        replace(cookie, domain=domain or cookie.domain, expires=-1)
        for cookie in state.cookies
        for domain in {cookie.domain, host if is_ours(cookie.domain.lstrip(".")) else cookie.domain}
        if cookie.expires is None or not 0 <= cookie.expires <= time.time()
    ]
    try:
        driver.add_cookies(cookies)
    except BrowserGoneError:
        raise
    except ReplayError as error:
        raise ReplayError(f"{path}: the browser refused one of its cookies. {_REMEDY}") from error

    for saved in state.origins:
        for item in saved.local_storage:
            secrets.add_stored(item.name, item.value)
        secrets.add_stored("", json.dumps(_named(saved.databases)))
        problem = url_problem(saved.origin)
        if not problem and (saved.local_storage or saved.databases or saved.opfs):
            origins = {
                origin_of(saved.origin),
                origin_of(url if is_ours(urlsplit(saved.origin).hostname) else saved.origin),
            }
            problem = next(
                filter(None, driver.evaluate_at(sorted(origins), program("storage", to_builtins(saved)) + "restored")),
                None,
            )
        if problem:
            raise ReplayError(f"{path}: the storage of {saved.origin} can't be restored ({problem}). {_REMEDY}")


def _named(value: Any) -> Any:
    """With each record and encoded object as a plain one, so that the name of a credential shows."""
    match value:
        case ["o" | "m", *items]:
            return {str(name): _named(item) for name, item in zip(items[::2], items[1::2], strict=False)}
        case {"k": str(name), "v": inner} | {"key": str(name), "value": inner}:
            return {name: _named(inner)}
        case list():
            return [_named(item) for item in value]
        case dict():
            return {name: _named(item) for name, item in value.items()}
    return value
