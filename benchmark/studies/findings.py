"""What the stored runs on the two collections say: of the paper's claims, and of `hetboost-auto`."""

from dataclasses import replace
from functools import cache
from statistics import fmean

import numpy as np

from hetbench.analysis.pairwise import head_to_head
from hetbench.analysis.scoreboard import Scoreboard, scoreboards
from hetbench.analysis.statistics import holm
from hetbench.experiment.store.folder import read_run, stored_runs
from hetbench.experiment.store.merging import NamedRun, merged
from hetbench.experiment.store.run import Run
from hetbench.views.formats import Table
from hetbench.views.league import league_table
from hetbench.views.notes import time_caution
from hetbench.views.words import p_text, signed
from studies.ablation import SET_ASIDE

AUTO = "hetboost-auto"


@cache
def stored(name: str) -> Run:
    return read_run(stored_runs()[name])


def league(name: str) -> Table:
    caution = time_caution(run := stored(name))
    return replace(league_table(scoreboards(run)[0]), notes=[caution] if caution else [])


def _duels(title: str, by_error: Scoreboard, pairs: list[tuple[str, str]]) -> Table:
    """Holm's correction is over the rows, for each metric."""
    methods, halves = {method.id: method for method in by_error.methods}, []
    for view in by_error, replace(scoreboards(by_error.run, "auc")[0], scenarios=by_error.scenarios):
        found = [d for one, other in pairs if (d := head_to_head(view, methods[one], methods[other]))]
        halves.append(
            [
                ["–".join(map(str, d.tally)), signed(d.mean_difference, view.metric.decimals), p_text(float(p))]
                for d, p in zip(found, holm([d.p for d in found]), strict=True)
            ]
        )
    rows = [[one, other, *error, *auc] for (one, other), error, auc in zip(pairs, *halves, strict=True)]
    header = [
        "Method",
        "Against",
        *(part for name in ("Error", "AUC") for part in (f"{name}: W–T–L", "Difference", "p")),
    ]
    return Table(title, header, [rows], label_columns=2)


def claims_on_wide_data() -> Table:
    (view,) = scoreboards(run := stored("wide"))
    view = replace(
        view, scenarios=[column for column in view.scenarios if run.info(column).features > run.info(column).rows]
    )
    pairs = [("pal-s-0.1", "pal-hd-0.1"), ("pal-g-0.1", "pal-hd-0.1"), ("pal-s-0.1", "pal-s-no-penalty")]
    return _duels(f"The {len(view.scenarios)} data sets with more features than rows", view, pairs)


def booster_against_todays() -> Table:
    (view,) = scoreboards(merged([NamedRun(name, stored(name)) for name in SET_ASIDE], print))
    pairs = [("pal-s-0.1", method.id) for method in view.methods if not method.id.startswith("pal-")]
    return _duels("Both collections; XGBoost and CatBoost on the small one alone", view, pairs)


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
