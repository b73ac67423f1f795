"""A run beside the paper: the grid that `hetbench compare --paper` prints, and the sentences on what matches."""

from dataclasses import replace

from hetbench.analysis.gating import paper
from hetbench.analysis.gating.paper import PRINTED_SPLITS, Comparison, PrintedTable, comparisons, published
from hetbench.experiment.store.run import Run
from hetbench.views.formats import Aside, Record, Table
from hetbench.views.notes import variant_notes
from hetbench.views.numbers import cell_text, mean_and_sd, signed
from hetbench.views.words import heading, headings, marked, run_title


def grids(run: Run) -> list[Table]:
    """Return a table, with its notes, for each of the paper's tables that the run has cells of."""
    by_table: dict[PrintedTable, list[Comparison]] = {}
    for cell in comparisons(run):
        by_table.setdefault(cell.theirs.table, []).append(cell)
    return [
        replace(grid(run, cells), notes=[*variant_notes([cell.method for cell in cells]), *paper_notes(run, cells)])
        for cells in by_table.values()
    ]


def grid(run: Run, cells: list[Comparison]) -> Table:
    """Return a table of these cells, each with the published value in brackets."""
    texts = {(cell.method.id, cell.scenario): _beside_published(cell) for cell in cells}
    scenarios = [scenario for scenario in run.scenarios if any(cell.scenario == scenario for cell in cells)]
    # The paper's names are used, since a suite may call a row something else.
    names = {cell.method.id: marked(cell.printed_method.full_label, cell.method) for cell in cells}
    rows = [[name, *(texts.get((id, scenario), "") for scenario in scenarios)] for id, name in names.items()]
    title = f"{run_title(run)}: our {cells[0].metric.title}, with the published value in brackets"
    return Table(title, ["Method", *headings(run, scenarios)], [rows], key=f"{run.suite.name} paper")


def _beside_published(cell: Comparison) -> str:
    return f"{cell_text(cell.ours, cell.metric)} ({published_text(cell)}){' MISS' if cell.is_miss else ''}"


def published_text(cell: Comparison) -> str:
    return mean_and_sd(cell.theirs.mean, cell.theirs.std, 2)


def paper_record(cell: Comparison) -> Record:
    return (
        {"method": cell.method.id, **cell.scenario._asdict(), "metric": cell.metric.name}
        | {"mean": cell.ours.mean, "std": cell.ours.std, "published_mean": cell.theirs.mean}
        | {"published_std": cell.theirs.std, "difference": cell.difference, "tolerance": cell.tolerance}
        | {"verdict": cell.verdict, "printed_under": cell.theirs.printed_under}
    )


def agreement(run: Run) -> str:
    """Say how many cells match the paper, and why any are not judged. Return "" if the paper has none of them."""
    cells = comparisons(run)
    text = ""
    if judged := [cell for cell in cells if cell.is_judged]:
        text = f"{_n_reproduced(judged)} of {len(judged)} cells match the paper"
        if run.suite.repetitions != PRINTED_SPLITS:
            text += f" (its means are of splits {PRINTED_SPLITS[0]} to {PRINTED_SPLITS[-1]}, and these are not)"
    return " ".join(filter(None, [text and f"{text}.", *_why_not_judged(cells)]))


def paper_notes(run: Run, cells: list[Comparison]) -> list[str]:
    """Return the notes for a comparison with the paper: the tolerance, each miss, and the total reproduced."""
    tables = dict.fromkeys(cell.theirs.table for cell in cells)
    notes = [*(table.note for table in tables if table.note), *_why_not_judged(cells)]
    if not (judged := [cell for cell in cells if cell.is_judged]):
        return notes
    for least in dict.fromkeys(cell.theirs.table.least_tolerance for cell in judged):
        notes.append(f"A cell is reproduced within the larger of its published sd and {least:g}.")
    notes += [_miss(run, cell) for cell in judged if cell.is_miss]
    if run.suite.repetitions != PRINTED_SPLITS or run.suite.seed != 0:
        notes.append("The tolerances are meant for the mean of splits 1 to 10 with seed 0, and this run is not that.")
    n_printed = sum(cell.table in tables for cell in published().values())
    part = f" The run has {len(cells)} of the {n_printed} printed cells." if len(cells) < n_printed else ""
    return [*notes, f"{_n_reproduced(judged)} of {len(judged)} reproduced.{part}"]


def _n_reproduced(cells: list[Comparison]) -> int:
    return sum(cell.verdict == "reproduced" for cell in cells)


def _miss(run: Run, cell: Comparison) -> str:
    where, difference = (
        f"{cell.method.id}, {heading(run, cell.scenario)}",
        signed(cell.difference, cell.metric.decimals),
    )
    return f"{where}: a {cell.verdict} ({difference}; the tolerance is {cell.tolerance:g}). {cell.explanation}".strip()


def _why_not_judged(cells: list[Comparison]) -> list[str]:
    """Return a sentence for each way in which the run departs from the published experiment."""
    notes = []
    for departure in dict.fromkeys(cell.departure for cell in cells if cell.departure):
        own = [cell for cell in cells if cell.departure == departure]
        ids, table = ", ".join(dict.fromkeys(cell.method.id for cell in own)), own[0].theirs.table
        reasons = {
            paper.Departure.AS_DESCRIBED: table.why_described_differs,
            paper.Departure.SETTINGS: f"the settings of {ids} are not the paper's",
            paper.Departure.TUNING: "these methods were tuned for a metric of your choice, and the paper's were not",
            paper.Departure.PREPARATION: "the features were prepared, and the paper's were not",
            paper.Departure.SPLITS: "these folds are not its splits",
        }
        notes.append(f"Not judged against the paper: {reasons[departure]}.")
        if departure == paper.Departure.AS_DESCRIBED:
            notes.append(Aside(f"`hetbench run --suite {table.recipe}` reproduces it."))
    return notes
