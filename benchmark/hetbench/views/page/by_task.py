"""The report's sections on the chosen method's held-out predictions. `SECTIONS` lists them for each task."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.analysis.verdict import Verdict, predictions
from hetbench.analysis.verdict.calibration import CalibrationCurve, calibration
from hetbench.analysis.verdict.predictions import Curves
from hetbench.core.messages import spelled
from hetbench.core.metrics import Predictions, TaskName
from hetbench.core.tasks import Task
from hetbench.core.text import listed, rounded
from hetbench.experiment.store.predictions import HeldOut
from hetbench.experiment.store.run import Run, Scenario
from hetbench.views.designs import design_words
from hetbench.views.figures import predictions as figures
from hetbench.views.figures.panels import figure_labels, shortened
from hetbench.views.formats import Table
from hetbench.views.numbers import signed
from hetbench.views.page.sections import Chart, Section
from hetbench.views.tasks import FEWEST_FOR_A_PERCENTAGE
from hetbench.views.words import named

_MOST_MISSES = 10


@dataclass(frozen=True)
class Chosen:
    """The method that a verdict chose, with the predictions that it rests on."""

    board: Scoreboard
    verdict: Verdict
    held_out: HeldOut
    show_ids: bool = False

    @property
    def run(self) -> Run:
        return self.board.run

    @property
    def scenario(self) -> Scenario:
        return self.verdict.scenario

    @property
    def task(self) -> Task:
        return self.run.task(self.scenario)

    def name(self, method: str | None = None) -> str:
        return named(self.run, method or self.verdict.method)

    def by_split(self, method: str | None = None) -> list[Predictions]:
        return predictions.by_split(self.held_out, method or self.verdict.method)

    def title(self, text: str) -> str:
        """Return a figure's title, prefixed with the data set's name if the run has several."""
        return f"{shortened(self.scenario.dataset)}: {text}" if len(self.run.suite.datasets) > 1 else text

    def auc(self, method: str | None = None) -> float:
        return self.run.cell(method or self.verdict.method, self.scenario, "auc").mean


def _curves_of_methods(chosen: Chosen) -> Section:
    """Return the section that has each method's curves for the positive class."""
    name, labels = chosen.task.positive_name, figure_labels(chosen.board)
    positive, curves = chosen.task.names.index(name), []
    for id in chosen.verdict.best_first:
        if curve := predictions.mean_curves(chosen.by_split(id), positive):
            curves.append((f"{labels[id]}, AUC {chosen.auc(id):.2f}", curve))
    share = predictions.prevalence(chosen.by_split(), positive)
    return _curves(chosen, f"How each method finds '{shortened(name)}'", curves, [positive], "other methods", share)


def _curves_of_targets(chosen: Chosen) -> Section:
    """Return the section that has the chosen method's curves for each class or label."""
    splits, task, curves = chosen.by_split(), chosen.task, []
    for target, name in enumerate(task.names):
        if curve := predictions.mean_curves(splits, target):
            curves.append((f"{shortened(name)}, AUC {predictions.mean_auc_of(splits, target):.2f}", curve))
    mean = f"mean of all, AUC {chosen.auc():.2f}", predictions.mean_of_curves([curve for _, curve in curves])
    what = f"How {chosen.name()} finds each {task.noun}"
    return _curves(chosen, what, [mean, *curves], range(len(task.names)), "the rest", None)


def _curves(
    chosen: Chosen,
    what: str,
    curves: Sequence[tuple[str, Curves]],
    targets: Sequence[int],
    others: str,
    share: float | None,
) -> Section:
    """Return the section on ROC and precision-recall curves. The first curve is the chosen method's, for `targets`."""
    text = (
        f"{what} as the decision threshold moves, averaged over the splits. Sensitivity, or recall, is the share of "
        "such rows that are found. Precision is the share of the rows picked out that truly are such. The band shows "
        f"how much the curve depends on which {chosen.run.design(chosen.scenario).unit}s happened to be tested."
    )
    alt = (
        f"ROC and precision-recall curves. The mean area under the ROC curve of {chosen.name()} is {chosen.auc():.3f}."
    )
    band = predictions.roc_band(chosen.held_out, chosen.verdict.method, targets, curves[0][1].roc)
    draw = partial(figures.curves_figure, chosen.title(what), curves, others, share, band)
    return Section("ROC and precision-recall curves", [text], Chart("curves", alt, draw))


def _counted(chosen: Chosen) -> list[Predictions]:
    """Return the predictions that a confusion matrix counts. A fixed test set is counted only once."""
    verdict = chosen.verdict
    held_out = verdict.accuracies[0].classified.held_out if verdict.accuracies else chosen.held_out
    splits = predictions.by_split(held_out, verdict.method)
    return splits if chosen.run.design(chosen.scenario).has_new_test_rows else splits[:1]


def _how_counted(chosen: Chosen) -> str:
    how_often = "once for each split that held it out" if len(_counted(chosen)) > 1 else "once"
    threshold = ", at the threshold of `hetbench predict`" if chosen.verdict.accuracies else ""
    return f"What {chosen.name()} predicted for held-out rows{threshold}. A row counts {how_often}."


def _class_confusions(chosen: Chosen) -> Section:
    names, counts = chosen.task.names, predictions.confusions(_counted(chosen))
    right = (f"'{name}' {counts[i, i]:,} of {counts[i].sum():,}" for i, name in enumerate(names))
    alt = f"Confusion matrix. Predicted correctly: {listed(right)}."
    has_shares = predictions.rows_of_each(chosen.held_out) >= FEWEST_FOR_A_PERCENTAGE
    what = chosen.title(f"What {chosen.name()} predicted, as shares of each true class")
    chart = Chart("confusion", alt, partial(figures.confusion_figure, what, counts, names, has_shares))
    return Section("Confusion matrix", [_how_counted(chosen)], chart)


def _label_confusions(chosen: Chosen) -> Section:
    by_label = predictions.label_confusions(_counted(chosen))
    rows = [[name, *(f"{n:,}" for n in counts)] for name, counts in zip(chosen.task.names, by_label, strict=True)]
    header = ["Label", "True positives", "False negatives", "False positives", "True negatives"]
    table = Table("Predictions of each label", header, [rows])
    return Section("Confusion matrix", [_how_counted(chosen)], tables=[table])


def _calibration_of_positive(chosen: Chosen) -> Section:
    name = chosen.task.positive_name
    return _calibration(chosen, f"'{shortened(name)}'", [chosen.task.names.index(name)])


def _calibration_of_targets(chosen: Chosen) -> Section:
    return _calibration(chosen, f"each {chosen.task.noun}", range(len(chosen.task.names)))


def _calibration(chosen: Chosen, given_to: str, targets: Sequence[int]) -> Section:
    """Return the calibration section, for the best method that gave probabilities."""
    title = "Calibration"
    for id in chosen.verdict.best_first:
        if found := calibration(chosen.held_out, id, targets):
            break
    else:
        return Section(title, ["No method of this run gave probabilities, so there are none to check."])
    what = f"The probabilities that {chosen.name(id)} gave to {given_to}"
    text = f"{what}, against how often it was true. Points on the diagonal mean that they can be taken at face value."
    text += " The bins lie between quantiles of the predicted probability."
    if not chosen.run.design(chosen.scenario).is_validation:
        text += " These are from the splits. `hetbench predict` calibrates a built-in method's probabilities first."
    if id != chosen.verdict.method:
        text += f" {chosen.name()} gave none in the splits, so this is the best method that did."
    alt = f"Calibration plot. Predicted probabilities and observed shares differ by {found.mean_error:.2f} on average."
    draw = partial(figures.calibration_figure, chosen.title(what), found)
    return Section(title, [text, _slope_and_intercept(found)], Chart("calibration", alt, draw))


def _slope_and_intercept(found: CalibrationCurve) -> str:
    slope, intercept = (
        f"{signed(fit.value, 2)} (95% interval {signed(fit.low, 2)} to {signed(fit.high, 2)})".replace("+", "")
        if fit
        else "cannot be estimated"
        for fit in (found.slope, found.intercept)
    )
    return (
        f"Slope: {slope}. It should be 1: less means that the probabilities are overconfident, and more that they are "
        f"underconfident. Intercept: {intercept}. It should be 0: less means that they are too high on the whole. "
        "Each row counts once, however often it was tested."
    )


def _table_of_rows(
    chosen: Chosen,
    title: str,
    header: list[str],
    numbers: Iterable[int],
    ids: Sequence[object] | None,
    cells: list[list[str]],
) -> Table:
    """Return a table about rows of the user's data. Each starts with its number, and its identifier on request."""
    spec = chosen.run.spec(chosen.scenario)
    rows, labels = [[str(number), *own] for number, own in zip(numbers, cells, strict=True)], ["Row"]
    if ids is not None and chosen.show_ids:
        rows, labels = [[str(id), *row] for id, row in zip(ids, rows, strict=True)], [spec.id or "Id", "Row"]
    source = design_words(chosen.run, chosen.scenario).tested_file()
    notes = [f"Rows count from 1 among the {'samples' if spec.transpose else 'data rows'} of {source}."]
    if ids is None and spec.file:
        notes.append(f"To name them, run with {spelled('id', 'COLUMN')}, and report with {spelled('show_ids', True)}.")
    elif ids is not None and not chosen.show_ids:
        notes.append(f"With {spelled('show_ids', True)}, the report names them.")
    return Table(title, [*labels, *header], [rows], [" ".join(notes)], label_columns=len(labels))


def _predicted_and_true(chosen: Chosen) -> Section:
    rows, name = predictions.mean_predictions(chosen.held_out, chosen.verdict.method), shortened(chosen.task.names[0])
    text = (
        f"What {chosen.name()} predicted for each held-out row, averaged over the splits that held it out. Right "
        "predictions lie on the diagonal. A good model draws a weak signal towards the mean, so the points may well "
        "lie flatter than it."
    )
    alt = f"Scatter plot of predicted against true values of '{name}', for {len(rows.true):,} rows."
    draw = partial(figures.predicted_figure, chosen.title(f"Predicted against true '{name}'"), rows)
    return Section("Predicted against true values", [text], Chart("predicted", alt, draw))


def _residuals(chosen: Chosen) -> Section:
    rows = predictions.mean_predictions(chosen.held_out, chosen.verdict.method)
    low, high = (rounded(end, rows.residuals.std()) for end in np.quantile(rows.residuals, [0.05, 0.95]))
    text = (
        f"A residual is the true value minus the predicted one. Nine in ten lie between {low} and {high}. They "
        "should scatter evenly about zero. A bend means that the model misses a curve. A funnel means that its errors "
        "grow with the target, whose logarithm may then be easier to predict."
    )
    alt = f"Residuals against predictions, and their histogram. Nine in ten lie between {low} and {high}."
    draw = partial(figures.residuals_figure, chosen.title(f"Residuals of {chosen.name()}"), rows)
    return Section("Residuals", [text], Chart("residuals", alt, draw))


def _largest_misses(chosen: Chosen) -> Section:
    """Return the section that lists the rows with the largest residuals."""
    rows = predictions.mean_predictions(chosen.held_out, chosen.verdict.method)
    worst, scale = np.argsort(-np.abs(rows.residuals), kind="stable")[:_MOST_MISSES], rows.residuals.std()
    cells = [[rounded(values[at], scale) for values in (rows.true, rows.predicted, rows.residuals)] for at in worst]
    ids = None if rows.ids is None else rows.ids[worst].tolist()
    table = _table_of_rows(chosen, "The largest first", ["True", "Predicted", "Residual"], rows.rows[worst], ids, cells)
    text = "Check these against your records. Do not drop them for being hard: that would flatter every score."
    return Section("Rows that are missed by most", [text], tables=[table])


SECTIONS: dict[TaskName, list[Callable[[Chosen], Section]]] = {
    "binary": [_curves_of_methods, _class_confusions, _calibration_of_positive],
    "multi-class": [_curves_of_targets, _class_confusions, _calibration_of_targets],
    "multi-label": [_curves_of_targets, _label_confusions, _calibration_of_targets],
    "regression": [_predicted_and_true, _residuals, _largest_misses],
}
