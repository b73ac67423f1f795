"""What a safeguard decided about a user's data. A run stores it, so that no later command has to detect it again."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pydantic import Field

from hetbench.core.errors import InputError
from hetbench.core.messages import Message, Option, Text
from hetbench.core.specs import Spec

# These options do more than their names suggest, so the advice explains them.
_EXPLANATIONS = {
    "drop": ", as the safeguards do not look at a dropped column.",
    "no_safeguards": ", which turns off the other safeguards too.",
}


class Decision(Spec):
    """A change to the options that a careful analyst would have made, with the reason."""

    code: str
    evidence: str  # what the data shows
    action: str  # what was done about it, in words that also suit a paper
    undo: tuple[str, str | bool | tuple[str, ...]] = ("no_safeguards", True)  # an option and its value
    rules_out_signal: bool = False  # no safe analysis remains
    # The options to change. A run has them in its suite, so they are not stored a second time.
    changes: dict[str, Any] = Field(default_factory=dict, exclude=True)

    @property
    def statement(self) -> str:
        return f"{self.evidence} {self.action}"

    @property
    def undo_remedy(self) -> Text:
        return Text("To undo this, run with ", Option(*self.undo, command="run"), _EXPLANATIONS.get(self.undo[0], "."))

    @property
    def message(self) -> Message:
        return Message(self.code, self.statement, (self.undo_remedy,))


@contextmanager
def after(decisions: Sequence[Decision]) -> Iterator[None]:
    """Add the decisions to any error, since it may be about an option that the user did not give."""
    try:
        yield
    except InputError as error:
        if not decisions:
            raise
        found = " ".join(decision.evidence for decision in decisions)
        cause = Text(f"{found} hetbench tried to allow for that, and could not. ", error.message.cause)
        undo = [Text("To go on without the safeguard, give ", Option(*decision.undo), ".") for decision in decisions]
        raise InputError(error.code, cause, *error.message.remedies, *dict.fromkeys(undo)) from None
