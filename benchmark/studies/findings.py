"""What the stored runs on the collections say: of the paper's claims, and of `hetboost-auto`."""

from dataclasses import replace
from functools import cache
from statistics import fmean, geometric_mean

import numpy as np

from hetbench.analysis.pairwise import head_to_head
from hetbench.analysis.scoreboard import Scoreboard, scoreboards
from hetbench.analysis.statistics import holm
from hetbench.experiment.store.folder import read_run, stored_runs
from hetbench.experiment.store.merging import NamedRun, merged
from hetbench.experiment.store.run import Run, Scenario
from hetbench.views.formats import Table
from hetbench.views.league import league_table
from hetbench.views.notes import time_caution
from hetbench.views.pairwise import mean_difference
from hetbench.views.words import p_text, signed
from studies.ablation import NUMBERS_SET_ASIDE, SET_ASIDE

AUTO = "hetboost-auto"


@cache
def stored(name: str) -> Run:
    return read_run(stored_runs()[name])


def league(name: str) -> Table:
    caution = time_caution(run := stored(name))
    return replace(league_table(scoreboards(run)[0]), notes=[caution] if caution else [])


def _with_auc(by_error: Scoreboard) -> dict[str, Scoreboard]:
    return {"Error": by_error, "AUC": replace(scoreboards(by_error.run, "auc")[0], scenarios=by_error.scenarios)}


def _head_to_heads(title: str, boards: dict[str, Scoreboard], pairs: list[tuple[str, str]]) -> Table:
    """Three columns for each board. Holm's correction is over the rows."""
    rows = [list(pair) for pair in pairs]
    for board in boards.values():
        methods = {method.id: method for method in board.methods}
        found = [pair for one, other in pairs if (pair := head_to_head(board, methods[one], methods[other]))]
        for row, pair, p in zip(rows, found, holm([pair.p for pair in found]), strict=True):
            row += ["–".join(map(str, pair.tally)), mean_difference(board, pair), p_text(float(p))]
    header = ["Method", "Against", *(part for name in boards for part in (f"{name}: W–T–L", "Difference", "p"))]
    return Table(title, header, [rows], label_columns=2)


def claims_on_wide_data() -> Table:
    (view,) = scoreboards(run := stored("wide"))
    view = replace(
        view, scenarios=[column for column in view.scenarios if run.info(column).features > run.info(column).rows]
    )
    pairs = [("pal-s-0.1", "pal-hd-0.1"), ("pal-g-0.1", "pal-hd-0.1"), ("pal-s-0.1", "pal-s-no-penalty")]
    return _head_to_heads(f"The {len(view.scenarios)} data sets with more features than rows", _with_auc(view), pairs)


def booster_against_todays() -> Table:
    (view,) = scoreboards(merged([NamedRun(name, stored(name)) for name in SET_ASIDE], print))
    pairs = [("pal-s-0.1", method.id) for method in view.methods if not method.id.startswith(("pal-", "guided-"))]
    return _head_to_heads("Both collections; XGBoost and CatBoost on the small one alone", _with_auc(view), pairs)


def claims_on_numbers() -> Table:
    (board,) = scoreboards(stored("numeric"))
    own = [("sq-s", "sq-hd"), ("sq-g", "sq-hd"), ("sq-s", "sq-s-no-penalty")]
    peers = [("sq-s", id) for id in ("ridge", "elastic-net", "pls", "svm", "extra-trees", "lightgbm", AUTO)]
    return _head_to_heads("The numeric collection", {"RMSE": board}, own + peers)


def heterogeneity() -> Table:
    of_classes, of_labels = scoreboards(stored("heterogeneity"))
    changes = "mean-k", "largest-k", "chosen-k", "flat-penalty"
    pairs = [(f"pal-s-{rate}", f"{change}-{rate}") for rate in ("0.1", "1") for change in changes]
    boards = _with_auc(of_classes) | {"Labels' AUC": of_labels}
    return _head_to_heads("The paper's mixed sizes, each with its own penalty, against the alternatives", boards, pairs)


def guided_sampling() -> Table:
    rows = []
    for name, uniform in ("wide", "pal-s-0.1"), ("small", "pal-s-0.1"), ("numeric", "sq-s"):
        (board,) = scoreboards(stored(name))
        plain, guided = (next(m for m in board.methods if m.id == id) for id in (uniform, "guided-s"))
        before, after = (board.mean(method, board.scenarios) for method in (plain, guided))
        pair = head_to_head(board, guided, plain)
        assert pair
        change = f"{signed(100 * (after / before - 1), 1)}%"
        rows.append([name, f"{before:.2f}", f"{after:.2f}", change, "–".join(map(str, pair.tally)), p_text(pair.p)])
    title = "Mean error in percent; for numbers, the geometric mean of the RMSE over a set's best"
    return Table(title, ["Collection", "Uniform", "Guided", "Change", "Guided: W–T–L", "p"], [rows])


def auto_on_the_collections() -> Table:
    rows = []
    for name, set_aside in SET_ASIDE.items():
        run = stored(name)
        rivals = [method.id for method in run.suite.methods if method.id != AUTO]
        for part in "all", "developed on", "set aside":
            columns = [c for c in run.scenarios if part == "all" or (c.dataset in set_aside) == (part == "set aside")]
            row = [name, f"{len(columns)}, {part}"]
            for metric, sign, decimals in ("error", 1, 1), ("auc", -1, 3):
                scores = np.array([[run.cell(id, c, metric).mean for c in columns] for id in (AUTO, *rivals)])
                best = int((sign * scores[1:]).mean(axis=1).argmin())
                hindsight = sign * (sign * scores[1:]).min(axis=0)
                ours, theirs, each = (
                    f"{fmean(values):.{decimals}f}" for values in (scores[0], scores[1 + best], hindsight)
                )
                row += [ours, f"{theirs} ({rivals[best]})", each]
            rows.append(row)
    header = [part for name in ("Error, %", "AUC") for part in (name, "Best rival", "Best on each set")]
    return Table("", ["Collection", "Data sets", *header], [rows], label_columns=2)


def auto_on_numbers() -> Table:
    """On the splits that CatBoost has."""
    run, catboost = stored("numeric"), stored("numeric-catboost")

    def rmse(own: Run, id: str, column: Scenario) -> float:
        return fmean(own.cell(id, column, "rmse").by_rep[rep] for rep in catboost.suite.repetitions)

    groups, every_ratio = [], []
    for part in "developed on", "set aside":
        rows, ratios = [], []
        for column in (c for c in run.scenarios if (c.dataset in NUMBERS_SET_ASIDE) == (part == "set aside")):
            rivals = {id: rmse(run, id, column) for id in ("ridge", "pls", "svm", "extra-trees")}
            if column in catboost.scenarios:
                rivals["catboost"] = rmse(catboost, "catboost", column)
            best = min(rivals, key=rivals.__getitem__)
            ratios.append(rmse(run, AUTO, column) / rivals[best])
            rows.append([column.dataset, best, f"{ratios[-1]:.2f}"])
        groups.append([*rows, [f"Geometric mean, {part}", "", f"{geometric_mean(ratios):.2f}"]])
        every_ratio += ratios
    groups.append([["Geometric mean of all", "", f"{geometric_mean(every_ratio):.2f}"]])
    return Table("", ["Data set", "Best rival there", "RMSE over that rival's"], groups, label_columns=2)
