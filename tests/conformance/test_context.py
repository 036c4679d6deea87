import pytest

from tests.conformance.table import row
from tests.replay.pages import notes, page, picture

READINGS = """note({date: new Date().toISOString().slice(0, 16), hour: new Date().getHours(), language: navigator.language,
number: (1.5).toLocaleString(), day: new Intl.DateTimeFormat().format(), dark: matchMedia('(prefers-color-scheme: dark)').matches,
reduced: matchMedia('(prefers-reduced-motion)').matches, scale: devicePixelRatio, hover: matchMedia('(hover: hover)').matches,
width: innerWidth, bar: innerWidth > document.documentElement.clientWidth})"""
DEFAULTS = {"date": "2025-01-15T12:00", "hour": 12, "language": "en-US", "number": "1.5", "day": "1/15/2025"}
DEFAULTS |= {"dark": False, "reduced": False, "scale": 1, "hover": True, "width": 960, "bar": True}


@pytest.mark.parametrize(
    ("context", "changes"),
    [
        pytest.param({}, {}, marks=row("clocks")),
        pytest.param(
            {"date": "2030-06-01T10:00:00Z"},
            {"date": "2030-06-01T10:00", "hour": 10, "day": "6/1/2030"},
            marks=row("clocks"),
        ),
        pytest.param(
            {"locale": "fr-FR"}, {"language": "fr-FR", "number": "1,5", "day": "15/01/2025"}, marks=row("locale")
        ),
        pytest.param({"timezone": "Europe/Paris"}, {"hour": 13}, marks=row("timezone")),
        pytest.param({"colorScheme": "dark"}, {"dark": True}, marks=row("dark")),
        pytest.param({"reducedMotion": True}, {"reduced": True}, marks=row("reduced")),
        pytest.param({"deviceScaleFactor": 2}, {"scale": 2}, marks=row("scale")),
        pytest.param({"scrollBars": False}, {"bar": False}, marks=row("bars")),
        pytest.param({"mobile": True}, {"hover": False, "bar": False}, marks=row("mobile")),
    ],
    ids=lambda fields: "-".join(fields),
)
def test_a_setting_changes_what_it_says_and_nothing_else(record, context, changes):
    site = page(
        body="<div style='height:2000px'></div>",
        script=READINGS,
        head="<meta name=viewport content='width=device-width'>",
    )
    scale = context.get("deviceScaleFactor")
    recording = record(site, {"context": context}, frames=bool(scale))
    assert notes(recording) == [DEFAULTS | changes]
    assert not scale or picture(recording).size == (1920, 1200)
