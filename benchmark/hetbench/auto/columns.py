"""Columns of text and pandas categories as codes, which is how the encoder takes them."""

import warnings
from typing import Any, NamedTuple

import numpy as np

from hetbench.core.text import listed, quoted
from hetbench.fitting.encoding import MAX_CATEGORIES


def _is_plain(frame: Any) -> Any:
    """For each column, whether NumPy holds it as numbers. Those are never read one by one, as there may be many."""
    return np.array([isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in frame.dtypes.tolist()], bool)


def _as_frame(X: Any) -> Any:
    """None where there can be no text. pandas is imported only then, as it is slow to load."""
    if hasattr(X, "iloc") and X.ndim == 2:
        return None if _is_plain(X).all() else X
    array = np.array(X, object) if isinstance(X, list | tuple) else X
    if not (isinstance(array, np.ndarray) and array.ndim == 2 and array.dtype.kind in "OU"):
        return None
    import pandas as pd

    return pd.DataFrame(array, dtype=object)


def _numbers(column: Any) -> Any:
    """Raises ValueError for text."""
    import pandas as pd

    if pd.api.types.infer_dtype(column).startswith(("date", "time", "period")):
        raise TypeError(f"The column {quoted(str(column.name))} holds times. Turn them into numbers, or drop it.")
    return column.astype(object).where(column.notna(), np.nan).to_numpy().astype(float)


def _spelt(value: Any) -> str:
    """2, 2.0 and "2" are one category: a batch that lacks the column's words is read as numbers."""
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)


def _is_categorical(column: Any) -> bool:
    import pandas as pd

    if isinstance(column.dtype, pd.CategoricalDtype) or column.isna().all():  # new rows may have anything there
        return True
    try:
        _numbers(column)
    except ValueError:
        values = column.dropna().drop_duplicates()
        words = values[pd.to_numeric(values, errors="coerce").isna()]
        if 0 < len(words) < len(values) / 2:
            warnings.warn(
                f"The column {quoted(str(column.name))} is mostly numbers, but {quoted(str(words.iloc[0]))} makes it "
                "one of categories. If that marks a gap, replace it with NaN.",
                stacklevel=2,
            )
        return True
    return False


def _codes(column: Any, levels: list[str]) -> Any:
    code_of, is_given = {level: code for code, level in enumerate(levels)}, column.notna().to_numpy()
    codes = np.full(len(column), np.nan)
    codes[is_given] = [code_of.get(_spelt(value), np.nan) for value in column[is_given]]
    if 0 < len(levels) <= MAX_CATEGORIES and (is_new := is_given & np.isnan(codes)).sum() > is_given.sum() / 2:
        warnings.warn(
            f"Most values of the column {quoted(str(column.name))}, such as {quoted(str(column[is_new].iloc[0]))}, "
            f"were not seen in training, and count as gaps. Training had {listed(map(quoted, levels))}.",
            stacklevel=2,
        )
    return codes


class Categories(NamedTuple):
    """Decided once, from the training table."""

    levels: dict[int, list[str]]  # by the position of the column

    @classmethod
    def of(cls, X: Any) -> "Categories":
        frame = _as_frame(X)
        others = [] if frame is None else np.flatnonzero(~_is_plain(frame) | frame.isna().all().to_numpy()).tolist()
        columns = ((at, frame.iloc[:, at]) for at in others)
        return cls({at: sorted(set(map(_spelt, column.dropna()))) for at, column in columns if _is_categorical(column)})

    def coded(self, X: Any) -> Any:
        """Numbers alone, in which a category that training did not see is a gap.

        A DataFrame becomes an array, as scikit-learn checks a frame's columns one by one.
        """
        frame = _as_frame(X)
        if frame is None and not self.levels:
            return X.to_numpy() if hasattr(X, "iloc") else X
        import pandas as pd

        frame = pd.DataFrame(X) if frame is None else frame
        coded, is_ready = np.empty(frame.shape), _is_plain(frame)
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
