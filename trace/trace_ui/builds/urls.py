"""Build URLs: checking them, joining onto them, and showing them without their credentials."""

import re
from functools import lru_cache
from urllib.parse import urljoin, urlsplit

_USER_INFO = re.compile(r"(?<=://)[^/?#\s]*@")
_PARAMETER = re.compile(r"([?&#])([^=?&#\s]+)=[^&#\s]+")
# Both are tried on a name in lower case, without its punctuation.
_CREDENTIAL = re.compile(
    r"pass(word|wd|phrase|code)$|pwd$|secret$|credentials?$|authorization$|jwt$|[cx]srf|bypass"
    r"|(access|refresh|id|auth|api|bearer|session|security|authenticity|verification)token$"
    r"|(api|access|secret|private|subscription)key$"
)
_CREDENTIAL_OR_DATA = re.compile(r"(token|auth|sess(ion)?(id|key)?|signature)$|^(key|sig|(connect)?sid)$")
_PAGING = re.compile(r"page|paging|pagination|cursor|continuation|^(x|amz)*(next|prev)(ious)?token")


def names_credential(name: str) -> bool:
    """Whether the name can only mean a credential, as `password` and `refresh_token` do."""
    return _CREDENTIAL.search(_letters(name)) is not None


@lru_cache(maxsize=1000)
def may_name_credential(name: str) -> bool:
    """Also true of a name such as `token`, `key` or `session`, which data has too. A paging token is data."""
    letters = _letters(name)
    return names_credential(name) or bool(_CREDENTIAL_OR_DATA.search(letters) and not _PAGING.search(letters))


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
        lambda found: f"{found[1]}{found[2]}=[hidden]" if may_name_credential(found[2]) else found[0],
        _USER_INFO.sub("", text),
    )


def join(url: str, path: str) -> str:
    """The path below the URL, or beside it if that is a page's, with the queries of both."""
    if not path:
        return url
    base, extra = urlsplit(url), urlsplit("./" + path.lstrip("/"))
    # Only its ending tells a page from a folder such as v1.2 or chart.js.
    is_page = re.search(r"\.([sx]?html?|php|aspx?|jsp|cfm|cgi|svg)$", base.path, re.I)
    folder = base.path if is_page else base.path.rstrip("/") + "/"
    below = base.path if extra.path == "./" else urljoin(folder, extra.path)
    query = "&".join(filter(None, (base.query, extra.query)))
    return base._replace(path=below, query=query, fragment=extra.fragment or base.fragment).geturl()


def _letters(name: str) -> str:
    return re.sub(r"[^a-z]", "", name.lower())
