"""Which engines break a requirement, where a scenario ran in several."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from trace_ui.driver.engines import title
from trace_ui.result import ScenarioResult
from trace_ui.scenario.browsers import Engine

# What loading and merging add to a scenario's name.
_ADDED = re.compile(r"( \[[^\]]*\]| \(\d+\))+$")


def by_engine(scenarios: Sequence[ScenarioResult]) -> dict[str, list[str]]:
    """By the name of each scenario, the sentences on all the contexts of its file."""
    families = defaultdict[str, list[ScenarioResult]](list)
    for scenario in scenarios:
        families[_ADDED.sub("", scenario.name)].append(scenario)
    sentences = {name: list(_sentences(name, family)) for name, family in families.items()}
    return {scenario.name: sentences[name] for name, family in families.items() for scenario in family}


def engine_lines(scenarios: Sequence[ScenarioResult]) -> list[str]:
    return list(dict.fromkeys(line for lines in by_engine(scenarios).values() for line in lines))


def _sentences(name: str, family: list[ScenarioResult]) -> Iterator[str]:
    engines = list(dict.fromkeys(scenario.browser for scenario in family))
    if len(engines) < 2:
        return
    rows = defaultdict[tuple[int, str, str], dict[Engine, set[str]]](lambda: {engine: set() for engine in engines})
    for scenario in family:
        for judged in scenario.candidate.requirements:
            rows[judged.index, judged.label, judged.words][scenario.browser].add(judged.status)
    for (_, label, _), seen in rows.items():
        if broken := [engine for engine in engines if "broken" in seen[engine]]:
            held = [engine for engine in engines if engine not in broken and "held" in seen[engine]]
            unknown = [engine for engine in engines if engine not in (*broken, *held)]
            parts = (("broken", broken), ("held", held), ("not judged", unknown))
            yield f"{name}: {label} is {'; '.join(f'{how} in {_titles(some)}' for how, some in parts if some)}."


def _titles(engines: Iterable[Engine]) -> str:
    *others, last = map(title, engines)
    return f"{', '.join(others)} and {last}" if others else last
