"""A column of categories. It accepts any cells, and is also used for classes and groups."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from hetbench.data.columns.column import Coded
from hetbench.data.columns.spellings import UNSEEN, CategoryCoding, Codes, Spellings
from hetbench.data.table import DataTable


@dataclass(frozen=True)
class CategoryColumn:
    name: str
    categories: CategoryCoding

    @classmethod
    def fit(cls, table: DataTable, name: str, spellings: Spellings) -> Self:
        if name in table.declared.nominal:
            spellings = "keep"
        return cls(name, CategoryCoding.fit(table.texts(name), partial(table.is_missing, name), spellings))

    @property
    def is_empty(self) -> bool:
        return not self.categories.names

    def codes(self, table: DataTable) -> Codes:
        """Return each cell's position among the names of the categories, or MISSING or UNSEEN."""
        return self.categories.codes(table.texts(self.name), partial(table.is_missing, self.name))

    def transform(self, table: DataTable) -> Coded:
        codes = self.codes(table)
        return Coded(np.where(codes < 0, np.nan, codes), codes == UNSEEN)
