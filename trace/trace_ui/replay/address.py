"""Where a session starts."""

from urllib.parse import unquote, urlsplit

from trace_ui.builds.urls import join


def start_url(build_url: str, path: str) -> str:
    """The scenario's path within the build, without the user and password."""
    parts = urlsplit(join(build_url, path))
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def basic_credentials(build_url: str) -> dict[str, str]:
    """The header that a user name and password in the URL stand for."""
    from base64 import b64encode

    parts = urlsplit(build_url)
    if parts.username is None:
        return {}
    pair = f"{unquote(parts.username)}:{unquote(parts.password or '')}"
    return {"Authorization": f"Basic {b64encode(pair.encode()).decode()}"}
