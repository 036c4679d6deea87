"""Chromium, over the DevTools protocol."""

TITLE = "Chromium"
LACKS: dict[str, str] = {}
