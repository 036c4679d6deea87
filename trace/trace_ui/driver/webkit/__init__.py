"""WebKitGTK on Linux. `host/` shows its pages on a display of its own, and passes on the Web Inspector's protocol."""

TITLE = "WebKit"
LACKS = {
    "mobile": "WebKitGTK has no phone mode",
    "touch": "it tells taps and flings apart on real time",
    "device-scale": "its display has one scale for all replays",
    "drag-and-drop": "it leaves dragging to the desktop, on real time",
    "popups": "a new window could send requests before Trace can pause them",
    "service-workers": "their requests can't be paused",
    "shared-workers": "their requests can't be paused",
    "blocking-requests": "a document's synchronous XMLHttpRequest can't be paused",
    "headers": "any but Authorization would follow a redirect to another origin",
    "scripted-redirects": "only a server's redirect is followed",
    "window": "Trace runs it only without a window",
}
