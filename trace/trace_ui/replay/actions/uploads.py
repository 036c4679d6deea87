"""Gives files to a file input, or to the chooser that a click opens."""

from collections.abc import Iterable
from pathlib import Path

from trace_ui.driver.input import Chooser
from trace_ui.errors import ReplayError
from trace_ui.replay.actions.attempt import Aim, Attempt
from trace_ui.replay.actions.pointer import point_at
from trace_ui.replay.options import Options
from trace_ui.scenario.actions import Action, Click, Upload

_AIMED = '__trace.handle("aimed", [])'


def check_files(actions: Iterable[Action], options: Options) -> list[Path]:
    given = (options.uploads.get(path, path) for action in actions for path in action.paths)
    paths = [(options.scenario_folder / path).absolute() for path in given]
    for path in paths:
        try:
            path.open("rb").close()
        except OSError as error:
            remedy = 'Correct "files": a path is relative to the scenario file.'
            raise ReplayError(f"{path} can't be uploaded ({error.strerror}). {remedy}") from error
    return paths


def upload(attempt: Attempt, action: Upload, options: Options) -> None:
    paths = check_files([action], options)
    if not (chooser := _await_chooser(attempt, action)):
        return
    if len(paths) > 1 and not chooser.multiple:
        attempt.fail("disabled", f'"{action.target}" takes only one file.')
        return
    attempt.begin_input()
    chooser.choose(paths)
    attempt.stepper.settle()


def _await_chooser(attempt: Attempt, action: Upload) -> Chooser | None:
    name, found = action.target, None
    for changed in attempt.patiently():
        if not (changed and (home := attempt.targets.home(name)) and (window := home[0].window)):
            continue
        if found := attempt.realms.ask(home[0], "aimAtFileInput", name, action.nth):
            if not found["disabled"] and (chooser := window.chooser_of(home[0].id, _AIMED)):
                attempt.take(Aim(name, *home, attempt.targets.element_id(home[0], found["id"]), None))
                return chooser
        elif (aim := attempt.look(name, action.nth)) and aim.point:
            return _open_chooser(attempt, attempt.take(aim))
    attempt.missing(name, action.nth, "stayed disabled" if found else "stayed hidden")
    return None


def _open_chooser(attempt: Attempt, aim: Aim) -> Chooser | None:
    window = attempt.realms.windows[-1]
    # One that an earlier click opened is not this target's.
    window.take_chooser()
    point_at(attempt, Click(target=aim.name), aim)
    if attempt.problem:
        return None
    for _ in attempt.patiently():
        if chooser := window.take_chooser():
            return chooser
    attempt.fail("covered", f'A click on "{aim.name}" opened the chooser of no file input. Aim at the input itself.')
    return None
