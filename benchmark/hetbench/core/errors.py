"""The error that the command line shows as one message, with exit code 2."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Any, Self

from hetbench.core.messages import Message, Words, current_caller

_MOST_LISTED = 30


class InputError(Exception):
    """Bad usage, bad input or unobtainable data. The message names the cause and the remedy.

    Attributes
    ----------
    code : str
        A short name for the kind of problem, such as "unknown-name".

    Examples
    --------
    >>> import hetbench
    >>> try:
    ...     hetbench.run(suite="tabel3")
    ... except hetbench.InputError as error:
    ...     print(error)
    Unknown suite 'tabel3'. Did you mean 'table3'?
    """

    def __init__(self, code: str, cause: Words, *remedies: Words) -> None:
        self.message, self._caller = Message(code, cause, remedies), current_caller()
        super().__init__(self._caller.rendered(self.message))

    @classmethod
    def of(cls, message: Message) -> Self:
        return cls(message.code, message.cause, *message.remedies)

    @property
    def code(self) -> str:
        return self.message.code

    def prefix(self, words: Words) -> None:
        """Put these words before the cause, such as the name of a file."""
        self.message = self.message.prefixed(words)
        self.args = (self._caller.rendered(self.message),)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).of, (self.message,)


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Put the name of the source, such as a file, before the message of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        error.prefix(f"{source}: ")
        raise


def unknown(kind: str, name: str, valid: Iterable[str]) -> str:
    """Return two sentences about a misspelt name: that it is unknown, and the nearest valid name or all of them."""
    return " ".join(_unknown(kind, name, valid))


def unknown_name(kind: str, name: str, valid: Iterable[str]) -> InputError:
    """Return the error for a misspelt name, with the nearest valid name or all of them as its remedy."""
    return InputError("unknown-name", *_unknown(kind, name, valid))


def _unknown(kind: str, name: str, valid: Iterable[str]) -> tuple[str, str]:
    choices, cause = list(valid), f"Unknown {kind} '{name}'."
    by_lower_case = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(name.lower(), by_lower_case, n=1):
        return cause, f"Did you mean '{by_lower_case[nearest[0]]}'?"
    more = ", …" if len(choices) > _MOST_LISTED else "."
    return cause, f"Choose from: {', '.join(choices[:_MOST_LISTED])}{more}"
