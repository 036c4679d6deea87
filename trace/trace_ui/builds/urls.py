"""Build URLs: checking them, joining onto them, and showing them without their credentials."""

import re
from urllib.parse import urljoin, urlsplit

_USER_INFO = re.compile(r"(?<=://)[^/?#\s]*@")
_SECRET_PARAMETER = re.compile(
    r"([?&#][^=&#\s]*(?:token|secret|passw|pwd|key|auth|sig|session|credential|jwt|bypass)[^=&#\s]*=)[^&#\s]+", re.I
)


def url_problem(url: str) -> str | None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    return None if usable else "should be an http or https address, such as http://localhost:5173/"


def without_credentials(text: str) -> str:
    """The text with the user, password and token-like parameters of each URL in it left out."""
    return _SECRET_PARAMETER.sub(r"\1...", _USER_INFO.sub("", text))


def join(url: str, path: str) -> str:
    """The path below the URL, with the queries of both."""
    if not path:
        return url
    base, extra = urlsplit(url), urlsplit(path)
    below = urljoin(base.path.rstrip("/") + "/", "./" + extra.path.lstrip("/")) if extra.path else base.path
    query = "&".join(filter(None, (base.query, extra.query)))
    return base._replace(path=below, query=query, fragment=extra.fragment or base.fragment).geturl()
