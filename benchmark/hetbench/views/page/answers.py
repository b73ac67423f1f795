"""The sections on a run with held-out predictions: its verdict, and a close look at the chosen method."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from hetbench.analysis import predictions
from hetbench.analysis.scoreboard import Scoreboard, data_spec, scored
from hetbench.analysis.verdict import Verdict, verdict_on
from hetbench.core.errors import InputError
from hetbench.core.text import count, listed
from hetbench.experiment.store.predictions import HeldOut
from hetbench.experiment.store.run import DataInfo, Run
from hetbench.views.figures import predictions as figures
from hetbench.views.figures.panels import figure_labels, shortened, stems
from hetbench.views.formats import Table
from hetbench.views.page.methods_paragraph import methods_paragraph, references
from hetbench.views.page.sections import Chart, Section
from hetbench.views.verdict import named, sentences
from hetbench.views.words import heading

if TYPE_CHECKING:
    import pandas as pd

# From a run and a data set's name to the table of `hetbench features`. It may raise InputError.
FindFeatures = Callable[[Run, str], "pd.DataFrame"]

_MOST_FEATURES, _MOST_SUSPECTS = 20, 50


@dataclass(frozen=True)
class Answers:
    """By their place in the chapter."""

    verdicts: list[Section]
    details: list[Section]
    for_a_paper: list[Section]


@dataclass(frozen=True)
class _Subject:
    board: Scoreboard
    verdict: Verdict
    held_out: HeldOut

    @property
    def info(self) -> DataInfo:
        return self.board.run.info(self.verdict.scenario)

    def name(self, method: str | None = None) -> str:
        return named(self.board.run, method or self.verdict.method)

    def title(self, text: str) -> str:
        """Of a figure, which has the run's name above it."""
        suite, dataset = self.board.run.suite, self.verdict.scenario.dataset
        return text if dataset == (suite.title or suite.name) else f"{shortened(dataset)}: {text}"


def answers(board: Scoreboard, find_features: FindFeatures | None) -> Answers:
    """Each scenario of a user's data gets a verdict, and each data set's largest training size gets the details."""
    run, found = board.run, Answers([], [], [])
    scenarios = [c for c in board.scenarios if data_spec(run, c).file or c.dataset in run.predictions]
    datasets = list(dict.fromkeys(scenario.dataset for scenario in scenarios))
    for scenario in scenarios:
        verdict, held_out = verdict_on(run, scenario)
        suffix = f": {heading(run, scenario)}" if len(board.scenarios) > 1 else ""
        found.verdicts.append(Section(f"Verdict{suffix}", sentences(run, verdict), is_prominent=True))
        if held_out and isinstance(verdict, Verdict) and scenario.n_train == max(data_spec(run, scenario).train_sizes):
            prefix = f"{stems(datasets)[datasets.index(scenario.dataset)]}-" if len(datasets) > 1 else ""
            for section in _details(_Subject(board, verdict, held_out), find_features):
                chart = section.chart and replace(section.chart, name=prefix + section.chart.name)
                found.details.append(replace(section, title=section.title + suffix, chart=chart))
            paragraphs = [methods_paragraph(run, verdict), *references(run)]
            found.for_a_paper.append(Section(f"Methods, for a paper{suffix}", paragraphs))
    return found


def _details(subject: _Subject, find_features: FindFeatures | None) -> Iterator[Section]:
    yield from (build(subject) for build in (_curves, _confusion, _calibration, _suspects))
    if find_features and data_spec(subject.board.run, subject.verdict.scenario).file:
        yield _features(subject, find_features)


def _best_first(subject: _Subject) -> list[str]:
    """The ids of the competitors, with the chosen one first and the rest by their AUC."""
    board, scenario = subject.board, subject.verdict.scenario
    by_auc = replace(board, metric=subject.verdict.auc_metric)
    ids = [method.id for method in scored(by_auc, scenario) if not method.is_floor]
    return sorted(ids, key=lambda id: (id != subject.verdict.method, -board.run.cell(id, scenario, "auc").mean))


def _curves(subject: _Subject) -> Section:
    info, held_out, names = subject.info, subject.held_out, subject.held_out.target_names
    chosen = predictions.by_split(held_out, subject.verdict.method)
    if info.task == "binary":
        positive, labels, others = names.index(info.positive), figure_labels(subject.board), "other methods"
        found = [
            (labels[id], predictions.mean_curves(predictions.by_split(held_out, id), positive))
            for id in _best_first(subject)
        ]
        share: float | None = float(np.mean([split.truth[:, positive].mean() for split in chosen]))
        what = f"How each method finds '{shortened(names[positive])}'"
    else:
        kind = "label" if info.task == "multi-label" else "class"
        found = [(shortened(name), predictions.mean_curves(chosen, target)) for target, name in enumerate(names)]
        mean = np.mean([curve for _, curve in found if curve], axis=0)
        found.insert(0, ("mean of all", predictions.Curves(*mean)))
        what, share, others = f"How {subject.name()} finds each {kind}", None, "the rest"
    text = (
        f"{what} as the decision threshold moves, averaged over the splits. Sensitivity, or recall, is the share of "
        "such rows that are found. Precision is the share of the rows picked out that truly are such."
    )
    curves = [(name, curve) for name, curve in found if curve]
    auc = subject.board.run.cell(subject.verdict.method, subject.verdict.scenario, "auc").mean
    alt = f"ROC and precision-recall curves. The mean area under the ROC curve of {subject.name()} is {auc:.3f}."
    draw = partial(figures.curves_figure, subject.board, subject.title(what), curves, others, share)
    return Section("ROC and precision-recall curves", [text], Chart("curves", alt, draw))


def _confusion(subject: _Subject) -> Section:
    title, names = "Confusion matrix", subject.held_out.target_names
    splits = predictions.by_split(subject.held_out, subject.verdict.method)
    text = f"What {subject.name()} predicted for held-out rows. A row counts once for each split that held it out."
    if subject.info.task == "multi-label":
        by_label = predictions.label_confusions(splits)
        rows = [[name, *(f"{n:,}" for n in counts)] for name, counts in zip(names, by_label, strict=True)]
        header = ["Label", "Found", "Missed", "Wrongly given", "Rightly withheld"]
        return Section(title, [text], tables=[Table("Predictions of each label", header, [rows])])
    counts = predictions.confusions(splits)
    right = (f"'{name}' {counts[i, i]:,} of {counts[i].sum():,}" for i, name in enumerate(names))
    alt = f"Confusion matrix. Predicted rightly: {listed(right)}."
    what = subject.title(f"What {subject.name()} predicted, as shares of each true class")
    return Section(
        title, [text], Chart("confusion", alt, partial(figures.confusion_figure, subject.board, what, counts, names))
    )


def _calibration(subject: _Subject) -> Section:
    title, info = "Calibration", subject.info
    for id in _best_first(subject):
        if found := predictions.calibration(predictions.by_split(subject.held_out, id)):
            break
    else:
        return Section(title, ["No method of this run gave probabilities, so there are none to check."])
    of = {"binary": f"'{shortened(info.positive or '')}'", "multi-class": "each class", "multi-label": "each label"}
    what = f"The probabilities that {subject.name(id)} gave to {of[info.task]}"
    text = f"{what}, against how often it was true. Points on the diagonal mean that they can be taken at face value."
    if id != subject.verdict.method:
        text += f" {subject.name()} gave none in the splits, so this is the best method that did."
    gap = np.average(np.abs(found.said - found.observed), weights=found.counts)
    alt = f"Calibration plot. Predicted probabilities and observed shares differ by {gap:.2f} on average."
    draw = partial(figures.calibration_figure, subject.board, subject.title(what), found)
    return Section(title, [text], Chart("calibration", alt, draw))


def _suspects(subject: _Subject) -> Section:
    title, info, names = "Rows that are nearly always wrong", subject.info, subject.held_out.target_names
    if not subject.verdict.beats_chance:
        return Section(title, ["No method is shown to beat chance, so a wrong prediction says nothing about a row."])
    # Enough of them that a row is judged even if it was held out once.
    ranked = _best_first(subject)
    judges = ranked[: predictions.FEWEST_PREDICTIONS]
    judges += [id for id in subject.verdict.score.as_good if id in ranked and id not in judges]
    found, is_mostly_missed, n_rows = predictions.suspects(subject.held_out, judges)
    rule = (
        f"wrong in at least {predictions.NEARLY_ALWAYS:.0%} of their held-out predictions, by the best methods "
        f"({', '.join(judges)}). Of {info.fixed_test_rows or info.rows:,} rows, {n_rows:,} have the "
        f"{predictions.FEWEST_PREDICTIONS} predictions that it takes to be judged."
    )
    if not found:
        return Section(title, [f"No rows are {rule}"])
    paragraphs = [
        f"These rows are {rule}",
        "Such rows are often mislabelled, so check them against your records. Do not drop them for being hard: "
        "that would flatter every score.",
    ]
    missed = dict.fromkeys(suspect.target for suspect in found if suspect.is_given)
    if hidden := [f"'{names[target]}'" for target in missed if is_mostly_missed[target]]:
        paragraphs.append(
            f"These methods miss most rows of {listed(hidden)}, so such a row may be here with a true label. "
            "A run with --optimise gives a better list."
        )
    return Section(title, paragraphs, tables=[_suspects_table(subject, found)])


def _suspects_table(subject: _Subject, found: list[predictions.Suspect]) -> Table:
    names, has_labels, has_ids = (
        subject.held_out.target_names,
        subject.info.task == "multi-label",
        found[0].id is not None,
    )
    spec = data_spec(subject.board.run, subject.verdict.scenario)
    rows = []
    for suspect in found[:_MOST_SUSPECTS]:
        other = ("present" if suspect.is_given else "absent") if has_labels else names[suspect.predicted]
        times = f"{suspect.wrong:,} of {suspect.predictions:,}"
        rows.append([*[str(suspect.id)] * has_ids, str(suspect.row), names[suspect.target], other, times])
    header = [*[spec.id or "Id"] * has_ids, "Row"]
    header += ["Label", "In the file", "Wrong"] if has_labels else ["Class in the file", "Mostly taken for", "Wrong"]
    source = spec.test or spec.file or spec.name
    notes = [f"Rows count from 1 among the {'samples' if spec.transpose else 'data rows'} of {source}."]
    if not has_ids and spec.file:
        notes.append("With --id COLUMN they are named.")
    if len(found) > _MOST_SUSPECTS:
        notes.append(f"{len(found) - _MOST_SUSPECTS:,} more are not shown. The run's folder has every prediction.")
    return Table("The most surely wrong first", header, [rows], [" ".join(notes)], label_columns=len(header) - 1)


def _features(subject: _Subject, find_features: FindFeatures) -> Section:
    title = "Features"
    try:
        table = find_features(subject.board.run, subject.verdict.scenario.dataset)
    except InputError as error:
        return Section(title, [f"Not shown here; `hetbench features RUN --data FILE` ranks them. {error}"])
    top, reliable = table.head(_MOST_FEATURES), table["feature"][table["reliable"]].astype(str).tolist()
    summary = (
        f"Reliable: {listed(reliable, _MOST_FEATURES)}." if reliable else "None is reliable, so do not trust the order."
    )
    text = (
        f"The {count(len(top), 'most important feature')} of {len(table):,}. Importance is the share of the target's "
        "variance that a feature explains, alone or in the model. Stability is the share of "
        f"splits in which a feature does better than luck would. {summary}"
    )
    caution = "This shows association, not cause: a feature may only go along with what matters, or with a batch."
    alt = f"Importance and stability of features. The most important: {listed(top['feature'].astype(str), 5)}."
    draw = partial(
        figures.features_figure,
        subject.board,
        subject.title("The most important features (association, not cause)"),
        top,
    )
    return Section(title, [text, caution], Chart("features", alt, draw))
