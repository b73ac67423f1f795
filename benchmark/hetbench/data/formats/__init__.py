"""From bytes to cells, and what a file declares of them. To add a format, write a function and enter it in `FORMATS`.

A format knows nothing of the columns that the user named, and parses no numbers. One whose library gives a DataFrame
ends with `return Frame.of(frame)`.
"""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from hetbench.core.errors import InputError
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
    suffixes: str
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
    """Rows and sheets are read as they are asked for, so damage may show anywhere in the block. It is then refused."""
    path = file.path
    suffix = Path(re.sub(r"\.(gz|bz2|xz)$", "", path.name.lower())).suffix
    try:
        is_in_parts = path.is_dir() and (suffix in _ARROW_SUFFIXES.split() or is_partitioned(path))
        if not is_in_parts:
            _check_file(path, suffix)
        with warnings.catch_warnings(action="ignore"):  # those of the libraries are for programmers
            yield read_arrow(file) if is_in_parts else _reader(path, suffix)(file)
    except InputError:
        raise
    except ModuleNotFoundError as error:
        problem = f"reading it needs {str(error.name).partition('.')[0]}, which is in the extra 'formats'."
        raise refusal(path, f"{problem} In hetbench's checkout, run: pip install '.[formats]'") from None
    except PermissionError as error:
        raise refusal(path, "permission denied. Make it readable, and close any program that has it open.") from error
    except MemoryError as error:
        raise refusal(path, "there is not enough memory to read it. Keep fewer rows or columns.") from error
    except UnicodeError as error:
        if file.encoding:
            problem = f"it is not in the encoding given ({error})."
            raise refusal(path, f"{problem} Change --encoding, or leave it out.") from error
        problem = f"its text is not in the encoding that it declares, or it is damaged ({error})."
        raise refusal(path, f"{problem} Give the true encoding with --encoding, or save it again.") from error
    except Exception as error:  # on a damaged file, the libraries raise errors of almost any type
        cause = str(error)[:200] or type(error).__name__
        problem = f"it is damaged, encrypted or not really a {suffix or 'data'} file ({cause})"
        raise refusal(path, f"{problem}. Save or copy it again.") from error


def _check_file(path: Path, suffix: str) -> None:
    remedy = f"Give the path of a file: {_SAVE_AS}."
    if not path.exists():
        raise refusal(path, f"no such file. {remedy}")
    if not path.is_file():
        raise refusal(path, f"it is {'a folder' if path.is_dir() else 'not a file'}. {remedy}")
    size = path.stat().st_size
    if not size:
        raise refusal(path, "it is empty. Save or copy it again.")
    if suffix in _NOT_READ.split():
        raise refusal(path, f"{suffix} files are not supported. Save it as {_SAVE_AS}.")
    check_size(path, n_bytes=size)


def _reader(path: Path, suffix: str) -> Reader:
    """By the suffix, then by how the file begins. Anything else is taken for delimited text."""
    for known in FORMATS:
        if suffix in known.suffixes.split():
            return known.reader
    with unpacked(path) as stream:
        start = stream.read(2**22).decode("ascii", "ignore")
    start = re.sub(r"\r\n?", "\n", start.replace("\0", ""))  # the zeros are those of UTF-16
    start = start.replace('"', "")  # a spreadsheet may have quoted every cell
    for known in FORMATS:
        if known.start and re.match(known.start, start):
            return known.reader
    return read_delimited
