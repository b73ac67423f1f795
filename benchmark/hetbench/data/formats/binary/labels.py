"""Value labels, such as 1 for 'male' and 2 for 'female'."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

import pandas as pd

from hetbench.core.findings import Finding
from hetbench.core.messages import Option, Text
from hetbench.core.text import listed, quoted
from hetbench.data.formats.cells import number_text
from hetbench.data.names import clean_text

Labels = Mapping[Any, str]

_MOST_UNLABELLED = 10  # A scale may have labels only at its ends, so a few values may lack one.


def with_labels(column: pd.Series, labels: Labels, findings: list[Finding]) -> tuple[pd.Series, dict[str, float]]:
    """Return the column as categories that are named by their labels, and the number that each of them stands for.

    A measurement with a few labelled codes, such as 999, stays a column of numbers.
    """
    values = column.dropna().unique().tolist()
    label_of = {value: label for value, text in labels.items() if (label := clean_text(text))}
    labelled = sorted(value for value in values if value in label_of)
    if not labelled:
        return column, {}
    unlabelled = [value for value in values if value not in label_of]
    if column.dtype.kind in "fiu" and (len(unlabelled) > _MOST_UNLABELLED or any(value % 1 for value in unlabelled)):
        findings.append(_labelled_numbers(str(column.name), {_text(value): label_of[value] for value in labelled}))
        return column, {}
    n_with_label = Counter(label_of.values())
    name_of = {value: _text(value) for value in unlabelled}
    for value in labelled:
        label = label_of[value]
        is_shared = n_with_label[label] > 1 or label in name_of.values()
        name_of[value] = f"{label} ({_text(value)})" if is_shared else label
    codes = {name: float(value) for value, name in name_of.items() if isinstance(value, int | float)}
    return column.map(name_of).astype("category"), codes


def _text(value: Any) -> str:
    return number_text(value) if isinstance(value, float) else str(value)


def _labelled_numbers(name: str, label_of: dict[str, str]) -> Finding:
    which = listed(f"{code} is {quoted(label)}" for code, label in label_of.items())
    problem = f"{quoted(name)} is read as numbers, as most of its values have no label, although {which}."
    return Finding.of(
        "labelled-numbers",
        problem,
        Text("If such codes mark missing values, give ", Option("missing", tuple(label_of)[:5]), "."),
        Text("If all its values are codes, name the column with ", Option("categorical"), "."),
        columns=[name],
    )
