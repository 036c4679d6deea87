"""Which links lead to another page of the app, and which only to more of the same."""

import posixpath
import re
from urllib.parse import parse_qsl, urlsplit

from trace_ui.builds.urls import join, may_name_credential

# A number, a date, a hash or a UUID.
_ID = re.compile(r"[\d_.-]*\d[\d_.-]*|(?=.*\d)[\da-f-]{8,}|(?=(.*\d){3})[\w-]{16,}", re.IGNORECASE)
_FILE = re.compile(
    r"\.(pdf|zip|gz|tgz|tar|png|jpe?g|gif|webp|svg|ico|mp[34]|webm|css|m?js|json|xml|rss|atom|txt|csv|"
    r"docx?|xlsx?|pptx?|exe|dmg|apk|ics)$",
    re.IGNORECASE,
)


def path_in_build(build_url: str, url: str) -> str | None:
    """As a scenario's path. None for another origin, a file that is no page, or an address with a credential."""
    link, own = urlsplit(url), urlsplit(build_url)
    if (link.scheme, link.hostname, link.port) != (own.scheme, own.hostname, own.port) or _FILE.search(link.path):
        return None
    # The build's own parameters are added to every path.
    own_keys = dict(parse_qsl(own.query, keep_blank_values=True))
    pairs = [pair for pair in link.query.split("&") if pair and pair.partition("=")[0] not in own_keys]
    rest = f"{'?' * bool(pairs)}{'&'.join(pairs)}{'#' + link.fragment if _route(url) else ''}"
    if "[hidden" in link.path + rest or any(may_name_credential(pair.partition("=")[0]) for pair in pairs):
        return None
    if link.path == own.path:
        return f"/{rest}"
    folder = posixpath.dirname(urlsplit(join(build_url, "page")).path)
    relative = posixpath.relpath(link.path or "/", folder) + "/" * link.path.endswith("/")
    return f"/{relative}{rest}"


def template_of(url: str) -> tuple[str, frozenset[tuple[str, str]]]:
    """The place and the query, without what only picks a row or a page of a list."""
    parts = urlsplit(url)
    route = urlsplit(_route(url))
    steps = (re.sub(r"\.html?$", "", step) for step in f"{parts.path}/{route.path}".split("/"))
    place = "/".join("#" if _ID.fullmatch(step) else re.sub(r"(?<=[-_])\d+$", "#", step) for step in steps if step)
    query = parse_qsl(f"{parts.query}&{route.query}")
    return re.sub(r"(^|/)index$", "", place), frozenset((key, "#" if _ID.fullmatch(one) else one) for key, one in query)


def _route(url: str) -> str:
    fragment = urlsplit(url).fragment.removeprefix("!")
    return fragment if fragment.startswith("/") else ""
