"""Text that several outputs show."""

import re
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

if TYPE_CHECKING:
    from trace_ui.result import RequirementResult, ScenarioResult

# Control characters, line separators, the marks that reorder text, and what XML cannot hold.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MAX_ENTRIES = 3
ADDRESS_REMEDY = "Give an address such as https://example.com/folder, with no password or query."


def is_web_address(text: str) -> bool:
    """Whether a path can be appended to it, and it can be shown without giving away a secret."""
    try:
        parts = urlsplit(text)
        plain = text.isprintable() and not (parts.username or parts.query or parts.fragment or parts.port == 0)
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and bool(parts.hostname) and plain


def printable(text: str) -> str:
    """One line, in which each character that cannot be shown is spelt as its escape."""
    return _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def acceptance(requirement: "RequirementResult") -> str:
    """What to write to accept the violations that fail the run."""
    entries = ", ".join(requirement.to_accept[:_MAX_ENTRIES])
    if requirement.known_in_part:
        return f'If that is to stay for now, add to the list in its "knownFailure": {entries}'
    return f'If that is to stay for now, give the requirement "knownFailure": [{entries}]'


def caveats(scenario: "ScenarioResult") -> list[str]:
    """The sources of time that escaped the clock, and then the scenario's notes."""
    escaped = (
        f"Not on the clock in {build.build}: {'; '.join(build.unheld)}. Runs may differ."
        for build in scenario.sides.values()
        if build.unheld
    )
    return [*dict.fromkeys(escaped), *scenario.notes]
