"""Which violations a requirement's `knownFailure` accepts."""

import glob
import json
import re
from fnmatch import fnmatchcase

from trace_ui.checks.outcome import Violation
from trace_ui.scenario.requirements import Accepted, NoErrors, Requirement

# A credential is hidden in one way in the saved scenario, and in another in a message.
_ANYTHING = re.compile(r"\*|__hidden-[\w-]+?__")
_MAX_TEXT = 100


def why_accepted(requirement: Requirement, violation: Violation) -> str | None:
    if isinstance(requirement.known_failure, str):
        return requirement.known_failure
    return next((entry.why for entry in _entries(requirement) if _accepts(entry, violation)), None)


def unused(requirement: Requirement, violations: tuple[Violation, ...]) -> tuple[str, ...]:
    """The entries that accept none of these, as they are written."""
    idle = (entry for entry in _entries(requirement) if not any(_accepts(entry, one) for one in violations))
    return tuple(json.dumps(entry.as_written(), ensure_ascii=False) for entry in idle)


def entry_for(requirement: Requirement, violation: Violation) -> str:
    """What to write in `knownFailure` to accept this violation and no other sort."""
    text = violation.message.partition(": ")[2] if isinstance(requirement, NoErrors) else ""
    fields = {"element": violation.element, "reason": violation.reason, "text": text[:_MAX_TEXT], "why": "..."}
    return json.dumps({name: value[:200] for name, value in fields.items() if value}, ensure_ascii=False)


def _entries(requirement: Requirement) -> tuple[Accepted, ...]:
    known = requirement.known_failure
    return (known,) if isinstance(known, Accepted) else known if isinstance(known, tuple) else ()


def _accepts(entry: Accepted, violation: Violation) -> bool:
    return (
        entry.reason in (None, violation.reason)
        and _fits(entry.element or "*", violation.element or "")
        and _fits(f"*{entry.text or ''}*", violation.message)
    )


def _fits(pattern: str, text: str) -> bool:
    return fnmatchcase(text, "*".join(map(glob.escape, _ANYTHING.split(pattern))))
