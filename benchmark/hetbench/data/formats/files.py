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
from hetbench.core.messages import Option, Text, Words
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


@dataclass(frozen=True)
class File:
    """A file to read. The encoding and the separator are None unless the user gave them."""

    path: Path
    encoding: str | None = None
    separator: str | None = None
    findings: list[Finding] = field(default_factory=list)  # any step of reading may add to these


def refusal(path: Path, code: str, problem: Words, *remedies: Words, place: str = "") -> InputError:
    """Return an error that starts with the file's path and any place in it, such as ', line 3'."""
    return InputError(code, on_one_line(Text(f"{path}{place}: ", problem)), *map(on_one_line, remedies))


def on_one_line(words: Words) -> Text:
    """Return the words without line breaks or terminal control codes, which text from a file may contain."""
    return Text(*(one_line(part) if isinstance(part, str) else part for part in Text(words).parts))


def unsupported(path: Path, library: str, error: Exception, remedy: str) -> InputError:
    """Return the refusal of a file that shows no damage, but uses something that its library does not know."""
    problem = f"it uses something that {library} {version(library)} cannot read ({str(error)[:200]})."
    upgrade = f"Try a newer version with 'pip install -U {library}', or {remedy}."
    return refusal(path, "unsupported-feature", problem, upgrade)


def check_size(path: Path, n_rows: int = 0, n_columns: int = 0, n_bytes: int = 0) -> None:
    """Refuse a file that is over any of the limits on size."""
    for size, limit, unit in (
        (n_bytes, MAX_BYTES, "bytes, uncompressed"),
        (n_rows, MAX_ROWS, "rows"),
        (n_columns - _ROOM_FOR_TARGETS, MAX_COLUMNS, "columns"),
        (n_rows * n_columns, MAX_CELLS, "cells (rows × columns)"),
    ):
        if size > limit:
            raise refusal(
                path, "too-large", f"it is over the limit of {limit:,} {unit}.", "Keep fewer rows or columns."
            )


def check_archive(path: Path) -> None:
    """Refuse a zip archive that is too large unpacked. `zipfile` unpacks no more than the sizes it declares."""
    with zipfile.ZipFile(path) as archive:
        check_size(path, n_bytes=sum(member.file_size for member in archive.infolist()))


def unpacked(path: Path) -> IO[bytes]:
    """Open a file for reading bytes, decompressing it if it starts like gzip, bzip2 or xz."""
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
    """Yield the path of an uncompressed temporary copy of a file, or its own path if it is not compressed."""
    with unpacked(path) as stream:
        if isinstance(stream, io.BufferedReader):
            yield path
            return
        while stream.read(2**24):  # Check the size first, so that a huge file never fills the disk.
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
    remedy = "To use them, save a column for each value."
    return [Finding.of("nested-columns", problem, remedy, columns=names)] if names else []


def read_lines(file: File) -> list[str]:
    """Return the lines of a text file, which may be compressed and may have any kind of line ending."""
    path = file.path
    with unpacked(path) as stream:
        n_lines = 0
        while block := stream.read(2**24):  # Check the size first, so that a huge file never fills the memory.
            n_lines += block.count(b"\n")
            check_size(path, n_rows=n_lines - 1, n_bytes=stream.tell())
        stream.seek(0)
        content = stream.read()
    text = decoded(file, content)
    del content
    if "\0" in text:
        raise _not_text(path)
    text = text.strip("\ufeff\x1a")  # DOS ends a file with Ctrl-Z.
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    if max(map(len, lines)) > MAX_LINE:
        problem = f"a line is over the limit of {MAX_LINE:,} characters."
        raise refusal(path, "too-large", problem, "Put one row on a line.")
    return lines


def decoded(file: File, content: bytes) -> str:
    """Return the bytes as text, in the encoding that the user gave or else in the one that is detected."""
    if file.encoding:
        return content.decode(file.encoding)
    found = from_bytes(content, cp_isolation=_ENCODINGS, **_BY_VALIDITY).best()
    if found is None:
        raise _not_text(file.path)
    if found.encoding == "cp1252":
        _note_windows_1252(file, str(found))
    return str(found)


def decoded_each(file: File, contents: Sequence[bytes]) -> list[str]:
    """Decode the strings of a binary file together, so that they all get one encoding."""
    joined = b"\0".join(content.replace(b"\0", b"") for content in contents)
    return decoded(file, joined).split("\0") if contents else []


def _not_text(path: Path) -> InputError:
    return refusal(
        path,
        "not-text",
        "it holds binary data, or text in an unknown encoding.",
        "Check its extension.",
        Text(
            "If it is text, give ",
            Option("encoding"),
            ": UTF-16 with no byte-order mark needs ",
            Option("encoding", "utf-16-le"),
            ".",
        ),
    )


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
        remedy = Text("If that is wrong, give ", Option("encoding"), ", such as cp1250.")
        file.findings.append(Finding.of("assumed-encoding", assumed, remedy))
