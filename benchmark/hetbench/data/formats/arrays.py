"""MATLAB, NumPy and LIBSVM files."""

import io
import struct
import subprocess
import sys
import warnings
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np
import pandas as pd
import scipy.io
import scipy.sparse
from numpy.typing import NDArray

from hetbench.core.text import quoted
from hetbench.data.formats.contents import Declared, RawTable, UnreadableVariable, Variables
from hetbench.data.formats.files import File, check_archive, check_size, decoded_each, read_lines, refusal

LIBSVM_START = r"(?:#.*\n)*+[-+\d.,]* +(?:qid:\d+ +)?(?:\d+:[-+\d.eE]+[ \t]*+)++[\n#]"

_COMPRESSED = 15  # the type code of a compressed variable in a MATLAB file


def read_matlab(file: File) -> Variables:
    path = file.path
    with path.open("rb") as stream:
        start = stream.read(128)
        if start.startswith((b"MATLAB 7.3", b"\x89HDF", b"# ", b"Octave-")):
            kind = "a MATLAB 7.3 (HDF5) file" if b"HDF" in start or b"7.3" in start[:10] else "in Octave's own format"
            remedy = "Save it again with save('-v7', 'data.mat', 'X', 'y')."
            raise refusal(path, "unsupported-format", f"it is {kind}.", remedy)
        byte_order = {b"IM": "<", b"MI": ">"}.get(start[126:])
        is_verified = byte_order is None or _inflate_all(path, stream, byte_order)
    # One damaged byte can crash SciPy's reader outright, so another process tries first.
    trial = [sys.executable, "-P", "-c", "import sys, scipy.io; scipy.io.loadmat(sys.argv[1])", str(path)]
    if not is_verified and subprocess.run(trial, capture_output=True).returncode:
        raise refusal(path, "damaged-file", "it is damaged: SciPy cannot load it.", "Save or copy it again.")
    with warnings.catch_warnings(action="ignore"):  # SciPy calls every opaque object "None", and warns of the repeat.
        arrays = {name: array for name, array in scipy.io.loadmat(path).items() if not name.startswith("__")}
    for name, array in list(arrays.items()):
        if isinstance(array, scipy.io.matlab.MatlabOpaque):
            del arrays[name]
            name = array[0][0].decode(errors="replace") if name == "None" else name
            remedy = "Convert it with cellstr() or table2array()."
            arrays[name] = UnreadableVariable("is a MATLAB string, categorical or table.", remedy)
    return Variables(arrays)


def _inflate_all(path: Path, stream: IO[bytes], byte_order: str) -> bool:
    """Check the unpacked size of a MATLAB file, and return whether checksums have verified all its variables.

    SciPy has no limit on what a variable unpacks to, so each is unpacked here first and thrown away. Only compressed
    variables have a checksum.
    """
    n_bytes, all_compressed = 0, True
    while len(tag := stream.read(8)) == 8:
        kind, size = struct.unpack(f"{byte_order}II", tag)
        all_compressed &= kind == _COMPRESSED
        end, inflater = stream.tell() + size, zlib.decompressobj()
        while kind == _COMPRESSED and (block := stream.read(min(2**14, end - stream.tell()))):
            n_bytes += len(inflater.decompress(block))
            check_size(path, n_bytes=n_bytes)
        stream.seek(end)
    return all_compressed


def read_numpy(file: File) -> Variables:
    check_archive(file.path)
    arrays: dict[str, Any] = {}
    with np.load(file.path, allow_pickle=False) as archive:
        for name in archive.files:
            try:
                array = np.asarray(archive[name])
            except ValueError as error:
                if "allow_pickle" not in str(error):
                    raise
                problem = "holds Python objects, and loading those can run code."
                arrays[name] = UnreadableVariable(problem, "Save it with .astype(str).")
                continue
            if array.dtype.kind == "S":
                array = np.reshape(decoded_each(file, array.ravel().tolist()), array.shape)
            arrays[name] = array
    return Variables(arrays)


def as_matrix(path: Path, name: str, array: Any) -> NDArray[Any]:
    """Return a variable as a two-dimensional array of floats or of text, or refuse it."""
    if isinstance(array, UnreadableVariable):
        raise refusal(path, "unusable-variable", f"{quoted(name)} {array.problem}", array.remedy)
    if array.ndim not in (1, 2) or 0 in array.shape:
        problem = f"{quoted(name)} has the shape {array.shape}."
        raise refusal(path, "unusable-variable", problem, "Save it as a vector or a matrix.")
    check_size(path, max(array.shape), min(array.shape) if array.ndim == 2 else 1)
    array = dense(array)
    if array.dtype == object and all(cell.size <= 1 and cell.dtype.kind in "biufU" for cell in array.flat):
        array = np.reshape([str(cell.item()) if cell.size else "" for cell in array.flat], array.shape)  # a cell array
    if array.dtype.kind not in "biufU":
        problem = f"{quoted(name)} is not a plain array of real numbers or text."
        raise refusal(path, "unusable-variable", problem, "Convert it to one.")
    if array.dtype.kind in "iu" and max(int(array.max()), -int(array.min())) > 2**53:
        array = array.astype(str)  # Floats would merge long identifiers.
    return (array if array.dtype.kind == "U" else np.asarray(array, np.float64)).reshape(len(array), -1)


def dense(array: Any) -> NDArray[Any]:
    if not scipy.sparse.issparse(array):
        return array
    array = array if array.format == "csr" else array.tocsc()
    array.check_format(full_check=True)  # `toarray` would follow damaged indices out of bounds.
    return array.toarray()


def read_libsvm(file: File) -> RawTable:
    """Read a LIBSVM file. Features are named by index, and the target is 'class' or 'label_0', 'label_1', …"""
    from sklearn.datasets import load_svmlight_file  # This is slow to import, and no other format needs it.

    path, content = file.path, io.BytesIO("\n".join(read_lines(file)).encode())
    try:
        X, labels = load_svmlight_file(content, zero_based=True, multilabel=True)
    except (ValueError, OverflowError) as error:
        problem = f"it is not in LIBSVM's format ({str(error)[:100]})."
        remedy = "A line is a class, then index:value pairs in rising order."
        raise refusal(path, "damaged-file", problem, remedy) from error
    first = 0 if 0 in X.indices else 1
    check_size(path, *X.shape)
    if all(len(row) == 1 for row in labels):
        y = pd.DataFrame(labels, columns=["class"])
    else:
        values = sorted(set().union(*labels))
        check_size(path, len(labels), len(values))
        y = pd.DataFrame([[value in row for value in values] for row in labels], dtype=float)
        y.columns = [f"label_{value:g}" for value in values]
    frame = pd.concat([pd.DataFrame(X[:, first:].toarray(), columns=range(first, X.shape[1])), y], axis=1)
    return RawTable.from_frame(frame, Declared(targets=list(y.columns), absent_is_zero=True))
