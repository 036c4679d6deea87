"""A folder for each role, with its brief, its cards and its answers. A model's answers are kept in the same way."""

import re
from collections.abc import Sequence
from pathlib import Path

from trace_ui.review.model import Role
from trace_ui.review.questions import Question

_ANSWERS = "answers"
_HOW = """\
Answer each question below by itself, and look at nothing outside this folder. Write the answer to question ID as plain
text in `answers/NAME/ID.txt`, where NAME is your name. If you are a model, begin NAME with `model-`."""


def write_briefs(questions: Sequence[Question], folder: Path) -> None:
    for role in dict.fromkeys(question.role for question in questions):
        own = {question.name: question for question in questions if question.role == role}
        (folder / role).mkdir()
        blocks = ["# Brief", _HOW, next(iter(own.values())).context]
        for name, question in own.items():
            blocks.append(f"## {name}")
            if question.png:
                (folder / role / f"{name}.png").write_bytes(question.png)
                blocks.append(f"![The picture]({name}.png)")
            blocks.append(question.text)
        (folder / role / "brief.md").write_text("\n\n".join(blocks) + "\n", encoding="utf-8")


def model_reviewer(model: str) -> str:
    return "model-" + re.sub(r"[^A-Za-z0-9._-]+", "-", model).strip(".-")[-100:]


def reviewers(folder: Path, role: Role) -> list[str]:
    return sorted(path.name for path in (folder / role / _ANSWERS).glob("*") if path.is_dir())


def answer_file(folder: Path, reviewer: str, question: Question) -> Path:
    return folder / question.role / _ANSWERS / reviewer / f"{question.name}.txt"


def save_answer(file: Path, reply: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    partial = file.with_suffix(".partial")
    partial.write_text(reply, encoding="utf-8", errors="replace")
    partial.replace(file)
