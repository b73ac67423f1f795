"""Comparing a run's methods by one metric: which is best, which to recommend, and what to expect of it."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from hetbench.analysis.scores.scoreboard import TIE, direction
from hetbench.analysis.verdict.preference import by_stored_rank
from hetbench.analysis.verdict.resampling import Interval, Resamples
from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.core.metrics import Metric
from hetbench.core.text import quoted
from hetbench.experiment.store.predictions import HeldOut
from hetbench.experiment.store.run import Cell, Run, Scenario


def pools_splits(run: Run, scenario: Scenario) -> bool:
    """Return whether the verdict scores the test rows of all splits together, and not split by split."""
    design = run.design(scenario)
    return run.task(scenario).pools_splits and not (design.has_distinct_splits or design.is_validation)


def competitors(run: Run, scenario: Scenario, metric: Metric) -> dict[str, Cell]:
    """Return the cells of the methods that can be chosen, by id. The dummy and methods that failed cannot."""
    ids, failed = [method.id for method in run.suite.methods if method.competes], run.failed_methods(scenario)
    found = _with_scores(run, scenario, [id for id in ids if id not in failed], metric)
    column, info = run.spec(scenario).hold_out, run.info(scenario)
    if column and info.is_confounded and (info.pools_rounds or not found):
        group, folds, hold_out = (Option(name, command="run") for name in ("group", "folds", "hold_out"))
        raise InputError(
            "confounded",
            f"The target and {quoted(column)} cannot be told apart, as the target never varies within one value.",
            Text("If those values are subjects, give ", group, " and ", folds, " in place of ", hold_out, "."),
        )
    if found:
        return found
    problem = f"No method that uses the features has a score ({metric.title}) on {scenario.dataset}."
    if failed.intersection(ids):
        raise InputError("no-scores", problem, "A method with a failed trial does not count. trials.csv has the cause.")
    raise InputError("no-scores", problem, Text("Run one that has, with ", Option("methods", command="run"), "."))


def _with_scores(run: Run, scenario: Scenario, ids: Collection[str], metric: Metric) -> dict[str, Cell]:
    """Return the cells of those methods that have a score. If splits are pooled, every trial need only finish."""
    is_pooled, cells = pools_splits(run, scenario), {id: run.cell(id, scenario, metric.name) for id in ids}
    return {
        id: cell
        for id, cell in cells.items()
        if cell.status == "ok" or (is_pooled and cell.rows and all(row.status == "ok" for row in cell.rows))
    }


def best_of(scores: Mapping[str, float], metric: Metric) -> str:
    return (min if metric.lower_is_better else max)(scores, key=scores.__getitem__)


class Contest:
    """The scores of a scenario's competitors by one metric. With `only`, that method was chosen beforehand."""

    def __init__(
        self, run: Run, scenario: Scenario, predictions: HeldOut, metric: Metric, only: str | None = None
    ) -> None:
        task, design, cells = run.task(scenario), run.design(scenario), competitors(run, scenario, metric)
        if only is not None:
            cells = {only: cells[only]}
        self.metric, self.competitors = metric, list(cells)
        self._preferred = by_stored_rank((method for method in run.suite.methods if method.id in cells), task.name)
        alone = _with_scores(run, scenario, [m.id for m in run.suite.methods if m.covariates_only], metric)
        self.covariates_alone = next(iter(alone), None)  # the id of that model, if it has a score
        cells |= alone

        if pools_splits(run, scenario):
            self.resamples = Resamples(task, design, metric, predictions.splits, list(cells))
            self.observed = {id: self.resamples.whole(id) for id in cells}
            self._by_rep = {id: self.resamples.by_split(id) for id in cells}
        else:
            self.observed = {id: cell.mean for id, cell in cells.items()}
            self._by_rep = {id: cell.by_rep for id, cell in cells.items()}
            scored = {rep: predictions.splits[rep] for rep in self._by_rep[self.best]}
            self.resamples = Resamples(task, design, metric, scored, list(cells))
        self._margins: dict[tuple[str, str], float] = {}

    @property
    def best(self) -> str:
        """The id of the competitor with the best observed score."""
        return best_of({id: self.observed[id] for id in self.competitors}, self.metric)

    @cached_property
    def recommended(self) -> str:
        return self._recommend({id: self.observed[id] for id in self.competitors})

    def _recommend(self, scores: Mapping[str, float]) -> str:
        """Return the best-ranked method among those that are not significantly worse than the best, or else the best.

        On a small sample, the best score is mostly luck, and a method's record on other data is the better guide.
        """
        return self.first_as_good(self._preferred, scores)

    def first_as_good(self, ids: Sequence[str], scores: Mapping[str, float]) -> str:
        """Return the first of these methods that is not significantly worse than the best score, or else the best."""
        best = best_of(scores, self.metric)
        for id in ids:
            if id == best or direction(self.metric) * (scores[best] - scores[id]) <= self._margin(best, id):
                return id
        return best

    def _margin(self, method: str, other: str) -> float:
        """Return the largest difference between two methods' scores that is not significant."""
        if (method, other) not in self._margins:
            tie = TIE * self.metric.at_size(self.observed[method]).tolerance
            self._margins[method, other] = self.difference(method, other, 0).high + tie
        return self._margins[method, other]

    @cached_property
    def best_score(self) -> Interval:
        """The expected score on new data of the method with the best observed score."""
        return self.estimate(self.best, self.resamples.selection_bias(self.competitors))

    @cached_property
    def recommended_score(self) -> Interval:
        """The expected score on new data of the recommended method, corrected for the rule that chose it."""
        if not self._preferred:
            return self.best_score
        bias = self.resamples.bias_of_rule(self.competitors, self._recommend, self.recommended)
        return self.estimate(self.recommended, bias)

    def estimate(self, method: str, bias: float = 0) -> Interval:
        """Return the method's observed score minus `bias`, with its interval."""
        return self.resamples.interval(method, self.observed[method] - bias, list(self._by_rep[method].values()))

    def difference(self, method: str, other: str, value: float) -> Interval:
        """Return the interval around `value`, which is the score of `method` minus that of `other`."""
        own, theirs = self._by_rep[method], self._by_rep[other]
        return self.resamples.difference(method, other, value, [own[rep] - theirs[rep] for rep in own if rep in theirs])

    def behind(self, other: str, leader: str) -> Interval:
        """Return how much worse a method is than `leader`. A negative value means that it is better."""
        lead = self.difference(leader, other, self.observed[leader] - self.observed[other])
        return Interval(-lead.value, -lead.high, -lead.low) if self.metric.lower_is_better else lead
