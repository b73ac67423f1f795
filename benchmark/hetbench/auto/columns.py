"""Conversion of text columns and pandas categories to the numeric codes that the encoder takes."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from hetbench.core.text import listed, quoted
from hetbench.fitting.encoding import MAX_CATEGORIES


def _is_numeric(frame: Any) -> Any:
    """Return, for each column, whether it has a numeric NumPy dtype.

    A table may have thousands of such columns, so they are never inspected one by one.
    """
    return np.array([isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in frame.dtypes.tolist()], bool)


def _as_frame(X: Any) -> Any:
    """Return X as a DataFrame if it may contain text, and otherwise None.

    pandas is slow to import, so it is imported only in the first case.
    """
    if hasattr(X, "iloc") and X.ndim == 2:
        return None if _is_numeric(X).all() else X
    array = np.array(X, object) if isinstance(X, list | tuple) else X
    if not (isinstance(array, np.ndarray) and array.ndim == 2 and array.dtype.kind in "OU"):
        return None
    import pandas as pd

    return pd.DataFrame(array, dtype=object)


def _numbers(column: Any) -> Any:
    """Return the column as floats. Raise ValueError if it has text, and TypeError if it has dates or times."""
    import pandas as pd

    if pd.api.types.infer_dtype(column).startswith(("date", "time", "period")):
        raise TypeError(f"The column {quoted(str(column.name))} holds times. Turn them into numbers, or drop it.")
    return column.astype(object).where(column.notna(), np.nan).to_numpy().astype(float)


def _category_name(value: Any) -> str:
    """Return the name of a value's category, which is the same for 2, 2.0 and "2".

    pandas reads a column as numbers in a batch of rows that happens to contain none of its words.
    """
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _is_categorical(column: Any) -> bool:
    import pandas as pd

    # In an empty column, new rows may have text.
    if isinstance(column.dtype, pd.CategoricalDtype) or column.isna().all():
        return True
    try:
        _numbers(column)
    except ValueError:
        values = column.dropna().drop_duplicates()
        words = values[pd.to_numeric(values, errors="coerce").isna()]
        if 0 < len(words) < len(values) / 2:
            warnings.warn(
                f"The column {quoted(str(column.name))} is mostly numbers, but {quoted(str(words.iloc[0]))} makes it "
                "categorical. If that marks a missing value, replace it with NaN.",
                stacklevel=2,
            )
        return True
    return False


def _codes(column: Any, levels: list[str]) -> Any:
    """Return the position of each value among the training categories, or NaN if it is missing or unseen."""
    code_of, is_given = {level: code for code, level in enumerate(levels)}, column.notna().to_numpy()
    codes = np.full(len(column), np.nan)
    codes[is_given] = [code_of.get(_category_name(value), np.nan) for value in column[is_given]]
    if 0 < len(levels) <= MAX_CATEGORIES and (is_new := is_given & np.isnan(codes)).sum() > is_given.sum() / 2:
        warnings.warn(
            f"Most values of the column {quoted(str(column.name))}, such as {quoted(str(column[is_new].iloc[0]))}, "
            f"were not seen in training, and count as missing. Training had {listed(map(quoted, levels))}.",
            stacklevel=2,
        )
    return codes


class CategoryCoder(NamedTuple):
    """The categories of each categorical column of the training table, by which later tables are coded too."""

    levels: dict[int, list[str]]  # the sorted categories, by the position of their column

    @classmethod
    def of(cls, X: Any) -> "CategoryCoder":
        frame = _as_frame(X)
        others = [] if frame is None else np.flatnonzero(~_is_numeric(frame) | frame.isna().all().to_numpy()).tolist()
        columns = ((at, frame.iloc[:, at]) for at in others)
        return cls(
            {at: sorted(set(map(_category_name, column.dropna()))) for at, column in columns if _is_categorical(column)}
        )

    def coded(self, X: Any) -> Any:
        """Return X with each category replaced by its code. A category that training did not see becomes NaN.

        A DataFrame is converted to an array, because scikit-learn is slow to validate its columns one by one.
        """
        frame = _as_frame(X)
        if frame is None and not self.levels:
            return X.to_numpy() if hasattr(X, "iloc") else X
        import pandas as pd

        frame = pd.DataFrame(X) if frame is None else frame
        coded, is_ready = np.empty(frame.shape), _is_numeric(frame)
        is_ready[list(self.levels)] = False
        coded[:, is_ready] = frame.iloc[:, is_ready].to_numpy(float)
        for at in np.flatnonzero(~is_ready).tolist():
            column = frame.iloc[:, at]
            if at in self.levels:
                coded[:, at] = _codes(column, self.levels[at])
                continue
            try:
                coded[:, at] = _numbers(column)
            except ValueError as error:
                raise ValueError(f"The column {quoted(str(column.name))} had numbers in training: {error}.") from None
        return coded
