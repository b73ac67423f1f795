"""Putting the variables of a MATLAB or NumPy file side by side. The columns of a matrix X are named X1, X2, …"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetbench.core.findings import Finding
from hetbench.core.messages import Option, Text
from hetbench.core.text import listed, quoted
from hetbench.data.formats.arrays import as_matrix
from hetbench.data.formats.contents import Declared, RawTable, Variables
from hetbench.data.formats.files import check_size, refusal
from hetbench.data.layout.frames import column_names
from hetbench.data.names import typed_parts
from hetbench.data.options import DataOptions

_FIXED_SPLITS = [
    ("train_data", "train_target", "test_data", "test_target"),
    ("X_train", "y_train", "X_test", "y_test"),
    ("x_train", "y_train", "x_test", "y_test"),
]


def table_from_variables(path: Path, variables: Variables, options: DataOptions) -> RawTable:
    """Return the features and the variables that have a role as one table, with any fixed test set at the end."""
    arrays = variables.arrays
    everything = listed(map(quoted, arrays)) or "none at all"
    split = next((names for names in _FIXED_SPLITS if arrays.keys() >= set(names)), None)
    default_targets = [split[1]] if split else [name for name in arrays if name in ("y", "Y")]
    targets = default_targets if len(default_targets) == 1 and not options.target else []
    if split:
        training, test = list(split[:2]), list(split[2:])
    else:
        with_role = [name for name in dict.fromkeys([*typed_parts(options.roles, arrays), *targets]) if name in arrays]
        features = _possible_features(arrays, with_role)
        if len(features) != 1:
            problem = f"it needs one variable named x or X, and has {everything}."
            raise refusal(path, "no-features", problem, "Save the features as X, with one row for each example.")
        training, test = features + with_role, []
    used = listed(map(quoted, training + test))

    matrices = _matrices(path, arrays, training, options.transpose)
    n_train = len(matrices[0])
    if test:
        pairs = list(zip(matrices, _matrices(path, arrays, test, options.transpose), strict=True))
        if any(upper.shape[1] != lower.shape[1] for upper, lower in pairs):
            problem = f"{used} differ in their features or labels."
            raise refusal(path, "wrong-columns", problem, "Save the same ones.")
        matrices = [np.vstack(pair) for pair in pairs]
    check_size(path, *matrices[0].shape)
    named = list(zip(training, matrices, strict=True))
    names_of = {name: column_names(name, matrix.shape[1]) for name, matrix in named}
    frame = pd.concat([pd.DataFrame(matrix, columns=names_of[name]) for name, matrix in named], axis=1)
    declared = Declared(
        targets=[column for name in targets for column in names_of[name]],
        aliases={name: names_of[name] for name in training[1:]},
        n_fixed_test=len(frame) - n_train,
        by_position=True,
        advice=[
            f"It needs one variable named y or Y, and has {everything}.",
            Text("To use another, name it with ", Option("target"), "."),
        ],
    )
    unused = listed(quoted(name) for name in arrays if name not in training + test)
    and_not = f", and not {unused}" if unused else ""
    finding = Finding.of("variables", f"Read the variables {used}{and_not}.")
    return replace(RawTable.from_frame(frame, declared), findings=[finding], is_transposed=True)


def _possible_features(arrays: Mapping[str, Any], with_role: list[str]) -> list[str]:
    if named_x := [name for name in arrays if name in ("x", "X")]:
        return named_x
    matrices = [name for name, array in arrays.items() if np.ndim(array) == 2 and min(array.shape) > 1]
    return [name for name in matrices if name not in (*with_role, "y", "Y")]


def _matrices(path: Path, arrays: Mapping[str, Any], names: Sequence[str], transpose: bool) -> list[NDArray[Any]]:
    """Return the named variables as matrices. The first is the features, and the others are transposed to fit it."""
    X, *others = (as_matrix(path, name, arrays[name]) for name in names)
    if transpose:
        X = X.T
    for name, matrix in zip(names[1:], others, strict=True):
        if len(X) not in matrix.shape:
            problem = f"{quoted(names[0])} has {len(X):,} rows, but {quoted(name)} has the shape {matrix.shape}."
            remedy = Text("If the examples are its columns, add ", Option("transpose", True), ".")
            raise refusal(path, "mismatched-rows", problem, remedy)
    return [X, *(matrix if len(matrix) == len(X) else matrix.T for matrix in others)]
