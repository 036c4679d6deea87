"""Follows navigations, which the browser process carries out on real time."""

from urllib.parse import unquote, urlsplit, urlunsplit

from trace_ui.driver.chromium.connection import Json
from trace_ui.driver.chromium.tab import Tab
from trace_ui.errors import ReplayError
from trace_ui.replay.network.traffic import Network
from trace_ui.replay.options import TIMEOUT_SETTING

# A navigation that has not reached the network by then never will: it was a mailto: link, or the page cancelled it.
_START_LIMIT_S = 1
# A development server may compile the whole app before its first answer.
_FIRST_ANSWER_PATIENCES = 2
_MAX_COMMITS = 20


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


class Navigation:
    def __init__(self, tab: Tab, network: Network) -> None:
        self._tab = tab
        self._network = network
        self._requested: set[str] = set()
        """Frames whose navigation has been asked for and has neither reached the network nor ended."""
        self._top_under_way = False
        self.commits = 0
        """How often the page has been replaced in this frame."""
        tab.on("Page.frameRequestedNavigation", self._asked)
        tab.on("Network.requestWillBeSent", self._sent)
        tab.on("Page.frameNavigated", self._committed)
        for method in ("frameStoppedLoading", "navigatedWithinDocument", "frameDetached", "downloadWillBegin"):
            tab.on(f"Page.{method}", self._over)

    def open(self, url: str) -> None:
        tab = self._tab
        call = tab.send("Page.navigate", url=url)
        limit_s = tab.patience_s * _FIRST_ANSWER_PATIENCES
        if not tab.until(lambda: tab.connection.answered(call), limit_s):
            raise ReplayError(
                f"{url} did not answer in {limit_s:g} s. Check its server, or set {TIMEOUT_SETTING} to more seconds."
            )
        error = tab.connection.take(call).get("errorText")
        request = next((request for request in self._network.log if request.top_level), None)
        if request:
            tab.until(lambda: request.response or request.finished, limit_s)
        status = request.response["status"] if request and request.response else 0
        if status >= 400:
            raise ReplayError(f'{url} answered {status}. Check the build, and the scenario\'s "path".')
        if error:
            # A crash aborts the load a moment before it is announced, and then this wait raises it instead.
            self._tab.until(lambda: False, _START_LIMIT_S)
            raise ReplayError(f"{url} did not load ({error}). Check the address, and that its server is running.")

    def wait(self) -> bool:
        """Wait until no navigation is half begun. True if there was one."""
        if not (self._requested or self._top_under_way):
            return False
        self._tab.until(lambda: not self._requested, _START_LIMIT_S)
        self._requested.clear()
        if not self._tab.until(lambda: not self._top_under_way, self._tab.patience_s):
            raise ReplayError(f"The page went to an address that did not answer in {self._tab.patience_s:g} s.")
        return True

    def _asked(self, params: Json, _session: str) -> None:
        if params["disposition"] == "currentTab" and params["url"].startswith(
            ("http", "about:srcdoc", "data:", "blob:")
        ):
            self._requested.add(params["frameId"])

    def _sent(self, params: Json, _session: str) -> None:
        if params.get("type") == "Document" and params["request"]["url"].startswith("http"):
            self._requested.discard(params["frameId"])
            self._top_under_way |= params["frameId"] == self._tab.frame_id

    def _committed(self, params: Json, session: str) -> None:
        frame = params["frame"]
        if frame["id"] == self._tab.frame_id:
            self._network.forget_page()
            self.commits += 1
            if self.commits > _MAX_COMMITS:
                self._tab.failure = ReplayError(
                    f"The page is in a loop of reloads or redirects, through {frame['url']}"
                )
        if frame["url"] != "about:blank":
            self._over({"frameId": frame["id"]}, session)

    def _over(self, params: Json, _session: str) -> None:
        self._requested.discard(params["frameId"])
        self._top_under_way &= params["frameId"] != self._tab.frame_id
