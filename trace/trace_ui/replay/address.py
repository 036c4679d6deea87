"""Where a session starts."""

from urllib.parse import unquote, urlsplit, urlunsplit


def start_url(build_url: str, path: str) -> str:
    """The scenario's path within the build, with the queries of both and without credentials."""
    build = urlsplit(build_url)
    wanted, _, fragment = path.partition("#")
    wanted, _, query = wanted.partition("?")
    folder = build.path.rpartition("/")[0] if "." in build.path.rpartition("/")[2] else build.path.rstrip("/")
    joined = f"{folder}/{wanted.lstrip('/')}" if wanted.strip("/") else build.path
    queries = "&".join(part for part in (build.query, query) if part)
    return urlunsplit((build.scheme, build.netloc.rpartition("@")[2], joined, queries, fragment or build.fragment))


def basic_credentials(build_url: str) -> dict[str, str]:
    """The header that a user name and password in the URL stand for."""
    from base64 import b64encode

    parts = urlsplit(build_url)
    if parts.username is None:
        return {}
    pair = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
    return {"Authorization": f"Basic {b64encode(pair.encode()).decode()}"}
