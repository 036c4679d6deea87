"""What the host does for the driver. A method with a dot in its name is the inspector's, and goes to the page."""

import base64
import io
import json
import os
import signal
from itertools import count
from pathlib import Path

from devices import Devices
from gi.repository import Gdk, GLib, Gtk, Soup, WebKit2
from inspector import Inspector

_LATER = object()
_BIRTH = "__traceBirth"
_SETTINGS = {
    "enable_developer_extras": True,
    "enable_page_cache": False,
    "enable_smooth_scrolling": False,
    "javascript_can_access_clipboard": True,
    "javascript_can_open_windows_automatically": True,
    "media_playback_requires_user_gesture": False,
}
_FEATURES = {
    # They would move the page to a process in which no request is paused yet.
    **dict.fromkeys(("CrossOriginOpenerPolicy", "ProcessSwapOnCrossSiteNavigation"), False),
    # They connect without a request.
    **dict.fromkeys(("LinkPreconnect", "LinkPreconnectEarlyHints", "LinkDNSPrefetch"), False),
    # They race with the clock.
    **dict.fromkeys(("LargeImageAsyncDecoding", "AnimatedImageAsyncDecoding"), False),
    "ShouldDeferAsynchronousScriptsUntilAfterDocumentLoadOrFirstPaint": False,
    # Only Trace's script gets it: see prelude.js.
    "NavigationAPI": True,
}
_NO_SCROLL_BARS = "*{scrollbar-width:none!important}"


class Host:
    def __init__(self, port, sandboxed):
        self._sandboxed = sandboxed
        self._output = os.fdopen(4, "wb")
        self._unread = b""
        self._window = self._view = self._asking = self._choosing = None
        self._downloads, self._redirects, self._keys = {}, {}, count()
        # The first context starts the inspector's server.
        self._first_context = WebKit2.WebContext.new_ephemeral()
        self._inspector = Inspector(port, self._say)
        Gtk.Settings.get_default().set_properties(gtk_cursor_blink=False, gtk_overlay_scrolling=False)
        # Out of every window's way.
        Gdk.Display.get_default().get_default_seat().get_pointer().warp(Gdk.Screen.get_default(), 0, 0)

    def run(self):
        GLib.io_add_watch(3, GLib.PRIORITY_DEFAULT, GLib.IO_IN | GLib.IO_HUP, self._read)
        Gtk.main()

    def version(self):
        parts = WebKit2.get_major_version(), WebKit2.get_minor_version(), WebKit2.get_micro_version()
        return {"version": ".".join(map(str, parts)), "sandboxed": self._sandboxed}

    def open(self, width, height, locale, timezone, scroll_bars, downloads, max_download_bytes):
        storage = WebKit2.WebsiteDataManager.new_ephemeral()
        storage.set_network_proxy_settings(WebKit2.NetworkProxyMode.NO_PROXY, None)
        context = WebKit2.WebContext(website_data_manager=storage, time_zone_override=timezone)
        context.set_sandbox_enabled(self._sandboxed)
        context.set_preferred_languages([locale])
        context.connect("download-started", self._download, Path(downloads), max_download_bytes)
        self._cookies = context.get_cookie_manager()
        settings, features = WebKit2.Settings(**_SETTINGS), WebKit2.Settings.get_all_features()
        for feature in map(features.get, range(features.get_length())):
            if (enabled := _FEATURES.get(feature.get_identifier())) is not None:
                settings.set_feature_enabled(feature, enabled)
        policies = WebKit2.WebsitePolicies(autoplay=WebKit2.AutoplayPolicy.ALLOW)
        view = self._view = WebKit2.WebView(web_context=context, settings=settings, website_policies=policies)
        view.set_is_muted(True)
        if not scroll_bars:
            sheet = WebKit2.UserStyleSheet(_NO_SCROLL_BARS, 0, WebKit2.UserStyleLevel.USER, None, None)
            view.get_user_content_manager().add_style_sheet(sheet)
        self._handlers = [
            view.connect("script-dialog", self._dialog),
            view.connect("decide-policy", self._decide),
            view.connect("run-file-chooser", self._chooser),
            view.connect("create", lambda *_: self._tell("lacking", ability="popups")),
            view.connect("web-process-terminated", lambda *_: self._tell("crashed")),
            view.connect("authenticate", lambda _, request: request.cancel() or True),
            view.connect("permission-request", lambda _, request: request.deny() or True),
            # Each of these would open a window of GTK's, or an error page.
            *(view.connect(name, lambda *_: True) for name in ("context-menu", "print", "load-failed")),
            *(view.connect(name, lambda *_: True) for name in ("show-option-menu", "run-color-chooser")),
        ]
        self._window = Gtk.Window(type=Gtk.WindowType.POPUP)
        self._window.move(1, 1)
        # Tab past the last control would take the focus from the view, and cost a press to bring it back.
        self._window.connect("move-focus", lambda window, _: window.stop_emission_by_name("move-focus"))
        self._window.connect("focus", lambda *_: True)
        self._window.connect("set-focus", self._keep_focus)
        self._window.add(view)
        self.resize(width, height)
        self._window.show_all()
        devices = Devices(view)
        self.mouse, self.wheel, self.key = devices.mouse, devices.wheel, devices.key
        devices.focus()
        answer = self._answer
        loading = view.connect("load-changed", lambda _, stage: stage == WebKit2.LoadEvent.FINISHED and step())
        waiting = [answer, None]

        def step():
            if then := waiting.pop():
                view.disconnect(loading)
                self.forget_history()
                then({})

        self._inspector.attach(step)
        view.load_uri("about:blank")
        return _LATER

    def close(self):
        while self._downloads:
            self._downloads.popitem()[1].cancel()
        for selection in (Gdk.SELECTION_CLIPBOARD, Gdk.SELECTION_PRIMARY):
            Gtk.Clipboard.get(selection).set_text("", 0)
            Gtk.Clipboard.get(selection).clear()
        if self._window:
            for handler in self._handlers:
                self._view.disconnect(handler)
            # With it goes what the page would send as it unloads, when nothing pauses that any more.
            self._view.terminate_web_process()
            self._window.destroy()
        # Only now, since it lets every paused request go.
        self._inspector.detach()
        self._redirects.clear()
        self._window = self._view = self._asking = self._choosing = self._cookies = None
        self.mouse = self.wheel = self.key = None

    def resize(self, width, height):
        self._view.set_size_request(width, height)
        self._window.resize(width, height)
        self._window.check_resize()

    def go(self, where):
        if isinstance(where, str):
            self._view.load_uri(where)
        elif not where:
            self._view.reload()
        elif (item := self._view.get_back_forward_list().get_nth_item(where)) and item not in self._no_steps:
            self._view.go_to_back_forward_list_item(item)
        else:
            return {"missing": True}
        return None

    def forget_history(self):
        """The pages so far are Trace's own."""
        history = self._view.get_back_forward_list()
        self._no_steps = [*history.get_back_list(), history.get_current_item()]

    def edit(self, command, text=None):
        if text is None:
            self._view.execute_editing_command(command)
        else:
            self._view.execute_editing_command_with_argument(command, text)

    def birth(self, text):
        dialog, self._asking = self._asking, None
        dialog.prompt_set_text(text)
        dialog.close()

    def redirect(self, key, allowed):
        decision = self._redirects.pop(key)
        decision.use() if allowed else decision.ignore()

    def choose(self, paths):
        self._choosing.select_files([GLib.uri_escape_string(path, "/", False) for path in paths])

    def picture(self):
        def encoded(result):
            view.get_snapshot_finish(result).write_to_png(png := io.BytesIO())
            return {"png": base64.b64encode(png.getvalue()).decode()}

        view, selection = self._view, WebKit2.SnapshotOptions.INCLUDE_SELECTION_HIGHLIGHTING
        return self._later(view.get_snapshot, encoded, WebKit2.SnapshotRegion.VISIBLE, selection)

    def cookies(self):
        def listed(result):
            return {"cookies": list(map(_from_soup, jar.get_all_cookies_finish(result)))}

        jar = self._cookies
        return self._later(jar.get_all_cookies, listed)

    def add_cookie(self, name, value, domain, path, expires, httpOnly, secure, sameSite):
        cookie = Soup.Cookie.new(name, value, domain, path, -1)
        cookie.set_http_only(httpOnly)
        cookie.set_secure(secure)
        cookie.set_same_site_policy(getattr(Soup.SameSitePolicy, sameSite.upper()))
        if expires and expires > 0:
            cookie.set_expires(GLib.DateTime.new_from_unix_utc(int(expires)))
        return self._later(self._cookies.add_cookie, lambda _: {}, cookie)

    def set_cookie(self, line, url):
        if cookie := Soup.Cookie.parse(line, GLib.Uri.parse(url, GLib.UriFlags.ENCODED)):
            self._cookies.add_cookie(cookie, None, None)

    def _later(self, start, finish, *arguments):
        answer = self._answer

        def done(_, result):
            try:
                answer(finish(result))
            except GLib.Error:
                answer({})

        start(*arguments, None, done)
        return _LATER

    def _read(self, *_):
        if not (chunk := os.read(3, 1 << 20)):
            os.killpg(0, signal.SIGKILL)
        *calls, self._unread = (self._unread + chunk).split(b"\0")
        for call in map(json.loads, calls):
            if "." in call["method"]:
                self._inspector.send(call, call.pop("sessionId", None))
                continue
            self._answer = lambda result, number=call["id"]: self._say({"id": number, "result": result or {}})
            try:
                if (result := getattr(self, call["method"])(**call["params"])) is not _LATER:
                    self._answer(result)
            except Exception as error:
                self._say({"id": call["id"], "error": {"message": repr(error)}})
        return True

    def _say(self, message):
        self._output.write(json.dumps(message).encode() + b"\0")
        self._output.flush()

    def _tell(self, method, **params):
        self._say({"method": method, "params": params})

    def _keep_focus(self, window, widget):
        if widget is None:
            window.stop_emission_by_name("set-focus")

    def _dialog(self, _, dialog):
        kind = dialog.get_dialog_type()
        if dialog.get_message() == _BIRTH:
            self._asking = dialog.ref()
            self._tell("birthAsked")
        elif kind == WebKit2.ScriptDialogType.PROMPT:
            dialog.prompt_set_text(dialog.prompt_get_default_text())
        elif kind != WebKit2.ScriptDialogType.ALERT:
            dialog.confirm_set_confirmed(True)
        return True

    def _decide(self, _, decision, kind):
        if kind != WebKit2.PolicyDecisionType.RESPONSE:
            if (action := decision.get_navigation_action()).is_redirect():
                self._redirects[key := next(self._keys)] = decision
                asked = action.get_request()
                self._tell("redirectAsked", key=key, url=asked.get_uri(), verb=asked.get_http_method() or "GET")
            else:
                decision.use()
                self._tell("navigationAllowed")
            return True
        response = decision.get_response()
        headers = response.get_http_headers()
        attached = headers and (headers.get_one("Content-Disposition") or "").lower().startswith("attachment")
        if response.get_status_code() in (204, 205) or (decision.is_mime_type_supported() and not attached):
            return False
        self._tell("downloadAnnounced")
        decision.download()
        return True

    def _chooser(self, _, request):
        self._choosing = request
        self._tell("chooserOpened", multiple=request.get_select_multiple())
        return True

    def _download(self, _, download, folder, max_bytes):
        key, state = str(next(self._keys)), {}
        self._downloads[key] = download

        def named(_, name):
            state["name"] = name
            self._tell("downloadBegan", key=key, name=name)
            folder.mkdir(exist_ok=True)
            download.set_destination(str(folder / key))
            if download.get_response().get_status_code() >= 400:
                download.cancel()
            return True

        def ended(_):
            if not self._downloads.pop(key, None):
                return
            if "name" not in state:
                self._tell("downloadBegan", key=key, name=download.get_request().get_uri().rpartition("/")[2])
            self._tell("downloadEnded", key=key, size=None if "failed" in state else (folder / key).stat().st_size)

        download.connect("decide-destination", named)
        download.connect(
            "received-data", lambda *_: download.get_received_data_length() > max_bytes and download.cancel()
        )
        download.connect("failed", lambda *_: state.update(failed=True))
        download.connect("finished", ended)


def _from_soup(cookie):
    return {
        **{name: getattr(cookie, f"get_{name}")() for name in ("name", "value", "domain", "path", "secure")},
        "expires": cookie.get_expires().to_unix() if cookie.get_expires() else -1,
        "httpOnly": cookie.get_http_only(),
        "sameSite": cookie.get_same_site_policy().value_nick.title(),
    }
