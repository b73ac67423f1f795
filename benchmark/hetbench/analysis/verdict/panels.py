"""The run's panels against its best method, and the smallest that is not significantly worse."""

from collections.abc import Mapping
from typing import NamedTuple

from hetbench.analysis.verdict.contest import Contest
from hetbench.analysis.verdict.resampling import Interval
from hetbench.experiment.plan.method import Method
from hetbench.experiment.store.predictions import HeldOut
from hetbench.experiment.store.run import Run, Scenario


class PanelScore(NamedTuple):
    """One panel's results on the splits that choose among the methods."""

    method: str
    size: int
    observed: Interval
    behind: Interval  # how much worse it is than the method with the best observed score


class Panels(NamedTuple):
    """The comparison of a run's panels with its best method."""

    by_size: list[PanelScore]  # the smallest first
    best_observed: Interval  # the score of the best method
    recommended: PanelScore | None = None  # None without signal, or if every panel is significantly worse
    score: Interval | None = None  # the recommended panel's expected score on new data


def compare_panels(
    run: Run, scenario: Scenario, predictions: HeldOut, choice: Contest, has_signal: bool
) -> Panels | None:
    """Return the comparison, or None unless the contest has a panel and some other method."""
    specs = [spec.for_task(run.task(scenario).name) for spec in run.suite.methods if spec.id in choice.competitors]
    sizes = {spec.id: spec.params.get("n_features") for spec in specs if Method(spec).is_panel}
    best = choice.best
    by_size = [
        PanelScore(id, size, choice.estimate(id), Interval(0, 0, 0) if id == best else choice.behind(id, best))
        for id, size in sizes.items()
        if isinstance(size, int)  # A panel that tunes its size has no single one.
    ]
    if not by_size or len(specs) < 2:
        return None
    by_size.sort(key=lambda panel: (panel.size, panel.behind.value))
    panels, ids = Panels(by_size, choice.estimate(best)), [panel.method for panel in by_size]

    def choose(scores: Mapping[str, float]) -> str:
        return choice.first_as_good(ids, scores)

    chosen = choose({id: choice.observed[id] for id in choice.competitors})
    if not has_signal or chosen not in ids:
        return panels
    if run.design(scenario).is_validation:  # The test rows had no part in the choice, so they need no correction.
        score = Contest(run, scenario, predictions, choice.metric, only=chosen).recommended_score
    else:
        # A resample in which no panel is good enough says nothing about the luck of this one.
        def choose_a_panel(scores: Mapping[str, float]) -> str:
            rechosen = choose(scores)
            return rechosen if rechosen in ids else chosen

        score = choice.estimate(chosen, choice.resamples.bias_of_rule(choice.competitors, choose_a_panel, chosen))
    return panels._replace(recommended=by_size[ids.index(chosen)], score=score)
