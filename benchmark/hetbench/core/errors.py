"""The error that the command line shows as one message, with exit code 2."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

_MOST_LISTED = 30


class InputError(Exception):
    """Bad usage, bad input or unobtainable data. The message names the cause and the remedy.

    Examples
    --------
    >>> import hetbench
    >>> try:
    ...     hetbench.run(suite="tabel3")
    ... except hetbench.InputError as error:
    ...     print(error)
    Unknown suite 'tabel3'. Did you mean 'table3'?
    """


@contextmanager
def naming(source: str) -> Iterator[None]:
    """Begins the message of any InputError with what it is about."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{source}: {error}") from None


def unknown(kind: str, name: str, valid: Iterable[str]) -> str:
    """A message for a misspelt name, with the nearest valid one."""
    choices = list(valid)
    by_lower_case = {choice.lower(): choice for choice in choices}
    if nearest := get_close_matches(name.lower(), by_lower_case, n=1):
        return f"Unknown {kind} '{name}'. Did you mean '{by_lower_case[nearest[0]]}'?"
    more = ", …" if len(choices) > _MOST_LISTED else "."
    return f"Unknown {kind} '{name}'. Choose from: {', '.join(choices[:_MOST_LISTED])}{more}"
