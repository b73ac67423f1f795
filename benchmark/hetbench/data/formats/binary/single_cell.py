"""AnnData's .h5ad files: the matrix X has the features, and obs is its sample sheet."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetbench.core.findings import Finding
from hetbench.core.text import listed, quoted
from hetbench.data.formats.arrays import dense
from hetbench.data.formats.contents import Frame
from hetbench.data.formats.files import File, check_size, unpacked_copy, unsupported


def read_anndata(file: File) -> Frame:
    import anndata
    import h5py

    with unpacked_copy(file.path) as path:
        with h5py.File(path) as stored:
            _check_stored(file.path, stored)
            has_values = "X" in stored
        try:
            data = anndata.read_h5ad(path, backed="r")  # This leaves the matrix of `raw` on the disk.
        except (OSError, MemoryError):
            raise
        except Exception as error:  # HDF5 has found every part of the file, so it is anndata that cannot use one.
            remedy = "save X and obs alone in a new file"
            raise unsupported(file.path, "anndata", error, remedy) from error
        try:
            X = _values(data.X) if has_values else np.empty((data.n_obs, 0))
        finally:
            data.file.close()
    unread = [f"the layer {quoted(name)}" for name in data.layers if name] + ["raw"] * (data.raw is not None)
    and_not = f", and not {listed(unread)}" if unread else ""
    file.findings.append(Finding.of("variables", f"Read the matrix X, with obs for its sample sheet{and_not}."))
    obs = Frame.of(data.obs)
    features = pd.DataFrame(X, index=data.obs.index, columns=data.var_names[: X.shape[1]])
    advice = [] if has_values else ["It has no matrix X. Save the features there."]
    declared = replace(obs.declared, annotations=obs.names, has_sample_sheet=True, advice=advice)
    return Frame(pd.concat([obs.frame, features], axis=1), declared, is_transposed=True)


def _values(X: Any) -> NDArray[Any]:
    return dense(X.to_memory()) if hasattr(X, "to_memory") else X[:]


def _check_stored(path: Path, stored: Any) -> None:
    """Check the size of the file from what HDF5 records of each array. A sparse matrix counts with its zeros."""
    if "obs" not in stored:
        raise KeyError("it has no obs")
    if "X" in stored:
        X = stored["X"]
        shape = X.shape if hasattr(X, "shape") else X.attrs.get("shape", X.attrs.get("h5sparse_shape"))
        check_size(path, *map(int, shape))
    names: list[str] = []
    stored.visit(names.append)
    to_be_read = [stored[name] for name in names if not name.startswith(("raw/X", "raw.X"))]
    check_size(path, n_bytes=sum(getattr(part, "nbytes", 0) for part in to_be_read))
