"""Deciding which columns are the target, the group, the identifier, the batch, the time and the features."""

from typing import NamedTuple

from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text, Words
from hetbench.core.text import count, listed, quoted
from hetbench.data.layout.artefacts import has_artefact_prefix
from hetbench.data.options import DataOptions
from hetbench.data.table import DataTable


class Roles(NamedTuple):
    """The names of a table's columns, by the part that they play in the analysis."""

    targets: list[str]
    group: str | None
    id: str | None
    dropped: list[str]
    features: list[str]  # includes the empty columns and dates that the schema later leaves out
    batches: list[str]  # named by the option `batch` or `hold_out`
    time: str | None
    covariates: list[str]  # these are features too
    kept: list[str]  # features that the user asked for, which nothing may leave out

    @property
    def needed_to_test(self) -> list[str]:
        """The columns that a test file must have besides the features."""
        return [*self.targets, *self.batches, *filter(None, [self.group, self.time])]


def choose_roles(table: DataTable, options: DataOptions) -> Roles:
    """Give each column its role, from the user's options and from what the file declares."""
    declared = table.declared
    if len(table.columns) < 2 and not declared.advice:
        raise table.error(
            "one-column",
            "it has one column only.",
            "Check that the whole table was saved.",
            Text(
                "Give the character between its columns with ",
                Option("separator"),
                ", or check ",
                Option("encoding"),
                ".",
            ),
        )
    named = _named_targets(table, options)
    if declared.by_position and not named:  # The user knows such a file by its variables, so list no columns.
        raise table.error("no-target", "the target was not found.", *declared.advice)
    dropped = table.select(options.drop, "drop")
    targets = [name for name in named if name not in dropped]
    if not targets:
        raise table.error(
            "no-target",
            Text(Option("drop"), " leaves out the target.") if named else "no target was given.",
            Text("Name the column to predict with ", Option("target"), "."),
            _likely_targets(table),
            *(declared.advice or _layout_advice(table, options)),
        )
    group = _one_column(table, options.group, "group", targets)
    identifier = _one_column(table, options.id, "id", targets)
    site = _one_column(table, options.hold_out, "hold_out", targets)
    batches = [site] if site else table.select(filter(None, [options.batch]), "batch")
    if set(batches) & set(targets):
        raise table.error("not-one-column", Text(Option("batch"), " names the target."), "Name another column.")
    time = _one_column(table, options.time, "time", targets)
    not_features = {*targets, *dropped, group, identifier, *batches, time}
    covariates = table.select(options.covariates, "covariates")
    kept = table.select(options.keep, "keep")
    for option, names in ("covariates", covariates), ("keep", kept):
        if taken := [name for name in names if name in not_features]:
            problem = Text(Option(option), f" names {quoted(taken[0])}, which has another role.")
            raise table.error("two-roles", problem, "Give it only one role.")
    not_features |= set(declared.annotations) - {*covariates, *kept}
    not_features |= _artefacts(table, {*not_features, *covariates, *kept})
    features = [name for name in table.columns if name not in not_features]
    return Roles(targets, group, identifier, dropped, features, batches, time, covariates, kept)


def _artefacts(table: DataTable, with_role: set[str | None]) -> set[str]:
    """Return and report the columns that a proteomics search has marked as not being proteins of the sample."""
    marked = table.declared.artefacts
    names = [name for name in table.columns if (name in marked or has_artefact_prefix(name)) and name not in with_role]
    if names:
        what = f"{count(len(names), 'feature')} marked as decoys, contaminants or only identified by site"
        table.report("decoys-and-contaminants", f"Left out {what}: {listed(map(quoted, names))}.", columns=names)
    return set(names)


def _named_targets(table: DataTable, options: DataOptions) -> list[str]:
    """Return the target columns that the user named, or else those that the file declares."""
    if not options.target:
        return list(table.declared.targets)
    try:
        return table.select(options.target, "target")
    except InputError as error:
        if table.declared.by_position:
            return []
        message = error.message
        raise InputError(message.code, message.cause, *message.remedies, *_layout_advice(table, options)) from None


def _one_column(table: DataTable, typed: str | None, option: str, targets: list[str]) -> str | None:
    if typed is None:
        return None
    name, *more = table.select([typed], option)
    if more or name in targets:
        problem = Text(Option(option), " takes one column, other than the target.")
        raise table.error("not-one-column", problem, "Name a single one.")
    return name


def _likely_targets(table: DataTable) -> str:
    """Return a sentence that suggests columns with few values as the target."""
    names = list(table.columns)
    last_and_first = [*names[:-50:-1], *names[:50]]
    candidates = dict.fromkeys(table.declared.annotations or last_and_first)
    most_classes = min(20, len(table) / 2)
    likely = [name for name in candidates if name in table.columns and 2 <= len(set(table.texts(name))) <= most_classes]
    return f"Likely columns: {listed(map(quoted, likely or candidates))}."


def _layout_advice(table: DataTable, options: DataOptions) -> list[Words]:
    """Return remedies for a layout that may be hiding the target, such as samples in columns."""
    names = list(table.columns)
    no_header, transpose, samples = Option("no_header", True), Option("transpose", True), Option("samples")
    if table.declared.annotations:
        return [_likely_targets(table)] if options.target else []
    if table.is_transposed and table.ids is not None and 2 * len(set(table.ids)) <= len(table):
        return [Text("If the first row holds the classes, name it in its first cell and add ", no_header, ".")]
    if table.is_transposed:
        return [Text("If the classes are in a file of their own, give it with ", samples, ".")]
    if options.no_header:
        return [f"Without a header, the columns are named 1 to {len(names):,}."]
    if any(map(str.isdigit, options.target)):
        return [Text("If the file has no row of column names, add ", no_header, ".")]
    row_names = table.texts(names[0]) if table.ids is None else table.ids.tolist()
    if set(options.target) & set(row_names):
        return [Text("It has a row of that name: if samples are its columns, add ", transpose, ".")]
    may_name_rows = table.ids is not None or table.holds_text(names[0]) or len(table) > 1000
    rows_have_names = may_name_rows and len(set(row_names)) > len(table) / 2
    n_numeric = sum(not table.holds_text(name) for name in names)
    if rows_have_names and n_numeric >= max(4, 0.75 * len(names)):
        return [Text("If samples are its columns, add ", transpose, ", and give their classes with ", samples, ".")]
    return []
