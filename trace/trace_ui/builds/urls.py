"""Build URLs: checking them, joining onto them, and showing them without their credentials."""

import re
from urllib.parse import urljoin, urlsplit

_USER_INFO = re.compile(r"(?<=://)[^/?#\s]*@")
_PARAMETER = re.compile(r"([?&#])([^=?&#\s]+)=[^&#\s]+")
_SECRET_NAME = re.compile(
    r"auth(?!or(?!i[sz]))|cookie|token|secret|passw|pwd|(?:^|api|access)[-_]?key$|session|credential|jwt|[cx]srf"
    r"|^si[gd]$|sessid|signature|bypass",
    re.I,
)


def is_secret_name(name: str) -> bool:
    """Whether a header, parameter or field of this name is likely to hold a credential."""
    return _SECRET_NAME.search(name) is not None and not name.lower().startswith("access-control-")


def url_problem(url: str) -> str | None:
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    return None if usable else "should be an http or https address, such as http://localhost:5173/"


def without_credentials(text: str) -> str:
    """The text with the user, password and token-like parameters of each URL in it left out."""
    return _PARAMETER.sub(
        lambda found: f"{found[1]}{found[2]}=[hidden]" if is_secret_name(found[2]) else found[0],
        _USER_INFO.sub("", text),
    )


def join(url: str, path: str) -> str:
    """The path below the URL, with the queries of both."""
    if not path:
        return url
    base, extra = urlsplit(url), urlsplit(path)
    below = urljoin(base.path.rstrip("/") + "/", "./" + extra.path.lstrip("/")) if extra.path else base.path
    query = "&".join(filter(None, (base.query, extra.query)))
    return base._replace(path=below, query=query, fragment=extra.fragment or base.fragment).geturl()
