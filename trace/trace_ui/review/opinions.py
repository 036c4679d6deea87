"""From the answers in a folder to a review. A reviewer counts only in a role whose controls it passed."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from trace_ui.diff.model import Finding
from trace_ui.review.folder import answer_file, reviewers
from trace_ui.review.model import Opinion, Review, Reviewed, Role, Standing, Status
from trace_ui.review.questions import Question
from trace_ui.scenario.words import counted

_MAX_REASON = 600
_MAX_CLAIMS = 20
# A model may think aloud first, put its word in bold, or lead up to it.
_LEAD_IN = r"(?:\s*<think>.*?</think>)?\W*(?:(?:answer|verdict|before and after are)\W+)?(?:the )?"
_ANSWER = re.compile(_LEAD_IN + r"(\w+)[\s*_\"'`.,:;!\-\u2013\u2014]*(.*)", re.IGNORECASE | re.DOTALL)
_ROLES: dict[Role, str] = {"blind": "blind", "critic": "as critic", "description": "on the description"}
_CHOICES = {"yes": "in the description", "no": "not in the description", "missing": "claimed but not seen"}


class _Answer(NamedTuple):
    choice: str
    reason: str


def collect(
    findings: Sequence[Finding], questions: Sequence[Question], folder: Path, warn: Callable[[str], None]
) -> Review:
    standings, unseen = [], []
    opinions: dict[int, list[Opinion]] = defaultdict(list)
    for role in _ROLES:
        own = [question for question in questions if question.role == role]
        for reviewer in reviewers(folder, role):
            files = [(question, answer_file(folder, reviewer, question)) for question in own]
            if not any(file.is_file() for _, file in files):
                continue
            answers = [(question, _read(file, question, warn)) for question, file in files]
            standings.append(_standing(reviewer, role, answers))
            for question, answer in answers if standings[-1].status == "reliable" else ():
                if answer and question.finding is not None:
                    opinions[question.finding].append(_opinion(reviewer, role, *answer))
                elif answer and answer.choice == "missing":
                    claims = [claim for line in answer.reason.splitlines() if (claim := line.strip("-*• \t"))]
                    unseen += [_opinion(reviewer, role, answer.choice, claim) for claim in claims[:_MAX_CLAIMS]]
    reviewed = (Reviewed(finding=finding, opinions=tuple(opinions[at])) for at, finding in enumerate(findings))
    return Review(standings=tuple(standings), findings=tuple(reviewed), unseen=tuple(unseen))


def _read(file: Path, question: Question, warn: Callable[[str], None]) -> _Answer | None:
    if not file.is_file():
        return None
    found = _ANSWER.match(file.read_text(encoding="utf-8-sig", errors="replace"))
    if found and found[1].lower() in question.choices:
        return _Answer(found[1].lower(), found[2])
    warn(f"{file} does not start with {' or '.join(question.choices)}. Mend it, or delete it to ask again.")
    return None


def _opinion(reviewer: str, role: Role, choice: str, reason: str) -> Opinion:
    reason = " ".join(reason.split())
    reason = reason[:_MAX_REASON] + "…" * (len(reason) > _MAX_REASON)
    sentence = f"Opinion of {reviewer}, {_ROLES[role]}: {_CHOICES.get(choice, choice)}. {reason}".strip()
    return Opinion(reviewer=reviewer, role=role, choice=choice, reason=reason, sentence=sentence)


def _standing(reviewer: str, role: Role, answers: Sequence[tuple[Question, _Answer | None]]) -> Standing:
    """One wrong control is enough. One that got no answer is made up for by the other of its kind."""
    controls = [(question.right, answer) for question, answer in answers if question.right]
    passed = [right for right, answer in controls if answer and answer.choice in right]
    wrong = sum(answer is not None for _, answer in controls) - len(passed)
    covered = set(passed) == {right for right, _ in controls}
    status: Status = "unreliable" if wrong else "reliable" if covered else "unchecked"
    unanswered = sum(not question.right and not answer for question, answer in answers)
    sentence = f"{reviewer}, {_ROLES[role]}, got {len(passed)} of {len(controls)} controls right"
    if status == "unreliable":
        sentence += f" and {wrong} wrong. It is unreliable, and its opinions are set aside."
    elif status == "unchecked":
        sentence += ", and gave no usable answer to the rest. Its opinions are set aside."
    else:
        sentence += f". It gave no usable answer to {counted(unanswered, 'question')}." if unanswered else "."
    return Standing(
        reviewer=reviewer,
        role=role,
        status=status,
        controls=len(controls),
        controls_right=len(passed),
        unanswered=unanswered,
        sentence=sentence,
    )
