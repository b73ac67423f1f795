"""The file formats. Each has a reader, which returns a file's cells and what the file declares about them.

To add a format, write a reader and enter it in `FORMATS`. A reader knows nothing of the columns that the user named,
and parses no numbers. One whose library gives a DataFrame ends with `return Frame.of(frame)`.
"""

import re
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.data.formats.annotated import ORANGE_START, read_cls, read_gct, read_orange
from hetbench.data.formats.arrays import LIBSVM_START, read_libsvm, read_matlab, read_numpy
from hetbench.data.formats.binary.arrow import is_partitioned, read_arrow
from hetbench.data.formats.binary.packages import read_sas, read_sas_transport, read_spss, read_stata
from hetbench.data.formats.binary.r import read_r
from hetbench.data.formats.binary.single_cell import read_anndata
from hetbench.data.formats.contents import Contents
from hetbench.data.formats.delimited import read_delimited
from hetbench.data.formats.files import File, check_size, refusal, unpacked
from hetbench.data.formats.geo import SERIES_MATRIX_START, SOFT_START, read_series_matrix, read_soft
from hetbench.data.formats.weka import read_arff
from hetbench.data.formats.workbook import read_workbook

Reader = Callable[[File], Contents]


class Format(NamedTuple):
    reader: Reader
    suffixes: str  # separated by spaces
    start: str = ""  # a pattern for how the file begins, for formats that are often saved as .txt or with no suffix


_ARROW_SUFFIXES = ".parquet .pq .feather .arrow .arrows .ipc"
FORMATS = [
    Format(read_workbook, ".xlsx .xlsm .xlsb .xls .ods"),
    Format(read_matlab, ".mat"),
    Format(read_numpy, ".npz"),
    Format(read_arrow, _ARROW_SUFFIXES, r"PAR1\x15|ARROW1(?![\w ,;|\t])"),
    Format(read_stata, ".dta", "<stata_dta>"),
    Format(read_sas, ".sas7bdat"),
    Format(read_sas_transport, ".xpt", r"HEADER RECORD\*{7}LIB"),
    Format(read_spss, ".sav .zsav", r"\$FL[23]@"),
    Format(read_r, ".rds .rdata .rda", r"RD[XAB][23]\n[XAB]\n"),
    Format(read_anndata, ".h5ad"),
    Format(read_arff, ".arff", r"(?i)\s*(?:%.*\s*)*+@relation\s"),
    Format(read_libsvm, ".libsvm .svm .svmlight", LIBSVM_START),
    Format(read_gct, ".gct", r"#1\.[23]\s*\n\d+\s+\d+"),
    Format(read_cls, ".cls"),
    Format(read_series_matrix, "", SERIES_MATRIX_START),
    Format(read_soft, "", SOFT_START),
    Format(read_orange, "", ORANGE_START),
]
_NOT_READ = ".json .jsonl .xml .html .h5 .h5mu .loom .npy .pkl .por .sas7bcat .zip .pdf .docx"
_SAVE_AS = "CSV or other delimited text, Excel, Parquet, ARFF, .mat, .npz, .h5ad, or a file of R, Stata, SAS or SPSS"


@contextmanager
def opened(file: File) -> Iterator[Contents]:
    """Open a file with the reader for its format, and turn any failure into a refusal that names the file.

    Rows and sheets are read lazily, so damage may only show inside the `with` block. It is refused there too.
    """
    path = file.path
    suffix = Path(re.sub(r"\.(gz|bz2|xz)$", "", path.name.lower())).suffix
    try:
        is_in_parts = path.is_dir() and (suffix in _ARROW_SUFFIXES.split() or is_partitioned(path))
        if not is_in_parts:
            _check_file(path, suffix)
        with warnings.catch_warnings(action="ignore"):  # The libraries' warnings are meant for programmers.
            yield read_arrow(file) if is_in_parts else _reader(path, suffix)(file)
    except InputError:
        raise
    except ModuleNotFoundError as error:
        raise _missing_library(path, str(error.name).partition(".")[0]) from None
    except PermissionError as error:
        remedy = "Make it readable, and close any program that has it open."
        raise refusal(path, "cannot-read", "permission denied.", remedy) from error
    except MemoryError as error:
        problem = "there is not enough memory to read it."
        raise refusal(path, "too-large", problem, "Keep fewer rows or columns.") from error
    except UnicodeError as error:
        if file.encoding:
            problem = f"it is not in the encoding given ({error})."
            remedy = "Save it as UTF-8."
            change = Text("Change ", Option("encoding"), ", or leave it out.")
        else:
            problem = f"its text is not in the encoding that it declares, or it is damaged ({error})."
            remedy = "Save it again."
            change = Text("Give the true encoding with ", Option("encoding"), " if you know it.")
        raise refusal(path, "wrong-encoding", problem, remedy, change) from error
    except Exception as error:  # On a damaged file, the libraries raise errors of almost any type.
        cause = str(error)[:200] or type(error).__name__
        problem = f"it is damaged, encrypted or not really a {suffix or 'data'} file ({cause})."
        raise refusal(path, "damaged-file", problem, "Save or copy it again.") from error


def _missing_library(path: Path, library: str) -> InputError:
    if library in ("anndata", "h5py") and sys.version_info >= (3, 15):
        problem = f"reading it needs {library}, which the extra 'formats' lacks on this version of Python."
        return refusal(path, "missing-library", problem, "Use Python 3.14 or older.")
    problem = f"reading it needs {library}, which is in the extra 'formats'."
    return refusal(path, "missing-library", problem, "In hetbench's checkout, run: pip install '.[formats]'")


def _check_file(path: Path, suffix: str) -> None:
    remedy = f"Give the path of a file: {_SAVE_AS}."
    if not path.exists():
        raise refusal(path, "no-such-file", "no such file.", remedy)
    if not path.is_file():
        raise refusal(path, "not-a-file", f"it is {'a folder' if path.is_dir() else 'not a file'}.", remedy)
    size = path.stat().st_size
    if not size:
        raise refusal(path, "empty-table", "it is empty.", "Save or copy it again.")
    if suffix in _NOT_READ.split():
        raise refusal(path, "unsupported-format", f"{suffix} files are not supported.", f"Save it as {_SAVE_AS}.")
    check_size(path, n_bytes=size)


def _reader(path: Path, suffix: str) -> Reader:
    """Choose a reader by the suffix, or else by how the file begins. The default is delimited text."""
    for known in FORMATS:
        if suffix in known.suffixes.split():
            return known.reader
    with unpacked(path) as stream:
        start = stream.read(2**22).decode("ascii", "ignore")
    start = re.sub(r"\r\n?", "\n", start.replace("\0", ""))  # Removing zero bytes makes UTF-16 readable here.
    start = start.replace('"', "")  # A spreadsheet may have quoted every cell.
    for known in FORMATS:
        if known.start and re.match(known.start, start):
            return known.reader
    return read_delimited
