"""Messages as data: a code, a cause and remedies, which are worded for whoever called.

The code that makes a message names options only as `Option` objects. The same remedy then reads `--task regression` on
the command line, `task="regression"` in Python and `task: regression` for a suite file.
"""

import json
import re
import shlex
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple, Self

Value = str | int | float | bool

_PLAIN_IN_YAML = re.compile(r"(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z_][\w.-]*", re.IGNORECASE)


class Option(NamedTuple):
    """An option that a message mentions."""

    name: str  # as Python spells it, such as "no_header"
    value: Value | tuple[Value, ...] | None = None  # True switches it on, a tuple repeats it, and None only names it
    command: str = ""  # set if it belongs to a command that the user would give next, such as "run"


@dataclass(frozen=True, init=False)
class Text:
    """Words with options among them, such as `Text("Give ", Option("task", "regression"), ".")`."""

    parts: tuple[str | Option, ...]

    def __init__(self, *parts: "str | Option | Text") -> None:
        flat = [own for part in parts for own in (part.parts if isinstance(part, Text) else [part])]
        object.__setattr__(self, "parts", tuple(flat))

    @property
    def options(self) -> list[Option]:
        return [part for part in self.parts if isinstance(part, Option)]

    def __str__(self) -> str:
        return current_caller().worded(self)


Words = str | Text


@dataclass(frozen=True)
class Message:
    """An error or a finding. Each remedy is a whole sentence that stands alone, since any other may be dropped."""

    code: str  # names its kind, such as "repeated-rows"
    cause: Words
    remedies: tuple[Words, ...] = ()

    @property
    def options(self) -> list[Option]:
        """The options that its remedies name."""
        return Text(*self.remedies).options

    def prefixed(self, prefix: Words) -> Self:
        """Return the message with these words before its cause, such as the name of a file."""
        return replace(self, cause=Text(prefix, self.cause))

    def __str__(self) -> str:
        return current_caller().rendered(self)


@dataclass(frozen=True)
class Caller:
    """The command or Python function that the user called, with what a message needs to know of it."""

    style: Literal["command", "python"] = "python"
    options: Collection[str] | None = None  # those that it accepts; None stands for all
    suite_keys: Collection[str] = ()  # the options that the user has to give in a suite file

    def rendered(self, message: Message) -> str:
        """Return the cause, followed by each remedy whose options this caller has."""
        usable = [remedy for remedy in message.remedies if all(map(self._has, Text(remedy).options))]
        return " ".join(filter(None, map(self.worded, [message.cause, *usable])))

    def worded(self, words: Words) -> str:
        return "".join(part if isinstance(part, str) else self.spelled(part) for part in Text(words).parts)

    def spelled(self, option: Option) -> str:
        if option.name in self.suite_keys and not option.command:
            return _as_key(option)
        return as_flag(option) if self.style == "command" else _as_keyword(option)

    def _has(self, option: Option) -> bool:
        is_own = self.options is None or option.name in self.options
        return is_own or option.name in self.suite_keys or bool(option.command)


def flag_words(option: Option) -> list[str]:
    """Return the option as the words of a command line, before any quoting."""
    flag = "--" + option.name.replace("_", "-")
    if option.value is None or option.value is True:
        return [flag]
    if option.value is False:
        return [flag.replace("--no-", "--") if option.name.startswith("no_") else flag.replace("--", "--no-", 1)]
    values = option.value if isinstance(option.value, tuple) else [option.value]
    return [word for value in values for word in (flag, str(value))]


def as_flag(option: Option) -> str:
    return shlex.join(flag_words(option))


def _as_keyword(option: Option) -> str:
    if option.value is None:
        return f"`{option.name}`"
    value = _single_or_list(option.value)
    return f"{option.name}={value if isinstance(value, bool) else json.dumps(value, ensure_ascii=False)}"


def _as_key(option: Option) -> str:
    if option.value is None:
        return f"`{option.name}`"
    value = _single_or_list(option.value)
    is_plain = isinstance(value, str) and _PLAIN_IN_YAML.fullmatch(value)
    return f"`{option.name}: {value if is_plain else json.dumps(value, ensure_ascii=False)}`"


def _single_or_list(value: Value | tuple[Value, ...]) -> Value | list[Value]:
    if not isinstance(value, tuple):
        return value
    return value[0] if len(value) == 1 else list(value)


_caller: ContextVar[Caller | None] = ContextVar("caller", default=None)


def current_caller() -> Caller:
    return _caller.get() or Caller()


@contextmanager
def _as_caller(caller: Caller) -> Iterator[None]:
    token = _caller.set(caller)
    try:
        yield
    finally:
        _caller.reset(token)


@contextmanager
def called_by(caller: Caller) -> Iterator[None]:
    """Word messages for this caller. The outermost one counts, as a command may work through the Python API."""
    with _as_caller(_caller.get() or caller):
        yield


@contextmanager
def in_suite_file(keys: Collection[str]) -> Iterator[None]:
    """Spell these options as the keys of a suite file."""
    with _as_caller(replace(current_caller(), suite_keys=keys)):
        yield


def spelled(name: str, value: Value | None = None) -> str:
    """Spell an option for the current caller, in a sentence that is shown at once."""
    return current_caller().spelled(Option(name, value, command="any"))
