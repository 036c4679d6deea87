"""JUnit XML: a suite for each scenario, with a test for each requirement and one for the session itself."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from trace_ui.report.by_engine import by_engine
from trace_ui.report.text import acceptance, caveats, printable
from trace_ui.result import RequirementResult, Result, ScenarioResult


class _Problem(NamedTuple):
    tag: Literal["failure", "error", "skipped"]
    message: str
    details: tuple[str, ...] = ()


def junit_xml(result: Result, sessions_ms: Sequence[float]) -> bytes:
    """`sessions_ms` has the recorded length of each scenario on the candidate."""
    root = Element("testsuites", name="Trace")
    engines = by_engine(result.scenarios)
    root.extend([_suite(one, ms, engines[one.name]) for one, ms in zip(result.scenarios, sessions_ms, strict=True)])
    _count(root)
    indent(root)
    document: bytes = tostring(root, encoding="utf-8", xml_declaration=True)
    return document + b"\n"


def _suite(scenario: ScenarioResult, session_ms: float, engines: list[str]) -> Element:
    tests = {
        f"{judged.index + 1}. {judged.label}: {judged.words}": _requirement_problem(scenario, judged)
        for judged in scenario.candidate.requirements
    }
    tests["session"] = _session_problem(scenario, any(found and found.tag != "skipped" for found in tests.values()))

    suite = Element("testsuite", name=printable(scenario.name))
    SubElement(SubElement(suite, "properties"), "property", name="browser", value=scenario.browser)
    for name, problem in tests.items():
        test = SubElement(suite, "testcase", classname=printable(scenario.name), name=printable(name))
        # Readers add up the tests, and all the requirements are judged on the one session.
        test.set("time", f"{session_ms / 1000 if name == 'session' else 0:.3f}")
        if problem:
            note = SubElement(test, problem.tag, message=printable(problem.message))
            note.text = _lines(*problem.details, f"Reproduce: {scenario.command}")
    findings = scenario.diff.findings if scenario.diff else ()
    said = (scenario.summary, *engines, *caveats(scenario), *(finding.sentence for finding in findings))
    SubElement(suite, "system-out").text = _lines(*said)
    _count(suite)
    return suite


def _requirement_problem(scenario: ScenarioResult, judged: RequirementResult) -> _Problem | None:
    if judged.status == "held":
        return None
    if judged.status == "broken":
        details = tuple(
            v.message + (f", after {v.after}" if v.after else "") + " (known)" * bool(v.accepted)
            for v in judged.violations
        )
        if judged.known_failure:
            return _Problem("skipped", f"Known failure: {judged.known_failure}", details)
        remedy = (acceptance(judged),) if judged.to_accept else ()
        return _Problem("failure", judged.violations[0].message, details + remedy)
    message = f"Not exercised: {judged.note}" if judged.note else "Not exercised"
    if judged.optional or scenario.verdict in ("pass", "fixed"):
        return _Problem("skipped", message)
    before = scenario.baseline.requirements if scenario.baseline else ()
    reached = any(other.index == judged.index and other.status != "not-exercised" for other in before)
    return _Problem("failure" if reached else "error", message)


def _session_problem(scenario: ScenarioResult, explained: bool) -> _Problem | None:
    """What is wrong beyond the requirements, so that the XML fails exactly when the run does."""
    if scenario.verdict in ("pass", "fixed"):
        return None
    causes = (
        *(build.error for build in scenario.sides.values() if build.error),
        *(action.problem for action in scenario.candidate.actions if action.problem),
    )
    if explained and not causes:
        return None
    return _Problem("error" if scenario.verdict == "error" else "failure", scenario.summary, causes)


def _lines(*lines: str) -> str:
    return "\n".join(map(printable, lines))


def _count(parent: Element) -> None:
    tags = Counter(element.tag for element in parent.iter())
    for name, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        parent.set(name, str(tags[tag]))
    parent.set("time", f"{sum(float(test.attrib['time']) for test in parent.iter('testcase')):.3f}")
