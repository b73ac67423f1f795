"""A column of categories. It accepts any cells, and also reads classes and groups."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from hetbench.data.columns.column import Coded
from hetbench.data.columns.spellings import UNSEEN, Categories, Codes, Spellings
from hetbench.data.table import Table


@dataclass(frozen=True)
class CategoryColumn:
    name: str
    categories: Categories

    @classmethod
    def fit(cls, table: Table, name: str, spellings: Spellings) -> Self:
        if name in table.declared.nominal:
            spellings = "keep"
        return cls(name, Categories.fit(table.texts(name), partial(table.is_gap, name), spellings))

    @property
    def is_empty(self) -> bool:
        return not self.categories.names

    def codes(self, table: Table) -> Codes:
        """Positions among the categories' names, or GAP, or UNSEEN."""
        return self.categories.codes(table.texts(self.name), partial(table.is_gap, self.name))

    def transform(self, table: Table) -> Coded:
        codes = self.codes(table)
        return Coded(np.where(codes < 0, np.nan, codes), codes == UNSEEN)
