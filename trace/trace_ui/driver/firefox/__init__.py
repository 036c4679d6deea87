"""The user's Firefox. It runs Trace's small application, in `app/`, in place of its own tabs and toolbars."""

TITLE = "Firefox"
LACKS = {
    "mobile": "it has no phone mode outside its developer tools",
    "touch": "it tells taps and flings apart on real time",
    "window": "Trace runs it only without a window",
}
