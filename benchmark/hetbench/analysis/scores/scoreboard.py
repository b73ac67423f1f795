"""A run's scores by one metric, as a table of methods × scenarios, and the summaries of that table."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean, geometric_mean, median, stdev

from hetbench.core.metrics import COSTS, TABARENA_LOSS, Metric, check_metric
from hetbench.data import builtin
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Cell, Run, Scenario
from hetbench.experiment.store.tabarena import PublishedMethod

# Scores that differ by less are equal: a mean's last digits depend on the order of its sum.
TIE = 1e-9

AS_IN_THE_PAPER = ("table3", "table4", "table4-published")  # suites whose tables keep the printed names and layout
_MANY = 6  # From this many data sets, a table has a row and not a column for each.
_UNMEASURED = 0.0005  # Older runs rounded a time below this to 0, which has no ratio to another.
_ACROSS_FAMILIES = (TABARENA_LOSS, *COSTS)  # These metrics put classification and regression in one table.


@dataclass(frozen=True)
class Scoreboard:
    """The part of a run that shares one metric. A run with single-label and multi-label data has two."""

    run: Run
    metric: Metric
    scenarios: list[Scenario]
    methods: list[MethodSpec]
    is_asked_for: bool = False  # the user or the suite named this metric
    variants: Sequence[MethodSpec] = ()  # of the paper's booster, which are set aside from `methods`
    untimed: Sequence[MethodSpec] = ()  # set aside from a table of times, since they ran on another processor

    @property
    def is_as_in_the_paper(self) -> bool:
        return self.run.suite.name in AS_IN_THE_PAPER

    @property
    def has_many_datasets(self) -> bool:
        return len({scenario.dataset for scenario in self.scenarios}) >= _MANY

    @property
    def is_league(self) -> bool:
        """Whether it is shown as a ranking, because a column for each data set or a row for each method is too much."""
        return self.has_many_datasets or bool(self.published)

    @property
    def family(self) -> str:
        """What tells this scoreboard from the run's others, such as "regression"."""
        if self.published:
            return "TabArena"
        return "other data" if self.metric.name in _ACROSS_FAMILIES else self.run.task(self.scenarios[0]).family

    @property
    def focus(self) -> str:
        """The id of the method that the user asked about, or "" if there is none."""
        return self.run.left_out.focus

    @property
    def published(self) -> list[PublishedMethod]:
        return [method for method in self.methods if isinstance(method, PublishedMethod)]

    @property
    def fitted(self) -> list[MethodSpec]:
        """The methods that have trials in the run, which are all but the published ones."""
        return [method for method in self.methods if not isinstance(method, PublishedMethod)]

    @property
    def competitors(self) -> list[MethodSpec]:
        """The methods that can win, which are all but the dummy and the model of the covariates alone."""
        return [method for method in self.methods if method.competes]

    def cell(self, method: MethodSpec, scenario: Scenario) -> Cell:
        if isinstance(method, PublishedMethod):
            return method.cell(scenario)
        return self.run.cell(method.id, scenario, self.metric.name)

    def cells(self) -> list[Cell]:
        return [self.cell(method, scenario) for method in self.methods for scenario in self.scenarios]

    def metric_on(self, scenario: Scenario) -> Metric:
        """Return the metric, with the number of decimals that suits this scenario's scores."""
        return self.metric.at_size(median(self._means[scenario] or [0])) if self.metric.has_units else self.metric

    def unit(self, scenario: Scenario) -> float:
        """Return the divisor that frees the scenario's scores of the target's units: the best score, or else 1."""
        if not (self.metric.has_units and any(means := self._means[scenario])):
            return 1
        return max(min(means), TIE * max(means))  # A perfect fit scores 0, which cannot be divided by.

    @cached_property
    def _means(self) -> dict[Scenario, list[float]]:
        methods = self.competitors if self.metric.is_cost else self.methods  # The dummy costs next to nothing.
        scores = {s: [self.score(m, s) for m in methods if not self.ranks_last(m, s)] for s in self.scenarios}
        return {scenario: [score for score in own if not math.isnan(score)] for scenario, own in scores.items()}

    def score(self, method: MethodSpec, scenario: Scenario) -> float:
        """Return the method's mean score, in which a failed split counts with the score of ignoring the features.

        The result is NaN if the method was not run or lacks the metric, or if the run cannot tell that score.
        """
        cell = self.cell(method, scenario)
        if not cell.failures:
            return _UNMEASURED if self.metric.is_time and cell.mean == 0 else cell.mean
        dummy_scores = self._dummy_scores(cell, scenario)
        lacks_metric = not cell.by_rep and cell.failures < len(cell.rows)
        if None in dummy_scores or lacks_metric:
            return math.nan
        scores = [
            *cell.by_rep.values(),
            *(score for score in dummy_scores if score is not None and not math.isnan(score)),
        ]
        return fmean(scores) if scores else math.nan

    def _dummy_scores(self, cell: Cell, scenario: Scenario) -> list[float | None]:
        """Return the dummy's score on each split where this cell failed, or None where the run cannot tell it."""
        return [self.run.dummy_score(scenario, row.rep, cell.metric) for row in cell.rows if row.status == "failed"]

    def ranks_last(self, method: MethodSpec, scenario: Scenario) -> bool:
        """Return whether the method failed on every split, or on some whose dummy score the run cannot tell."""
        cell = self.cell(method, scenario)
        return bool(cell.failures) and (cell.failures == len(cell.rows) or None in self._dummy_scores(cell, scenario))

    def loss(self, method: MethodSpec, scenario: Scenario) -> float:
        """Return the score, free of units and signed so that lower is better. A method that ranks last has infinity."""
        if self.ranks_last(method, scenario):
            return math.inf
        return -direction(self.metric) * self.score(method, scenario) / self.unit(scenario)

    def can_rank(self, method: MethodSpec, scenario: Scenario) -> bool:
        return self.ranks_last(method, scenario) or not math.isnan(self.score(method, scenario))

    def ratio_to_best(self, method: MethodSpec, scenario: Scenario) -> float:
        """Return the score over the best one, for a metric with units. It is NaN where the method has no score."""
        return max(self.score(method, scenario) / self.unit(scenario), 1)

    def mixes_units(self, scenarios: Sequence[Scenario]) -> bool:
        """Return whether these scenarios' scores have different units, so that only their ratios can be combined."""
        return self.metric.has_units and len({scenario.dataset for scenario in scenarios}) > 1

    def scored(self, scenario: Scenario) -> list[MethodSpec]:
        """Return the methods that have a score on this scenario and no failed trial."""
        return [method for method in self.methods if self.cell(method, scenario).status == "ok"]

    def scored_competitors(self, scenario: Scenario) -> list[MethodSpec]:
        return [method for method in self.scored(scenario) if method.competes]

    @cached_property
    def guessed(self) -> list[Scenario]:
        """The scenarios on which no competitor beats the dummy, as far as the run can tell."""
        found = {s: {self._beats_dummy(m, s) for m in self.scored_competitors(s)} for s in self.scenarios}
        return [scenario for scenario, beats in found.items() if beats == {False}]

    def _beats_dummy(self, method: MethodSpec, scenario: Scenario) -> bool | None:
        """Return whether the method leads the dummy by over two standard errors, or None if the run cannot tell.

        Without that margin, the luckiest of a dozen methods that only guess would beat it.
        """
        gains = []
        for rep, score in self.cell(method, scenario).by_rep.items():
            guess = self.run.dummy_score(scenario, rep, self.metric.name)
            if guess is None or math.isnan(guess):
                return None
            gains.append(direction(self.metric) * (score - guess) / self.unit(scenario))
        return fmean(gains) > TIE + (2 * stdev(gains) / math.sqrt(len(gains)) if len(gains) > 1 else 0)

    def winners(self, scenario: Scenario) -> list[str]:
        """Return the ids of the competitors with the best mean. None wins without a rival, or where all only guess."""
        losses = {m.id: self.loss(m, scenario) for m in self.competitors if self.can_rank(m, scenario)}
        if len(losses) < 2 or scenario in self.guessed:
            return []
        return [id for id, loss in losses.items() if loss <= min(losses.values()) + TIE and loss < math.inf]

    def wins(self) -> Counter[str]:
        return Counter(id for scenario in self.scenarios for id in self.winners(scenario))

    def distances_from_best(self, scenario: Scenario) -> list[float]:
        """Return each competitor's distance from the best: infinite where it ranks last, NaN where it has no score."""
        losses = [self.loss(method, scenario) for method in self.competitors]
        least = min(filter(math.isfinite, losses), default=0)
        return [loss - least for loss in losses]

    def mean(self, method: MethodSpec, scenarios: Sequence[Scenario]) -> float:
        """Return the method's mean score. If units differ, return the geometric mean of its ratios to the best."""
        if self.mixes_units(scenarios):
            return geometric_mean(self.ratio_to_best(method, scenario) for scenario in scenarios)
        return fmean(self.score(method, scenario) for scenario in scenarios)

    def means_by_split(self, method: MethodSpec, scenarios: Sequence[Scenario]) -> list[float]:
        """Return the method's mean over the scenarios, for each split that has a score in all of them."""
        scores = [self.cell(method, scenario).by_rep for scenario in scenarios]
        shared = [rep for rep in scores[0] if all(rep in by_rep for by_rep in scores)]
        if not self.mixes_units(scenarios):
            return [fmean(by_rep[rep] for by_rep in scores) for rep in shared]
        with_units = list(zip(scores, map(self.unit, scenarios), strict=True))
        return [geometric_mean(max(by_rep[rep] / unit, TIE) for by_rep, unit in with_units) for rep in shared]

    @cached_property
    def timed(self) -> list[MethodSpec]:
        """The methods whose fit times can be compared: those of the one processor that computed the most methods."""
        processors = {method.id: self.run.processor(method.id, self.scenarios) for method in self.fitted}
        commonest = [name for name, _ in Counter(filter(None, processors.values())).most_common(1)]
        return [method for method in self.fitted if processors[method.id] in commonest]

    def seconds(self, method: MethodSpec, scenario: Scenario) -> float:
        """Return the mean fit time. It is NaN if a trial failed, or if the time is not from the common processor."""
        return self.run.cell(method.id, scenario, "seconds").mean if method in self.timed else math.nan

    def median_seconds(self, method: MethodSpec) -> float:
        """Return the median of the mean fit times over the data sets, or NaN unless it has a time on each."""
        times = [self.seconds(method, scenario) for scenario in self.scenarios]
        return math.nan if any(map(math.isnan, times)) else median(times)

    def mean_seconds(self) -> dict[Scenario, dict[str, float]]:
        """Return the mean fit times by scenario and method id, for the cells that have both a score and a time."""
        result: dict[Scenario, dict[str, float]] = {}
        for scenario in self.scenarios:
            for method in self.scored(scenario):
                if not math.isnan(seconds := self.seconds(method, scenario)):
                    result.setdefault(scenario, {})[method.id] = seconds
        return result

    def chosen_etas(self) -> dict[Scenario, dict[str, Counter[float]]]:
        """Return how often cross-validation chose each penalty η, by scenario and method id."""
        result: dict[Scenario, dict[str, Counter[float]]] = {}
        for scenario in self.scenarios:
            for method in self.methods:
                if counts := Counter(self.run.cell(method.id, scenario, "eta").by_rep.values()):
                    result.setdefault(scenario, {})[method.id] = counts
        return result

    def eta_counts(self) -> Counter[float]:
        """Return how often cross-validation chose each penalty η, over all the cells."""
        return sum((counts for by_method in self.chosen_etas().values() for counts in by_method.values()), Counter())


def direction(metric: Metric) -> int:
    """Return 1 if a higher score is better, and -1 if a lower one is."""
    return -1 if metric.lower_is_better else 1


def scoreboards(run: Run, metric: str | None = None) -> list[Scoreboard]:
    """Return a scoreboard for each family of tasks in the run, by `metric` wherever that applies."""
    all_tasks = [run.info(scenario).task for scenario in run.scenarios]
    check_metric(metric, all_tasks)
    metrics = {scenario: _metric_for(run, scenario, metric) for scenario in run.scenarios}
    groups: dict[str, list[Scenario]] = {}
    for scenario, own in metrics.items():
        groups.setdefault(own.name if own.name in _ACROSS_FAMILIES else run.task(scenario).family, []).append(scenario)
    boards = []
    for scenarios in groups.values():
        own_tasks, own = {run.info(scenario).task for scenario in scenarios}, metrics[scenarios[0]]
        # A method that only applies to another table is left to it.
        methods = [m for m in run.suite.methods if own_tasks & set(m.tasks) or set(m.tasks).isdisjoint(all_tasks)]
        if methods:
            boards.append(Scoreboard(run, own, scenarios, methods, own.name in (metric, run.suite.metric)))
    return boards


def _metric_for(run: Run, scenario: Scenario, asked_for: str | None) -> Metric:
    offered = {metric.name: metric for metric in run.task(scenario).metrics} | COSTS
    usual = None if run.spec(scenario).file else builtin.usual_metric([scenario.dataset])
    preferences = [asked_for, run.suite.metric, usual, run.suite.optimise, *offered]
    return next(offered[name] for name in preferences if name is not None and name in offered)
