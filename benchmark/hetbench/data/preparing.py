"""Whether the preparation that was asked for suits a data set, and which one might help it."""

import numpy as np

from hetbench.core.arrays import Array
from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.data.dataset import Dataset

_FEWEST_COLUMNS, _MOST_ROWS = 20, 300
_MOST_COLUMNS, _NEIGHBOURS = 5000, 100


def check_preparation(dataset: Dataset) -> None:
    """Refuse a preparation that does not suit the data, before any trial fails on it."""
    if dataset.preparation is None:
        return
    try:
        dataset.preparation_step().fit(dataset.X[: dataset.n_pool])
    except ValueError as error:
        raise InputError(
            "unsuitable-preparation",
            Text(Option("prepare", dataset.preparation), f" does not suit these features: {error}."),
            Text("If only a few columns are of another kind, name them with ", Option("covariates"), "."),
            "To use the values as they are, leave the preparation out.",
        ) from None


def suggested_preparation(dataset: Dataset) -> str | None:
    """Return "spectra" or "log" if a user's own, unprepared features look like spectra or like raw intensities."""
    if dataset.preparation or dataset.is_built_in:
        return None
    columns = np.array(dataset.measured_columns, int)
    # Of very many columns, evenly spaced runs of neighbours stand for all.
    columns = columns[np.arange(len(columns)) // _NEIGHBOURS % (len(columns) // _MOST_COLUMNS + 1) == 0]
    values = dataset.X[: dataset.n_pool : dataset.n_pool // _MOST_ROWS + 1, columns]
    values = values[:, (np.diff(np.sort(values, axis=0), axis=0) > 0).sum(axis=0) >= min(10, len(values) // 2)]
    if values.shape[1] < max(_FEWEST_COLUMNS, len(columns) / 2):
        return None
    return "spectra" if _look_like_spectra(values) else "log" if _look_like_intensities(values) else None


def _look_like_spectra(values: Array) -> bool:
    """Return whether neighbouring columns rise and fall together far more closely than distant ones."""
    scores = (values - np.nanmean(values, axis=0)) / np.nanstd(values, axis=0)
    near, far = (np.nanmean((scores - np.roll(scores, lag, axis=1)) ** 2, axis=0) for lag in (1, scores.shape[1] // 3))
    return bool(np.median(near) < 0.1 and np.median(near) < np.median(far) / 2)


def _look_like_intensities(values: Array) -> bool:
    """Return whether the columns are positive, and their logarithms are far less skewed than they are."""
    if (values < 0).any() or np.mean(values == 0) > 0.5:
        return False
    raw, logged = _skewness(values), _skewness(np.log(np.where(values > 0, values, np.nan)))
    return raw > 1 and abs(logged) < raw / 2


def _skewness(values: Array) -> float:
    """Return the median skewness of the columns."""
    centred = values - np.nanmean(values, axis=0)
    return float(np.median(np.nanmean(centred**3, axis=0) / np.nanmean(centred**2, axis=0).clip(1e-100) ** 1.5))
