"""Cookies, as WebDriver BiDi states them."""

from trace_ui.driver.protocol import Json
from trace_ui.driver.requests import Cookie


def from_bidi(given: Json) -> Cookie:
    return Cookie(
        **{name: given[name] for name in ("name", "domain", "path", "secure")},
        value=given["value"]["value"],
        expires=given.get("expiry", -1),
        http_only=given["httpOnly"],
        same_site="Lax" if given["sameSite"] == "default" else given["sameSite"].title(),
    )


def to_bidi(cookie: Cookie) -> Json:
    # Playwright saves "None" for a cookie of Firefox's that states nothing, and only a secure one may state that.
    unstated = cookie.same_site == "None" and not cookie.secure
    return {
        **{name: getattr(cookie, name) for name in ("name", "domain", "path", "secure")},
        **({"expiry": int(cookie.expires)} if cookie.expires and cookie.expires > 0 else {}),
        "value": {"type": "string", "value": cookie.value},
        "httpOnly": cookie.http_only,
        "sameSite": "default" if unstated else cookie.same_site.lower(),
    }
