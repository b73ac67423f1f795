"""Giving a table of new rows the training table's columns, and reading their values as training did."""

from contextlib import suppress
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from hetbench.core.text import count, listed, quoted
from hetbench.data.columns.category import CategoryColumn
from hetbench.data.columns.number import NumberColumn
from hetbench.data.columns.spellings import TRUTH, UNSEEN
from hetbench.data.formats.cells import NumberCells, Numbers, TextCells
from hetbench.data.layout.frames import as_table, column_names
from hetbench.data.layout.samples import columns_for_samples
from hetbench.data.options import NewRowOptions
from hetbench.data.schema import Schema
from hetbench.data.table import Table

_NO_AND_YES = [("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t")]
_IS_YES = {word: bool(is_yes) for pair in _NO_AND_YES for is_yes, word in enumerate(pair)}


class Features(NamedTuple):
    X: Numbers
    is_absent: NDArray[np.bool_]  # columns that --absent filled in
    differs_in_percent: NDArray[np.bool_]  # columns with a percent sign here or in training, but not in both


def name_by_position(table: Table, schema: Schema, may_have_roles: bool) -> None:
    """The columns are the features or, with `may_have_roles`, the training file's, with or without the target."""
    own, roles = schema.shape.columns, schema.roles
    layouts = [schema.feature_names, roles.features]
    if may_have_roles:
        layouts = [own, [name for name in own if name not in roles.targets], *layouts]
    elif own[0] == "X1":  # trained on an array, of which some columns may have been dropped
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
    raise table.error(f"{problem} Give just these, in this order: {listed(map(quoted, layouts[-1]))}.")


def _has_no_false_target(table: Table, schema: Schema) -> bool:
    """One column too many must not pass for the target."""
    classes = {column.name: column for column in schema.target.category_columns}
    for name in set(schema.roles.targets) & table.columns.keys():
        if name in classes:
            is_strange = classes[name].codes(table) == UNSEEN
        else:
            is_strange = np.array(
                [not (cell.lower() in TRUTH or table.is_gap(name, cell)) for cell in table.texts(name)]
            )
        if is_strange.mean() >= 0.5:
            return False
    return True


def match_names(table: Table, schema: Schema, options: NewRowOptions) -> None:
    """A column may be in another case than in training, unless that would leave a choice."""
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
            raise table.error(f"{problem} of {schema.source}, as they differ only in case. Use the same names.")
    table.columns = {new_name.get(name, name): cells for name, cells in table.columns.items()}
    _check_repeats(table, schema, {new_name.get(name, name): old for name, old in table.repeated.items()})


def _check_repeats(table: Table, schema: Schema, repeated: dict[str, str]) -> None:
    """Two columns x were named x and x.1 by their order, so that order must be the training table's."""
    features, trained = set(schema.feature_names), schema.shape.repeated

    def family(renamed: dict[str, str], name: str) -> set[str]:
        return {new for new, old in renamed.items() if old.casefold() == name.casefold()}

    known, by_case = set(schema.shape.columns), {name.casefold(): name for name in table.columns}
    is_in_order = [name for name in table.columns if name in known] == [
        name for name in schema.shape.columns if name in table.columns
    ]
    for name in dict.fromkeys([*repeated.values(), *trained.values()]):
        first = name if name in table.columns else by_case.get(name.casefold())
        here, there = family(repeated, name), family(trained, name)
        if first is None or not features & {first, *there}:
            continue
        are_told_apart = not here and there <= table.columns.keys()  # the user wrote x.1
        are_copies = not there and all(table.texts(other) == table.texts(first) for other in here)
        if are_told_apart or are_copies or (here == there and is_in_order):
            continue
        times = f"{count(len(here) + 1, 'time')} here and {count(len(there) + 1, 'time')} in {schema.source}"
        problem = f"the name {quoted(name)} stands {times}, and the order does not show which is which."
        names = listed(map(quoted, [name, *sorted(there)]))
        remedy = f"Keep the order of {schema.source}, or name them {names}." if there else "Keep one, or rename one."
        raise table.error(f"{problem} {remedy}")


def add_from_sheet(
    table: Table, ids: tuple[str, ...] | None, samples: Any, schema: Schema, options: NewRowOptions
) -> None:
    """The features that the table lacks and the sample sheet has. A sample that it does not list gets gaps."""
    source = Path(samples).expanduser() if isinstance(samples, str | PathLike) else as_table(samples, options)[0]
    lacking = [name for name in schema.feature_names if name not in table.columns]
    table.columns |= columns_for_samples(table, None if ids is None else list(ids), source, lacking, options)


def features(table: Table, schema: Schema, options: NewRowOptions) -> Features:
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


def _fill_absent(table: Table, schema: Schema, options: NewRowOptions) -> NDArray[np.bool_]:
    is_absent = np.array([name not in table.columns for name in schema.feature_names])
    absent = [name for name in schema.feature_names if name not in table.columns]
    if not absent or (table.declared.absent_is_zero and options.absent is None):
        return np.zeros_like(is_absent)
    which = f"the {table.column_word}{'s' * (len(absent) > 1)} {listed(map(quoted, absent), 4)} of {schema.source}"
    them = "them" if len(absent) > 1 else "it"
    if is_absent.all():
        layout = "--no-transpose if each row is a sample" if options.transpose else "--transpose if samples are columns"
        remedy = f"Check that it is the right table. Give {layout}; give --no-header if it has no names."
        if len(table.columns) == 1:
            remedy = "It has one column only: check --separator, or check that it is the right table."
        raise table.error(f"it lacks {which}, and has no other feature of the run. {remedy}")
    from_sheet = [name for name in absent if name not in schema.shape.columns]
    if from_sheet and options.absent != "missing":  # an age that is not given is not 0
        problem = f"it lacks {listed(map(quoted, from_sheet), 4)}, which the run took from its sample sheet."
        raise table.error(f"{problem} Add that here, or give a sheet with --samples, or give --absent missing.")
    if options.absent is None:
        zero, missing = "give --absent zero if none was found", "give --absent missing if it was not measured"
        raise table.error(f"it lacks {which}. Add {them}, or {zero}, or {missing}.")
    value = 0.0 if options.absent == "zero" else np.nan
    table.columns |= dict.fromkeys(absent, NumberCells(np.full(len(table), value)))
    share = f"{len(absent):,} of the {count(len(is_absent), 'feature')}"
    if options.absent == "zero" and is_absent.mean() <= 0.5:
        table.report("absent-as-zero", f"Took {share} for 0, as absent: {which}.", absent)
    else:
        taken = "0" if options.absent == "zero" else "missing"
        table.report("absent-columns", f"Took {share} for {taken}: {which}. Predictions are the less sure.", absent)
    return is_absent


def _respell_flags(table: Table, name: str, known: tuple[str, ...]) -> None:
    """1 and 0 are True and False, or yes and no, where the column held just such a pair."""
    if len(known) > 2 or not any({word.lower() for word in known} <= set(pair) for pair in _NO_AND_YES):
        return
    spelling = {_IS_YES[word.lower()]: word for word in known}
    cells = table.texts(name)
    # A lone letter may mean anything, such as F for female.
    answers = {cell: _IS_YES.get(cell.lower().removesuffix(".0")) for cell in set(cells) - set("fFnNtTyY")}
    respelt = {cell: spelling[answer] for cell, answer in answers.items() if answer in spelling}
    table.columns[name] = TextCells.of([respelt.get(cell, cell) for cell in cells])


def _read_durations(table: Table, name: str) -> None:
    """As pandas saves them. In the DataFrame that trained, they were read as days."""
    cells = table.columns[name]
    if isinstance(cells, TextCells) and cells.any_holds(" days"):
        with suppress(ValueError):
            table.columns[name] = NumberCells((pd.to_timedelta(cells.texts()) / pd.Timedelta(days=1)).to_numpy())
