import re
from pathlib import Path
from typing import get_args

from tests.conformance import table
from trace_ui.driver import engines
from trace_ui.scenario.abilities import Ability
from trace_ui.scenario.browsers import ENGINES


def test_the_docs_have_a_cell_for_each_row_and_engine_and_each_row_has_a_test():
    cells = {title: list(outcomes) for title, outcomes in table.read().items() if "?" not in outcomes.values()}
    assert cells == {row.title: [engines.title(engine) for engine in ENGINES] for row in table.ROWS.values()}
    tests = "".join(path.read_text("utf-8") for path in Path(__file__).parent.glob("test_*.py"))
    assert set(re.findall(r'\brow\("(\w+)"\)', tests)) == table.ROWS.keys()


def test_whatever_an_engine_may_declare_has_a_row():
    abilities = {row.ability for row in table.ROWS.values() if row.ability}
    assert abilities == set(get_args(Ability)) >= {lack for engine in ENGINES for lack in engines.lacks(engine)}
