"""Which columns are the target, the group, the identifier, the batch, the time and the features."""

from typing import NamedTuple

from hetbench.core.errors import InputError
from hetbench.core.text import count, listed, quoted
from hetbench.data.layout.artefacts import has_artefact_prefix
from hetbench.data.options import DataOptions
from hetbench.data.table import Table


class Roles(NamedTuple):
    targets: list[str]
    group: str | None
    id: str | None
    dropped: list[str]
    features: list[str]  # before any is left out as empty or as dates
    batch: str | None  # of --batch or --hold-out
    time: str | None
    covariates: list[str]  # among the features

    @property
    def needed_to_test(self) -> list[str]:
        """The columns that a test file must have, beside the features."""
        return [*self.targets, *filter(None, [self.group, self.batch, self.time])]


def choose_roles(table: Table, options: DataOptions) -> Roles:
    declared = table.declared
    if len(table.columns) < 2 and not declared.advice:
        remedy = "Give the character between its columns with --separator, or check --encoding."
        raise table.error(f"it has one column only. {remedy}")
    named = _named_targets(table, options)
    if declared.by_position and not named:  # its columns are not what the user knows it by
        raise table.error(f"the target was not found. {declared.advice}")
    dropped = table.select(options.drop, "--drop")
    targets = [name for name in named if name not in dropped]
    if not targets:
        problem = "--drop leaves out the target" if named else "no target was given"
        remedy = f"Name the column to predict with --target. {_likely_targets(table)}"
        raise table.error(f"{problem}. {remedy} {declared.advice or _why_not_found(table, options)}".strip())
    group = _one_column(table, options.group, "--group", targets)
    identifier = _one_column(table, options.id, "--id", targets)
    batch = _one_column(table, options.hold_out, "--hold-out", targets)
    batch = batch or _one_column(table, options.batch, "--batch", targets)
    time = _one_column(table, options.time, "--time", targets)
    not_features = {*targets, *dropped, group, identifier, batch, time}
    covariates = table.select(options.covariates, "--covariates")
    if taken := [name for name in covariates if name in not_features]:
        raise table.error(f"--covariates names {quoted(taken[0])}, which has another role. Give it one of them.")
    not_features |= set(declared.annotations) - set(covariates)
    not_features |= _artefacts(table, {*not_features, *covariates})
    features = [name for name in table.columns if name not in not_features]
    return Roles(targets, group, identifier, dropped, features, batch, time, covariates)


def _artefacts(table: Table, with_role: set[str | None]) -> set[str]:
    """Return and report the columns that a proteomics search has marked as no real proteins of the sample."""
    marked = table.declared.artefacts
    names = [name for name in table.columns if (name in marked or has_artefact_prefix(name)) and name not in with_role]
    if names:
        what = f"{count(len(names), 'feature')} marked as decoys, contaminants or only identified by site"
        table.report("decoys-and-contaminants", f"Left out {what}: {listed(map(quoted, names))}.", names)
    return set(names)


def _named_targets(table: Table, options: DataOptions) -> list[str]:
    """By the user, or else by the file."""
    if not options.target:
        return list(table.declared.targets)
    try:
        return table.select(options.target, "--target")
    except InputError as error:
        if table.declared.by_position:
            return []
        raise InputError(f"{error} {_why_not_found(table, options)}".strip()) from None


def _one_column(table: Table, typed: str | None, option: str, targets: list[str]) -> str | None:
    if typed is None:
        return None
    name, *more = table.select([typed], option)
    if more or name in targets:
        raise table.error(f"{option} takes one column, other than the target. Name a single one.")
    return name


def _likely_targets(table: Table) -> str:
    names = list(table.columns)
    last_and_first = [*names[:-50:-1], *names[:50]]
    candidates = dict.fromkeys(table.declared.annotations or last_and_first)
    most_classes = min(20, len(table) / 2)
    likely = [name for name in candidates if name in table.columns and 2 <= len(set(table.texts(name))) <= most_classes]
    return f"Likely columns: {listed(map(quoted, likely or candidates))}."


def _why_not_found(table: Table, options: DataOptions) -> str:
    """Advice on a layout that may hide the target."""
    names = list(table.columns)
    if table.declared.annotations:
        return _likely_targets(table) if options.target else ""
    if table.is_turned and table.ids is not None and 2 * len(set(table.ids)) <= len(table):
        return "If the first row holds the classes, add --no-header, and give that row a name in its first cell."
    if table.is_turned:
        return "If the classes are in a file of their own, give it with --samples."
    if options.no_header:
        return f"With --no-header, the columns are named 1 to {len(names):,}."
    if any(map(str.isdigit, options.target)):
        return "If the file has no row of column names, add --no-header."
    row_names = table.texts(names[0]) if table.ids is None else table.ids.tolist()
    if set(options.target) & set(row_names):
        return "It has a row of that name: if samples are its columns, add --transpose."
    may_name_rows = table.ids is not None or table.holds_text(names[0]) or len(table) > 1000
    rows_have_names = may_name_rows and len(set(row_names)) > len(table) / 2
    n_numeric = sum(not table.holds_text(name) for name in names)
    if rows_have_names and n_numeric >= max(4, 0.75 * len(names)):
        return "If samples are its columns, add --transpose, and give their classes with --samples."
    return ""
