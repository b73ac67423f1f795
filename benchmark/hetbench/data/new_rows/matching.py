"""Giving a table of new rows the training table's columns, and reading their values as training did."""

from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetbench.core.messages import Option, Text, Words
from hetbench.core.text import count, listed, quoted
from hetbench.data.columns.category import CategoryColumn
from hetbench.data.columns.number import NumberColumn
from hetbench.data.columns.spellings import TRUTH, UNSEEN
from hetbench.data.formats.cells import NumberCells, Numbers, TextCells
from hetbench.data.layout.frames import as_table, column_names
from hetbench.data.layout.samples import columns_for_samples
from hetbench.data.options import NewRowOptions
from hetbench.data.schema import Schema
from hetbench.data.table import DataTable

_NO_AND_YES = [("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t")]
_IS_YES = {word: bool(is_yes) for pair in _NO_AND_YES for is_yes, word in enumerate(pair)}


class Features(NamedTuple):
    """The feature matrix of the new rows, with two masks of its columns."""

    X: Numbers
    is_absent: NDArray[np.bool_]  # the columns that the new rows lacked, and that were filled in
    differs_in_percent: NDArray[np.bool_]  # columns with a percent sign here or in training, but not in both


def name_by_position(table: DataTable, schema: Schema, may_have_roles: bool) -> None:
    """Name the columns of a table that has no header, by their number, or refuse it.

    They are taken for the features. With `may_have_roles`, they may also be all the training file's columns, with or
    without the target.
    """
    own, roles = schema.layout.columns, schema.roles
    layouts = [schema.feature_names, roles.features]
    if may_have_roles:
        layouts = [own, [name for name in own if name not in roles.targets], *layouts]
    elif own[0] == "X1":  # The run was trained on an array, and may have dropped some of its columns.
        layouts.append([name for name in column_names("X", len(own)) if name in own])
    cells = list(table.columns.values())
    for names in layouts:
        if len(names) == len(cells):
            table.columns = dict(zip(names, cells, strict=True))
            if _has_no_false_target(table, schema):
                return
    problem = (
        f"it has {count(len(cells), 'column')} with no names, and the run has {count(len(layouts[-1]), 'feature')}."
    )
    remedy = f"Give just these, in this order: {listed(map(quoted, layouts[-1]))}."
    raise table.error("wrong-columns", problem, remedy)


def _has_no_false_target(table: DataTable, schema: Schema) -> bool:
    """Return whether the columns named as targets hold targets, so that a surplus column cannot pass for one."""
    classes = {column.name: column for column in schema.target.category_columns}
    for name in set(schema.roles.targets) & table.columns.keys():
        if name in classes:
            is_strange = classes[name].codes(table) == UNSEEN
        else:
            is_strange = np.array(
                [not (cell.lower() in TRUTH or table.is_missing(name, cell)) for cell in table.texts(name)]
            )
        if is_strange.mean() >= 0.5:
            return False
    return True


def match_names(table: DataTable, schema: Schema, options: NewRowOptions) -> None:
    """Rename the columns that differ from the training columns only in case, and refuse an ambiguous match."""
    known = set(schema.column_names)
    spare: dict[str, list[str]] = {}
    for name in table.columns:
        if name not in known:
            spare.setdefault(name.casefold(), []).append(name)
    wanted: dict[str, list[str]] = {}
    for name in schema.column_names:
        if name not in table.columns and name.casefold() in spare:
            wanted.setdefault(name.casefold(), []).append(name)
    new_name = {}
    for key, names in wanted.items():
        if len(names) == len(spare[key]) == 1:
            new_name[spare[key][0]] = names[0]
        elif set(names) & set(schema.feature_names):
            problem = f"{listed(map(quoted, spare[key]))} cannot be matched with {listed(map(quoted, names))}"
            problem += f" of {schema.source}, as they differ only in case."
            raise table.error("ambiguous-columns", problem, "Use the same names.")
    table.columns = {new_name.get(name, name): cells for name, cells in table.columns.items()}
    _check_repeats(table, schema, {new_name.get(name, name): old for name, old in table.repeated.items()})


def _check_repeats(table: DataTable, schema: Schema, repeated: dict[str, str]) -> None:
    """Refuse repeated column names that cannot be matched with the training table's.

    Two columns named x became x and x.1 by their order, so that order must be the same here.
    """
    features, trained = set(schema.feature_names), schema.layout.repeated

    def family(renamed: dict[str, str], name: str) -> set[str]:
        return {new for new, old in renamed.items() if old.casefold() == name.casefold()}

    known, by_case = set(schema.layout.columns), {name.casefold(): name for name in table.columns}
    is_in_order = [name for name in table.columns if name in known] == [
        name for name in schema.layout.columns if name in table.columns
    ]
    for name in dict.fromkeys([*repeated.values(), *trained.values()]):
        first = name if name in table.columns else by_case.get(name.casefold())
        here, there = family(repeated, name), family(trained, name)
        if first is None or not features & {first, *there}:
            continue
        are_told_apart = not here and there <= table.columns.keys()  # The user has written x.1.
        are_copies = not there and all(table.texts(other) == table.texts(first) for other in here)
        if are_told_apart or are_copies or (here == there and is_in_order):
            continue
        times = f"{count(len(here) + 1, 'time')} here and {count(len(there) + 1, 'time')} in {schema.source}"
        problem = f"the name {quoted(name)} stands {times}, and the order does not show which is which."
        names = listed(map(quoted, [name, *sorted(there)]))
        remedy = f"Keep the order of {schema.source}, or name them {names}." if there else "Keep one, or rename one."
        raise table.error("ambiguous-columns", problem, remedy)


def add_from_sheet(
    table: DataTable, ids: tuple[str, ...] | None, samples: Any, schema: Schema, options: NewRowOptions
) -> None:
    """Add the features that the table lacks from a sample sheet. A sample that is not listed gets missing values."""
    source = Path(samples).expanduser() if isinstance(samples, str | PathLike) else as_table(samples, options)[0]
    lacking = [name for name in schema.feature_names if name not in table.columns]
    table.columns |= columns_for_samples(table, None if ids is None else list(ids), source, lacking, options)


def features(table: DataTable, schema: Schema, options: NewRowOptions) -> Features:
    """Return the feature matrix of the new rows, read as the training table was."""
    is_absent = _fill_absent(table, schema, options)
    for column in schema.columns:
        if isinstance(column, CategoryColumn):
            _respell_flags(table, column.name, column.categories.names)
        elif isinstance(column, NumberColumn) and column.is_flag and table.holds_text(column.name):
            _respell_flags(table, column.name, ("0", "1"))
        elif table.holds_text(column.name):
            _read_durations(table, column.name)
    if "spellings" in options.given:
        schema = schema.with_spellings(options.spellings)
    schema.align(table)
    X = schema.transform(table)
    differs = [
        isinstance(column, NumberColumn) and column.is_percent != table.is_percent(column.name)
        for column in schema.columns
    ]
    return Features(X, is_absent, np.array(differs))


def _fill_absent(table: DataTable, schema: Schema, options: NewRowOptions) -> NDArray[np.bool_]:
    """Fill in the features that the table lacks as the option `absent` says, and return which they are."""
    is_absent = np.array([name not in table.columns for name in schema.feature_names])
    absent = [name for name in schema.feature_names if name not in table.columns]
    if not absent or (table.declared.absent_is_zero and options.absent is None):
        return np.zeros_like(is_absent)
    which = f"the {table.column_word}{'s' * (len(absent) > 1)} {listed(map(quoted, absent), 4)} of {schema.source}"
    them = "them" if len(absent) > 1 else "it"
    if is_absent.all():
        remedies: list[Words] = ["Check that it is the right table."]
        if len(table.columns) == 1:
            remedies.append(Text("It has one column only, so check ", Option("separator"), "."))
        else:
            orientation = "each row is a sample" if options.transpose else "samples are columns"
            remedies.append(Text("Give ", Option("transpose", not options.transpose), f" if {orientation}."))
            remedies.append(Text("Give ", Option("no_header", True), " if it has no names."))
        raise table.error("absent-columns", f"it lacks {which}, and has no other feature of the model.", *remedies)
    as_missing = Text("If not measured, give ", Option("absent", "missing"), ".")
    from_sheet = [name for name in absent if name not in schema.layout.columns]
    if from_sheet and options.absent != "missing":  # A covariate such as age is not 0 when it is absent.
        problem = f"it lacks {listed(map(quoted, from_sheet), 4)}, which the run took from its sample sheet."
        with_sheet = Text("To look it up, give a sheet with ", Option("samples"), ".")
        raise table.error("absent-columns", problem, "Add that here.", with_sheet, as_missing)
    if options.absent is None:
        as_zero = Text("If none was found, give ", Option("absent", "zero"), ".")
        raise table.error("absent-columns", f"it lacks {which}.", f"Add {them}.", as_zero, as_missing)
    value = 0.0 if options.absent == "zero" else np.nan
    table.columns |= dict.fromkeys(absent, NumberCells(np.full(len(table), value)))
    share = f"{len(absent):,} of the {count(len(is_absent), 'feature')}"
    if options.absent == "zero" and is_absent.mean() <= 0.5:
        table.report("absent-as-zero", f"Took {share} for 0, as absent: {which}.", columns=absent)
    else:
        taken = "0" if options.absent == "zero" else "missing"
        message = f"Took {share} for {taken}: {which}. This makes the predictions less reliable."
        table.report("absent-columns", message, columns=absent)
    return is_absent


def _respell_flags(table: DataTable, name: str, known: tuple[str, ...]) -> None:
    """Rewrite yes/no answers in the spelling of the training column, so that 1, true and yes are the same."""
    if len(known) > 2 or not any({word.lower() for word in known} <= set(pair) for pair in _NO_AND_YES):
        return
    spelling = {_IS_YES[word.lower()]: word for word in known}
    cells = table.texts(name)
    # A lone letter may mean anything, such as F for female.
    answers = {cell: _IS_YES.get(cell.lower().removesuffix(".0")) for cell in set(cells) - set("fFnNtTyY")}
    respelt = {cell: spelling[answer] for cell, answer in answers.items() if answer in spelling}
    table.columns[name] = TextCells.of([respelt.get(cell, cell) for cell in cells])


def _read_durations(table: DataTable, name: str) -> None:
    """Convert durations as pandas saves them, such as '3 days', to numbers of days, as they were in training."""
    cells = table.columns[name]
    if isinstance(cells, TextCells) and cells.any_holds(" days"):
        with suppress(ValueError):
            table.columns[name] = NumberCells((pd.to_timedelta(cells.texts()) / pd.Timedelta(days=1)).to_numpy())
