"""What all formats share: the limits on size, refusing a file, and turning bytes into text."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from charset_normalizer import from_bytes

from hetbench.core.errors import InputError
from hetbench.core.findings import Finding
from hetbench.core.text import listed, one_line, quoted

MAX_ROWS = 5_000_000
MAX_COLUMNS = 200_000
MAX_CELLS = 200_000_000
MAX_BYTES = 2 * 10**9  # after decompression
MAX_LINE = 10_000_000

_ROOM_FOR_TARGETS = 1000  # so that 200,000 features fit beside their labels and identifiers
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
# Only whether the whole file decodes should count. Given larger samples, the library also judges them as prose, and
# then takes UTF-8 that is full of numbers and signs for Windows-1252.
_BY_VALIDITY: dict[str, Any] = {"steps": 1, "chunk_size": 1, "threshold": 10, "preemptive_behaviour": False}
_NOT_TEXT = (
    "it holds binary data, or text in an unknown encoding. "
    "Check its extension, or give --encoding: UTF-16 with no byte-order mark needs --encoding utf-16-le."
)


@dataclass(frozen=True)
class File:
    """All that a format is told. The encoding and the separator are None unless the user gave them."""

    path: Path
    encoding: str | None = None
    separator: str | None = None
    findings: list[Finding] = field(default_factory=list)  # what any step of reading it has to tell the user


def refusal(path: Path, problem: str, place: str = "") -> InputError:
    return InputError(one_line(f"{path}{place}: {problem}"))


def unsupported(path: Path, library: str, error: Exception, remedy: str) -> InputError:
    """Return the refusal of a file that shows no damage, but uses something that its library does not know."""
    problem = f"it uses something that {library} {version(library)} cannot read ({str(error)[:200]})."
    return refusal(path, f"{problem} Try a newer version with 'pip install --upgrade {library}', or {remedy}.")


def check_size(path: Path, n_rows: int = 0, n_columns: int = 0, n_bytes: int = 0) -> None:
    for size, limit, unit in (
        (n_bytes, MAX_BYTES, "bytes, uncompressed"),
        (n_rows, MAX_ROWS, "rows"),
        (n_columns - _ROOM_FOR_TARGETS, MAX_COLUMNS, "columns"),
        (n_rows * n_columns, MAX_CELLS, "cells (rows × columns)"),
    ):
        if size > limit:
            raise refusal(path, f"it is over the limit of {limit:,} {unit}. Keep fewer rows or columns.")


def check_archive(path: Path) -> None:
    """The declared sizes can be trusted, since `zipfile` unpacks no more than they say."""
    with zipfile.ZipFile(path) as archive:
        check_size(path, n_bytes=sum(member.file_size for member in archive.infolist()))


def unpacked(path: Path) -> IO[bytes]:
    with path.open("rb") as file:
        start = file.read(10)
    opener: Any = open
    if start[:2] == b"\x1f\x8b":
        opener = gzip.open
    elif start[4:] == b"1AY&SY":
        opener = bz2.open
    elif start[:6] == b"\xfd7zXZ\0":
        opener = lzma.open
    return opener(path, "rb")


@contextmanager
def unpacked_copy(path: Path) -> Iterator[Path]:
    """For a library that takes a path. It is the file itself, unless that is compressed."""
    with unpacked(path) as stream:
        if isinstance(stream, io.BufferedReader):
            yield path
            return
        while stream.read(2**24):  # a quick pass, so that what is too large never fills the disk
            check_size(path, n_bytes=stream.tell())
        stream.seek(0)
        with TemporaryDirectory() as folder:
            copy = Path(folder) / "unpacked"
            with copy.open("wb") as target:
                shutil.copyfileobj(stream, target)
            yield copy


def nested_columns(names: list[str]) -> list[Finding]:
    """Return the warning that these columns were left out, if there are any."""
    problem = f"Left out, as their cells are lists or records: {listed(map(quoted, names))}."
    message = f"{problem} To use them, save a column for each value."
    return [Finding.of("nested-columns", message, columns=names)] if names else []


def read_lines(file: File) -> list[str]:
    path = file.path
    with unpacked(path) as stream:
        n_lines = 0
        while block := stream.read(2**24):  # a quick pass, so that what is too large never fills the memory
            n_lines += block.count(b"\n")
            check_size(path, n_rows=n_lines - 1, n_bytes=stream.tell())
        stream.seek(0)
        content = stream.read()
    text = decoded(file, content)
    del content
    if "\0" in text:
        raise refusal(path, _NOT_TEXT)
    text = text.strip("\ufeff\x1a")  # DOS ends a file with Ctrl-Z
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    if max(map(len, lines)) > MAX_LINE:
        raise refusal(path, f"a line is over the limit of {MAX_LINE:,} characters. Put one row on a line.")
    return lines


def decoded(file: File, content: bytes) -> str:
    """Return the bytes as text, in the encoding that the user gave or else in the one that is detected."""
    if file.encoding:
        return content.decode(file.encoding)
    found = from_bytes(content, cp_isolation=_ENCODINGS, **_BY_VALIDITY).best()
    if found is None:
        raise refusal(file.path, _NOT_TEXT)
    if found.encoding == "cp1252":
        _note_windows_1252(file, str(found))
    return str(found)


def decoded_each(file: File, contents: Sequence[bytes]) -> list[str]:
    """Decode the strings of a binary file together, so that they all get one encoding."""
    joined = b"\0".join(content.replace(b"\0", b"") for content in contents)
    return decoded(file, joined).split("\0") if contents else []


def _note_windows_1252(file: File, text: str) -> None:
    """Show the user one decoded word, since text in nearly any other old encoding also passes for Windows-1252."""
    if any(finding.code == "assumed-encoding" for finding in file.findings):
        return
    if foreign := re.search(r"[^\0-\x7f]", text):
        before = re.split(r"\W", text[max(foreign.start() - 20, 0) : foreign.start()])[-1]
        after = re.split(r'[\s\0,;|"]', text[foreign.end() : foreign.end() + 20])[0]
        assumed = (
            f"The text is not UTF-8, so Windows-1252 was assumed, which gives {quoted(before + foreign[0] + after)}."
        )
        file.findings.append(Finding.of("assumed-encoding", f"{assumed} If not, give --encoding, such as cp1250."))
