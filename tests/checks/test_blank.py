from itertools import groupby

import pytest

from trace_ui.checks.build_result import build_result
from trace_ui.checks.verdict import decide

TAB = {"kind": "press", "key": "Tab"}
BLANK = [
    "<div id=root></div>",
    "<div style='min-height: 100vh; background: linear-gradient(pink, white)'></div>",
    "<p style='opacity: 0'>Hidden until the app starts</p><noscript>Turn on JavaScript</noscript>",
    "<a href=#main style='position: absolute; left: -9999px'>Skip to the content</a>",
    "<p style='width: 1px; height: 1px; overflow: hidden'>For screen readers</p>",
    "<p hidden>Hidden</p><input type=hidden>",
]
SHOWING = [
    "Text",
    "<canvas></canvas>",
    "<iframe srcdoc=Text></iframe>",
    "<svg><circle r=9 /></svg>",
    "<img width=9 height=9 src='data:image/svg+xml,<svg xmlns=\"http://www.w3.org/2000/svg\"/>'>",
    "<div><template shadowrootmode=open>Text</template></div>",
    "<div style='width: 9px; height: 9px; background: teal'></div>",
    "<style>i::before { content: 'Text' }</style><i></i>",
    "<input style='margin-top: 2000px'>",
]


def test_what_counts_as_something_to_see(record):
    pages = [page for index, showing in enumerate(SHOWING) for page in (showing, BLANK[index % len(BLANK)])]
    script = (
        f"<body><script>const pages = {pages}; onkeydown = () => document.body.setHTMLUnsafe(pages.shift())</script>"
    )
    recording = record(script, {"actions": [{"kind": "press", "key": "a"}] * len(pages)})
    seen = [content for content, _ in groupby(sample.content for sample in recording.samples[1:])]
    assert seen == ["some", "none"] * len(SHOWING)


@pytest.mark.parametrize(
    "html, actions, verdict",
    [
        ("<div id=root></div>", [], "error"),
        ("<script>new Promise(() => {})</script>", [TAB], "error"),
        ("<script>new MessageChannel()</script>", [], "pass"),
        ("<div id=root></div><script>throw new Error('boom')</script>", [], "broken"),
        ("<div id=root></div><script>setTimeout(() => (root.textContent = 'App'), 4000)</script>", [TAB], "pass"),
    ],
)
def test_a_page_that_stays_blank_does_not_pass(record, html, actions, verdict):
    recording = record(html, {"actions": actions, "requirements": [{"kind": "no-errors"}]})
    assert decide(None, build_result("build", recording)).verdict == verdict


def test_going_blank_is_a_regression(record):
    before, after = (build_result("build", record(html, {})) for html in ("App", "<div></div>"))
    assert decide(before, after).verdict == "regression"
