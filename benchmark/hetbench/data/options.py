"""The options that say how to read a table."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Self

from pydantic import field_validator

from hetbench.core.specs import Names, Spec, validated
from hetbench.data.names import clean_text

_SEPARATOR_NAMES = {"\\t": "\t", "tab": "\t", "space": " ", "comma": ",", "semicolon": ";", "pipe": "|"}
_SET_OF_ROWS = re.compile(r"(test:)?\d{1,9}(-\d{1,9})?(, ?\d{1,9}(-\d{1,9})?)*")
_DECIMAL_NAMES = {".": ".", "point": ".", "dot": ".", ",": ",", "comma": ","}

NO_ROWS = "none"  # in place of a set of rows, it overrules the safeguard that would choose one
PreparationName = Literal["none", "counts", "log", "spectra"]


class PreparationOption(Spec):
    """The one option about the values in a table that also applies to built-in data."""

    prepare: PreparationName | None = None  # None leaves it to the safeguards


class DataOptions(PreparationOption):
    """How to read a table. Each field is an option of `run`, a key of a suite file and a keyword in Python."""

    target: Names = ()
    task: Literal["classification", "regression"] | None = None
    drop: Names = ()
    keep: Names = ()  # ordinary features, although a safeguard or the reader would leave them out
    group: str | None = None
    id: str | None = None
    hold_out: str | None = None
    time: str | None = None
    batch: str | None = None  # one column, or several with commas between them
    covariates: Names = ()
    no_header: bool = False
    transpose: bool = False
    sheet: str | None = None
    categorical: Names = ()
    spellings: Literal["keep", "merge"] | None = None
    missing: Names | None = None  # markers that replace the default ones; an empty cell is always missing
    drop_duplicates: bool = False
    together: Names = ()  # sets of rows, each of which stays on one side of every split: see `row_sets`
    drop_test_rows: str | None = None  # a set of rows of the test file
    no_safeguards: bool = False
    separator: str | None = None  # a space stands for any run of spaces and tabs
    decimal: str | None = None
    encoding: str | None = None

    @property
    def roles(self) -> list[str]:
        """The names, as typed, of the columns that have a special role, such as the target or the group."""
        single = self.group, self.id, self.hold_out, self.time, self.batch
        return [*self.target, *(name for name in single if name is not None), *self.covariates, *self.keep]

    @property
    def features_sought(self) -> frozenset[str]:
        """The run's features in lower case when new rows are being read, and otherwise nothing.

        The layout uses them to find the table in the file, and then keeps all its rows, even empty ones.
        """
        return frozenset()

    def n_features_among(self, names: Iterable[str]) -> int:
        """Count how many of the run's features are among these names."""
        return len(self.features_sought.intersection(clean_text(name).casefold() for name in names))

    @field_validator("group", "id", "hold_out", "time", "batch", mode="before")
    @classmethod
    def _tuple_as_name(cls, typed: Any) -> Any:
        """Turn a tuple, which names a column in a multi-level header, into that column's name."""
        return str(typed) if isinstance(typed, tuple) else typed

    @field_validator("target", "drop", "keep", "covariates", "categorical", mode="before")
    @classmethod
    def _tuples_as_names(cls, typed: Any) -> Any:
        return list(map(cls._tuple_as_name, typed)) if isinstance(typed, list | tuple) else typed

    @field_validator("together", "drop_test_rows")
    @classmethod
    def _sets_of_rows(cls, typed: Any) -> Any:
        for text in [typed] if isinstance(typed, str) else typed or ():
            if text != NO_ROWS and not _SET_OF_ROWS.fullmatch(text):
                raise ValueError(f"{text[:60]!r} is not a set of rows. Give their numbers, such as 4,9,12-15.")
        return typed

    @field_validator("missing")
    @classmethod
    def _trimmed(cls, typed: tuple[str, ...] | None) -> tuple[str, ...] | None:
        return tuple(" ".join(text.split()) for text in typed) if typed else None

    @field_validator("separator")
    @classmethod
    def _one_character(cls, typed: str | None) -> str | None:
        if typed is None:
            return None
        separator = _SEPARATOR_NAMES.get(typed.lower(), typed)
        if len(separator) != 1 or not separator.isascii() or separator.isalnum() or separator in '"\r\n\0':
            raise ValueError(f"{typed!r} cannot be a separator. Give one character such as ';', or tab, or space.")
        return separator

    @field_validator("decimal")
    @classmethod
    def _point_or_comma(cls, typed: str | None) -> str | None:
        if typed is not None and typed.lower() not in _DECIMAL_NAMES:
            raise ValueError(f"{typed!r} cannot be a decimal mark. Give '.' or ','.")
        return typed and _DECIMAL_NAMES[typed.lower()]

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, typed: str | None) -> str | None:
        try:
            "".encode("utf-8" if typed is None else typed)
        except (LookupError, ValueError):
            raise ValueError(f"{typed!r} is not an encoding. Give one such as utf-8, cp1250 or shift_jis.") from None
        return typed


class NewRowOptions(DataOptions):
    """How to read the rows that are to be predicted."""

    absent: Literal["zero", "missing"] | None = None  # the value of a feature that the new rows lack
    # The options that were given for the new rows, and not inherited from the run.
    given: frozenset[str] = frozenset()
    features: frozenset[str] = frozenset()  # the names of the run's features, in lower case

    @classmethod
    def after(cls, run: DataOptions, features: Sequence[str], layout: Mapping[str, Any]) -> Self:
        """Return the run's options, overridden by the entries of `layout` that are not None.

        Markers of missing values are added to the run's, and do not replace them.
        """
        given = {key: value for key, value in layout.items() if value is not None}
        typed = validated(cls, given, "predict")
        own = {key: getattr(typed, key) for key in given}
        if typed.missing:
            own["missing"] = (*(run.missing or ()), *typed.missing)
        inherited = {key: getattr(run, key) for key in DataOptions.model_fields} | {"sheet": None, "id": None}
        # The schema knows what each column is, so the layout leaves them all as they are written.
        sought = {"categorical": ("*",), "given": frozenset(given), "features": frozenset(map(str.casefold, features))}
        return typed.model_copy(update=inherited | own | sought)

    @property
    def features_sought(self) -> frozenset[str]:
        return self.features
