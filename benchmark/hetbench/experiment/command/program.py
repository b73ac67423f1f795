"""A program of the user's: finding it, filling in its arguments, and running it once."""

import contextlib
import hashlib
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

from hetbench.core import memory
from hetbench.core.errors import InputError
from hetbench.core.processes import ONE_THREAD

USERS_PYTHONPATH = "HETBENCH_USERS_PYTHONPATH"  # the variable in which a worker keeps the one that it replaced
PLACEHOLDERS = ("train", "test", "out", "seed", "groups")

_PLACEHOLDER = re.compile(r"\{\{([\w.-]+)\}\}|\{([\w.-]+)\}")
_SCRIPT_SUFFIXES = (".r", ".py", ".jl", ".sh", ".m", ".js", ".pl", ".rb", ".ps1")
_TAIL = 300  # the number of characters of a failed program's output that its cause quotes


class CommandError(Exception):
    """A failure of the program, or a fault in its output. The text is the cause, as a trial records it."""


@dataclass(frozen=True)
class Program:
    """A command, with the folder that it runs in."""

    words: tuple[str, ...]
    folder: Path
    checksums: Mapping[Path, str]  # of the files that it names, and of the scripts that those name

    @classmethod
    def found(cls, words: Sequence[str], folder: Path) -> Self:
        """Return the program of this command, and refuse it if the program or its script is missing."""
        folder = folder.absolute()
        if not _executable(words[0], folder):
            problem, remedy = f"cannot find the program {words[0]}.", "Install it, or give its path."
            if (folder / words[0]).is_file():
                problem = f"{words[0]} is not executable."
                remedy = "Put the program that runs it first, such as Rscript or python."
            raise InputError("missing-program", problem, remedy)
        for script in words[1:2]:
            if _is_script(Path(script)) and not re.search(r"[\s{=]", script) and not _is_file(folder / script):
                remedy = "A relative path starts from the suite file's folder, or else from the working folder."
                raise InputError("missing-file", f"there is no script {script} in {folder}.", remedy)
        return cls(tuple(words), folder, {path: _checksum(path) for path in _files_named(words, folder)})

    @property
    def executable(self) -> str | None:
        return _executable(self.words[0], self.folder)

    @property
    def placeholders(self) -> set[str]:
        """The names that stand in braces among its arguments, whether or not they mean anything."""
        return {name for word in self.words[1:] for _, name in _PLACEHOLDER.findall(word) if name}

    def check(self, parameters: Collection[str]) -> None:
        """Refuse a command that could not write its output, or whose placeholders do not match these parameters."""
        for name in parameters:
            if name in PLACEHOLDERS:
                problem = f"hetbench fills in {{{name}}} itself."
                raise InputError("invalid-command", problem, "Give the parameter another name.")
            if name not in self.placeholders:
                problem = f"its command does not use the parameter '{name}'."
                raise InputError("invalid-command", problem, f'Add "{{{name}}}" to its arguments.')
        unused = [f"{{{name}}}" for name in PLACEHOLDERS if name not in self.placeholders]
        for word in self.words[1:]:
            is_unknown = _PLACEHOLDER.fullmatch(word) and word.strip("{}") not in (*PLACEHOLDERS, *parameters)
            if is_unknown and (meant := get_close_matches(word.lower(), unused, n=1, cutoff=0.7)):
                raise InputError("invalid-command", f"{word} is not a placeholder.", f"Did you mean {meant[0]}?")
        if "out" not in self.placeholders:
            remedy = 'Add "{train}", "{test}" and "{out}" to its arguments.'
            raise InputError("invalid-command", "its command is not told where to write its predictions.", remedy)

    @contextlib.contextmanager
    def finished(self, prepare: Callable[[Path], Mapping[str, str]], environment: Mapping[str, str]) -> Iterator[Path]:
        """Run the program once, and yield a temporary folder that lasts until the block ends.

        `prepare` first writes the input files into that folder, and returns the value of each placeholder.
        """
        self._check_scripts()
        python_path = {"PYTHONPATH": os.environ[USERS_PYTHONPATH]} if USERS_PYTHONPATH in os.environ else {}
        with subprocess.Popen(
            [sys.executable, "-I", "-S", Path(__file__).with_name("supervisor.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            cwd=self.folder,
            env={**os.environ, **ONE_THREAD, **python_path, **environment},
            # It must outlive whatever ends this process.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        ) as supervisor:
            folder = Path(_reply(supervisor))
            print(json.dumps(self._arguments(prepare(folder))), file=supervisor.stdin, flush=True)
            if isinstance(started := _reply(supervisor), str):
                raise CommandError(f"{self.words[0]} could not be started: {started}")
            with memory.including(started):
                code = _reply(supervisor)
            if code:
                ending = f"exit code {code}" if code > 0 else f"signal {-code}, {signal.strsignal(-code)}"
                raise CommandError(f"the command ended with {ending}{last_words(folder)}")
            yield folder

    def _arguments(self, values: Mapping[str, str]) -> list[str]:
        """Return the words with the placeholders filled in. {{out}} stands for {out}, and other braces are kept."""

        def filled(match: re.Match[str]) -> str:
            escaped, name = match.groups()
            return f"{{{escaped}}}" if escaped in values else values.get(name, match[0])

        return [self.executable or self.words[0], *(_PLACEHOLDER.sub(filled, word) for word in self.words[1:])]

    def _check_scripts(self) -> None:
        """Fail if a script is not the one that the trial's key describes, since the cache would then be wrong."""
        for path, checksum in self.checksums.items():
            if not path.is_file():
                raise CommandError(f"{path.name} is missing on the machine that runs the trial")
            if _is_script(path) and _checksum(path) != checksum:
                raise CommandError(f"{path.name} has changed since the run started")


def last_words(folder: Path) -> str:
    """Return the end of what the program printed, as a clause for a cause. Standard error is preferred."""
    for name in "stderr.txt", "stdout.txt":
        with (folder / name).open("rb") as file:
            file.seek(max((folder / name).stat().st_size - 10 * _TAIL, 0))
            text = " ".join(re.sub(r"\x1b\[[\d;]*m", "", file.read().decode(errors="replace")).split())
        if text:
            return f". It printed: {'…' * (len(text) > _TAIL)}{text[-_TAIL:]}"
    return ""


def _reply(supervisor: "subprocess.Popen[str]") -> Any:
    assert supervisor.stdout
    if line := supervisor.stdout.readline():
        return json.loads(line)
    raise CommandError("the process that watches the command was stopped")


def _executable(name: str, folder: Path) -> str | None:
    """Find a program on the PATH or else in the folder. Links are kept, since a virtual environment's Python is one."""
    is_bare = Path(name).name == name
    found = (is_bare and shutil.which(name)) or shutil.which(folder / Path(name).expanduser())
    return str(Path(found).absolute()) if found else None


def _is_file(path: Path) -> bool:
    return os.path.isfile(path)  # noqa: PTH113  (Path.is_file raises an error for a word that is too long for a name)


def _is_script(path: Path) -> bool:
    return path.suffix.lower() in _SCRIPT_SUFFIXES


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _files_named(words: Sequence[str], folder: Path) -> list[Path]:
    """Return the files among the words, and any others of its own language that a script among them mentions."""
    names = (part for word in words for part in (word, word.partition("=")[2]))
    files = list(dict.fromkeys(folder / name for name in names if _is_file(folder / name)))
    for script in filter(_is_script, files):  # the list grows, so what a helper mentions is found too
        mentioned = set(re.findall(r"[\w./-]+", script.read_text(encoding="utf-8", errors="replace")))
        beside = {script.parent / f"{name.removesuffix(script.suffix)}{script.suffix}" for name in mentioned}
        files += sorted({path.resolve() for path in beside if _is_file(path)} - {path.resolve() for path in files})
    return files
