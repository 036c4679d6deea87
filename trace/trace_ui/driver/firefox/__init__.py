"""The user's Firefox, over WebDriver BiDi. `extension/` adds the `trace:` commands and events that a clock needs."""

TITLE = "Firefox"
LACKS = {
    "mobile": "it has no phone mode outside its developer tools",
    "touch": "it tells taps and flings apart on real time",
    "window": "Trace runs it only without a window",
}
