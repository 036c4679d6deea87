"""fill, select, paste and upload."""

import pytest

from tests.conformance.table import row
from tests.replay.pages import notes, page
from trace_ui.errors import ReplayError


def do(kind, target, **more):
    return {"kind": kind, "target": target, **more}


def by_id(*actions, **more):
    return {
        "targets": {one["target"]: f"#{one['target']}" for one in actions if "target" in one},
        "actions": actions,
        **more,
    }


FIELDS = """<input id=text value=old><input id=emptied value=old><textarea id=area>old</textarea>
<label id=label>Age <input id=number type=number value=1></label><div id=editor contenteditable><p>a</p><p>b</p></div>
<input id=date type=date><input id=time type=time><input id=colour type=color><input id=range type=range>
<input id=fixed readonly><input id=box type=checkbox>"""
# As React does: an event for a value that it saw being set is no news.
TRACKING = """const own = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value");
Object.defineProperty(date, "value", {get: own.get, set(value) { note("seen"); own.set.call(this, value) }});
oninput = ({target}) => note([target.id, target.value ?? target.textContent]);"""


def test_fill_replaces_the_value_of_each_kind_of_field(record):
    texts = {"text": "new", "emptied": "", "area": "a\nb", "editor": "c", "date": "2025-06-30", "time": "13:05"}
    texts |= {"colour": "#ff0000", "range": "70"}
    actions = [do("fill", name, text=text) for name, text in {**texts, "label": "42"}.items()]
    recording = record(page(body=FIELDS, script=TRACKING), by_id(*actions))
    assert not recording.undone
    assert dict(notes(recording)) == {**texts, "number": "42"}
    assert [action.keystrokes[-1].value for action in recording.actions] == [*texts.values(), "42"]
    assert [action.end_frame - action.frame for action in recording.actions] == [1] * len(actions)


SELECTS = """<select id=size><option value=s>Small<option disabled>Medium<optgroup label=Big><option value=l>Large</select>
<select id=many multiple><option selected>a<option>b<option>c</select><select id=late disabled></select>"""
HEARING = """for (const type of ["keydown", "keyup", "input", "change"])
  addEventListener(type, ({target, isTrusted}) => note(`${type} ${[...target.selectedOptions].map((one) => one.value)} ${isTrusted}`), true);
many.onchange = () => setTimeout(() => { late.disabled = false; late.innerHTML = "<option>x<option>y" }, 500)"""


def test_select_gives_one_input_and_one_change(record):
    choices = [("size", "Large"), ("size", "s"), ("many", ["b", "c"]), ("late", "y"), ("size", "Huge")]
    recording = record(page(body=SELECTS, script=HEARING), by_id(*(do("select", a, option=b) for a, b in choices)))
    heard = ["l true", "s true", "b,c false", "y true"]
    assert notes(recording) == [f"{kind} {what}" for what in heard for kind in ("input", "change")]
    assert recording.undone.problem == '"size" has no option "Huge". It has "Small", "Medium", "Large".'


PASTING = """document.onpaste = (event) => note([event.isTrusted, event.clipboardData.getData("text/plain").length]);
document.oncopy = () => note("copy"); oninput = ({target, inputType}) => note([inputType, target.value.length]);"""


@row("paste")
def test_paste_is_real_and_its_secret_stays_in_its_replay(record, monkeypatch, tmp_path):
    monkeypatch.setenv("WORD", "from-the-env")
    site = page(
        body="<input id=text value=ab><input id=pin type=password value=x><input id=key type=password>", script=PASTING
    )
    actions = [do("paste", "text", text="cde"), do("paste", "pin", text="hunter2hunter2")]
    recording = record(site, by_id(*actions, do("fill", "key", text={"env": "WORD"})))
    assert notes(recording) == [
        [True, 3],
        ["insertFromPaste", 5],
        [True, 14],
        ["insertFromPaste", 15],
        ["insertText", 12],
    ]
    assert recording.actions[0].keystrokes[-1].value == "abcde"
    assert not any(secret in repr(recording) for secret in ("hunter2", "from-the-env"))
    later = record(site, by_id(do("focus", "text"), *({"kind": "press", "key": key} for key in ("End", "Control+v"))))
    assert later.actions[-1].keystrokes[-1].value == "ab"


UPLOADS = """<input id=unseen type=file multiple hidden><label id=label for=one>Choose</label><input id=one type=file hidden>
<button id=clicks onclick="const made = document.createElement('input'); made.type = 'file'; made.onchange = read; made.click()">A</button>
<button id=shows onclick="setTimeout(() => one.showPicker(), 100)">B</button>"""
READING = """async function read({target, isTrusted}) { for (const file of target.files) note([file.name, await file.text(), isTrusted]) }
onchange = read;"""


@row("upload")
def test_upload_reaches_hidden_inputs_labels_and_choosers(record, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(name)
    both = ["a.txt", "b.txt"]
    given = [("unseen", both), ("label", "a.txt"), ("clicks", ["b.txt"]), ("shows", "b.txt"), ("one", both)]
    scenario = by_id(*(do("upload", name, files=files) for name, files in given))
    recording = record(page(body=UPLOADS, script=READING), scenario, scenario_folder=tmp_path)
    assert notes(recording) == [[f"{name}.txt", name, True] for name in "ababb"]
    assert recording.undone.problem == '"one" takes only one file.'
    with pytest.raises(ReplayError, match=r"gone\.txt can't be uploaded"):
        record(page(), by_id(do("upload", "one", files="gone.txt")), scenario_folder=tmp_path)
