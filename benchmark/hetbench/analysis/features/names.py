"""The user's names for features and for their categories."""

from hetbench.data.columns.category import CategoryColumn
from hetbench.data.dataset import Dataset
from hetbench.data.schema import Schema


def feature_names(dataset: Dataset) -> tuple[str, ...]:
    return dataset.feature_names or tuple(f"X{number + 1}" for number in range(dataset.X.shape[1]))


def category_name(schema: Schema | None, column: int, code: float) -> str:
    """Return the name of a category. Built-in data and columns of ticks and blanks have only its number."""
    if schema is None or not isinstance(own := schema.columns[column], CategoryColumn):
        return str(float(code)).removesuffix(".0")
    return own.categories.names[int(code)]
