import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import mean_absolute_error, r2_score, roc_auc_score, root_mean_squared_error
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, cross_val_predict

import hetbench
import support
from hetbench.analysis.verdict import verdicts
from hetbench.analysis.verdict.sites import Rate, SiteScore, threshold_gaps
from hetbench.views.page.chapters import chapters
from hetbench.views.verdict import render_verdicts, sites_table

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(60, 2)), columns=["a", "b"])
Y = X["a"] + RNG.normal(size=60) / 3


def run(table, method, **options):
    return hetbench.run(table, target="y", methods=[method], no_safeguards=True, jobs=1, **options)


def said(result):
    return " ".join(render_verdicts(result._run, verdicts(result._run), "text").split())


@pytest.mark.parametrize("size", [1, 2], ids=["leave one out", "subjects held out"])
def test_tiny_splits_are_pooled_in_the_table_and_the_verdict(in_tmp, size):
    subjects = np.arange(60) // size
    table, options = X.assign(y=Y), {"folds": 60, "reps": 1}
    if size > 1:
        table, options = table.assign(subject=[f"s{code}" for code in subjects]), {"hold_out": "subject"}
    result = hetbench.load_run(run(table, LinearRegression(), **options).save("run"))
    predicted = cross_val_predict(LinearRegression(), X, Y, groups=subjects, cv=LeaveOneGroupOut())
    assert result.summary("rmse")["mean"].tolist() == [pytest.approx(root_mean_squared_error(Y, predicted))]
    assert result.verdict()["estimate"].tolist() == [pytest.approx(r2_score(Y, predicted))]
    own, ignoring = mean_absolute_error(Y, predicted), (Y - Y.mean()).abs().mean()
    assert f"error was {own:.3f}, against {ignoring:.3f} from ignoring the features" in said(result)
    assert "pooled test rows" in support.hetbench("show run").stdout


def test_leaving_one_row_out_gives_an_auc_and_pooled_runs_merge():
    table = X[:30].assign(y=np.where(Y[:30] > Y[:30].median(), "yes", "no"))
    result = run(table, LogisticRegression(), folds=30, reps=1, permutations=1)
    scores = cross_val_predict(LogisticRegression(), X[:30], table["y"], cv=LeaveOneOut(), method="decision_function")
    auc = pytest.approx(roc_auc_score(table["y"], scores), abs=0.005)
    assert result.verdict()[["estimate", "beats_chance", "permutation_p"]].values.tolist() == [[auc, True, 0.5]]
    with pytest.warns(UserWarning, match="permutation test"):
        merged = run(table, "dummy", folds=30, reps=1).merge(result)
    assert merged.summary("auc")["mean"].tolist() == [0, auc]


def test_a_threshold_that_does_not_carry_over_is_the_first_caution():
    y, site = np.arange(180) % 2, np.arange(180) // 60
    marker = 3 * y + np.random.default_rng(0).normal(size=180) / 2 - 3 * (site == 2)
    table = pd.DataFrame({"marker": marker, "site": np.array(list("ABC"))[site], "y": np.array(["no", "yes"])[y]})
    result = run(table, LogisticRegression(), hold_out="site")
    sites = sites_table(result._run, verdicts(result._run)[0])
    is_called = cross_val_predict(LogisticRegression(), table[["marker"]], y, groups=site, cv=LeaveOneGroupOut())
    rates = [[f"{np.mean(is_called[(site == at) & (y == c)] == c):.0%}" for c in (1, 0)] for at in range(3)]
    assert [row[-2:] for row in sites.sections[0]] == rates and sites.header[-2:] == ["Sensitivity", "Specificity"]
    assert "Caution: The decision threshold" in said(result) and f"is {rates[2][0]} at 'C'" in said(result)


@pytest.mark.parametrize(
    ("found", "n_rows", "is_gap"), [((5, 3), 6, False), ((900, 800), 1000, False), ((28, 9), 30, True)]
)
def test_a_gap_between_sites_must_be_large_and_significant(found, n_rows, is_gap):
    sites = [SiteScore(None, 1, None, {"sensitivity": Rate(n, n_rows), "specificity": Rate(9, 9)}) for n in found]
    assert [gap.rate for gap in threshold_gaps(sites)] == ["sensitivity"] * is_gap


def test_the_largest_errors_are_listed_by_their_ids_only_on_request():
    table = X.assign(y=Y.mask(Y.index == 4, Y + 4), name=[f"s{row}" for row in range(60)])
    result = run(table, LinearRegression(), id="name", folds=3, reps=1)
    for show_ids, start in (False, ["5"]), (True, ["s4", "5"]):
        sections = chapters([result._run], None, show_ids=show_ids)[0].families[0].sections
        (errors,) = next(section for section in sections if section.title == "Rows that are missed by most").tables
        assert errors.sections[0][0][:-3] == start
