"""Fitting a message's advice to whoever called.

Messages are written once, with the command line's options. The code that raises one cannot know which command it
serves, so the command says what options it has, and advice about any other is left out here.
"""

import re
import shlex
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

from hetbench.core.errors import InputError

_OPTION = re.compile(r"(?<![\w/\\.=-])--([a-z]+(?:-[a-z]+)*)(?![\w/\\-]|\.\w)")
_VERBATIM = re.compile(r"(?<!\w)'.*?'(?!\w)|`.*?`|\bhetbench [a-z]+ --[^.,]*")  # users' text, and whole commands
_ABOUT_A_NEW_RUN = re.compile(r"Run |.*\brun again\b")
# As in `--absent zero` and `--missing '<LOD' --missing NA`, but not in `--encoding or`.
_WITH_VALUES = re.compile(
    r"--(absent|decimal|encoding|method|missing|spellings) (?!(?:and|for|if|is|or|to)\b)"
    r"[^\s,]*[^\s,.](?: --\1 [^\s,]*[^\s,.])*"
)
_HIDDEN = "\0"


@dataclass(frozen=True)
class Caller:
    options: Collection[str]  # as Python spells them, such as no_header
    is_python: bool = False

    def advised(self, message: str) -> str:
        """The first sentence is the cause, and always stays."""
        verbatim: list[str] = []

        def hide(found: re.Match[str]) -> str:
            verbatim.append(found[0])
            return f"{_HIDDEN}{len(verbatim) - 1}{_HIDDEN}"

        def show(text: str) -> str:
            return re.sub(rf"{_HIDDEN}(\d+){_HIDDEN}", lambda found: verbatim[int(found[1])], text)

        def with_values(found: re.Match[str]) -> str:
            values = [_unquoted(show(word)) for word in found[0].split(" ")[1::2]]
            return f"{found[1]}={values[0] if len(values) == 1 else values!r}"

        if "--" not in message:
            return message
        cause, *remedies = re.split(r"(?<=[.?]) (?=[A-Z])", _VERBATIM.sub(hide, message.replace(_HIDDEN, "")))
        usable = " ".join(filter(None, map(self._usable, remedies)))
        usable = re.sub(r"^(?:Otherwise|Or) (.)", lambda found: found[1].upper(), usable)
        text = f"{self._respelt(cause, '{}')} {usable}".strip()
        if self.is_python:
            text = re.sub(r"`hetbench run --[a-z-]+`", hide, text)
            text = _OPTION.sub(lambda found: f"`{_keyword(found[1])}`", _WITH_VALUES.sub(with_values, text))
        return show(text)

    def _usable(self, sentence: str) -> str:
        """Without those of its alternatives that need an option which the caller lacks."""
        if _ABOUT_A_NEW_RUN.match(sentence):
            return self._respelt(sentence, "`hetbench run --{}`")
        parts = re.split(r"(,? or (?=(?:--|add|give|leave|name|use)\b|--)|, or |; )", sentence.removesuffix("."))
        alternatives = list(zip(["", *parts[1::2]], parts[::2], strict=True))
        kept = [(joint, text) for joint, text in alternatives if all(map(self._has, _OPTION.findall(text)))]
        if len(kept) == len(alternatives):
            return sentence
        text = "".join(word for alternative in kept for word in alternative).removeprefix(kept[0][0] if kept else "")
        return text and f"{text[0].upper()}{text[1:]}."

    def _respelt(self, text: str, pattern: str) -> str:
        return _OPTION.sub(lambda found: found[0] if self._has(found[1]) else pattern.format(found[1]), text)

    def _has(self, option: str) -> bool:
        return _keyword(option) in self.options


_caller: ContextVar[Caller | None] = ContextVar("caller", default=None)


@contextmanager
def called_by(caller: Caller) -> Iterator[None]:
    """Fits any InputError to the caller. The outermost counts, as a command may do its work through the Python API."""
    if _caller.get() is not None:
        yield
        return
    token = _caller.set(caller)
    try:
        yield
    except InputError as error:
        error.args = (caller.advised(str(error)),)
        raise
    finally:
        _caller.reset(token)


def advised(message: str) -> str:
    """A warning, fitted to the present caller."""
    caller = _caller.get()
    return message if caller is None else caller.advised(message)


def _keyword(option: str) -> str:
    return option.replace("-", "_")


def _unquoted(word: str) -> str:
    try:
        return " ".join(shlex.split(word))
    except ValueError:
        return word
