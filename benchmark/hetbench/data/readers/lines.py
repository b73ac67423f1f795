"""The lines of a text file, whatever its encoding, line endings and compression."""

import codecs
import gzip
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from hetbench.data.readers.table import check_size, refusal

_LONGEST_LINE = 10_000_000
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",  # starts like the mark of UTF-16, so it comes first
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# Only the bytes that are not UTF-8 are read as Windows-1252, so a file pasted together from both kinds works too.
_WINDOWS_1252 = {0xDC00 + byte: bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(128, 256)}


def _opened(path: Path) -> IO[str]:
    with path.open("rb") as file:
        opener = gzip.open if file.read(2) == b"\x1f\x8b" else open
    with opener(path, "rb") as file:
        start = file.read(1000)
    encoding = next((name for mark, name in _MARKS.items() if start.startswith(mark)), "utf-8-sig")
    if encoding == "utf-8-sig" and start.count(0) > len(start) / 4:
        encoding = "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    return opener(path, "rt", encoding=encoding, errors="surrogateescape" if encoding == "utf-8-sig" else "strict")


def count_lines(path: Path) -> int:
    """A quick pass that refuses what is too large, or not text, before anything is parsed."""
    n_lines = n_characters = 0
    with _opened(path) as file:
        while block := file.read(_LONGEST_LINE):
            if "\0" in block:
                raise refusal(path, "it holds binary data, not text. Check its extension, or save it again as CSV.")
            if len(block) == _LONGEST_LINE and "\n" not in block:
                raise refusal(path, f"a line is over the limit of {_LONGEST_LINE:,} characters. Put one row on a line.")
            n_lines += block.count("\n")
            n_characters += len(block)
            check_size(path, n_rows=n_lines - 1, n_bytes=n_characters)
    return n_lines


def read_lines(path: Path) -> Iterator[str]:
    with _opened(path) as file:
        for line in file:
            # DOS programs end a file with Ctrl-Z.
            yield (line if line.isascii() else line.translate(_WINDOWS_1252)).removesuffix("\x1a")
