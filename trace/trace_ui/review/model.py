"""What the reviewers said. It is saved as review.json."""

from typing import Literal

from msgspec import Struct

from trace_ui.diff.model import Finding

REVIEW_FILE = "review.json"

Role = Literal["blind", "critic", "description"]
Status = Literal["reliable", "unreliable", "unchecked"]


class Opinion(Struct, frozen=True, kw_only=True, rename="camel"):
    reviewer: str
    role: Role
    choice: str
    reason: str
    sentence: str
    """Who said what, in the words that every output shows."""


class Reviewed(Struct, frozen=True, kw_only=True, rename="camel"):
    finding: Finding
    opinions: tuple[Opinion, ...]

    @property
    def described(self) -> bool | None:
        """Whether the description has it. None if nobody said, or they disagree."""
        choices = {opinion.choice for opinion in self.opinions if opinion.role == "description"}
        return choices == {"yes"} if len(choices) == 1 else None


class Standing(Struct, frozen=True, kw_only=True, rename="camel"):
    """How one reviewer did in one role. Only a reliable one's opinions are shown."""

    reviewer: str
    role: Role
    status: Status
    controls: int
    controls_right: int
    unanswered: int
    """Questions other than controls that got no usable answer."""
    sentence: str


class Review(Struct, frozen=True, kw_only=True, rename="camel"):
    format_version: Literal[1] = 1
    standings: tuple[Standing, ...]
    findings: tuple[Reviewed, ...]
    unseen: tuple[Opinion, ...]
    """What the description claims and Trace did not see."""

    def of(self, scenario: str | None, finding: Finding) -> Reviewed | None:
        wanted = scenario, finding.sentence, finding.proof
        return next(
            (one for one in self.findings if (one.finding.scenario, one.finding.sentence, one.finding.proof) == wanted),
            None,
        )
