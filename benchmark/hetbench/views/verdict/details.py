"""The notes that end a verdict, which give the evidence behind its answer."""

from collections.abc import Iterator

from hetbench.analysis.scores.scoreboard import Scoreboard
from hetbench.analysis.statistics import ALPHA
from hetbench.analysis.verdict import Verdict
from hetbench.analysis.verdict.contest import pools_splits
from hetbench.analysis.verdict.signal import FAST_TEST_LEVEL, FEWEST_PERMUTATIONS
from hetbench.core.messages import spelled
from hetbench.core.text import count, quoted, rounded
from hetbench.experiment.store.run import Run
from hetbench.views.caveats import selection_caveats
from hetbench.views.formats import Aside
from hetbench.views.numbers import change_with_interval, estimate_text, p_clause, with_interval
from hetbench.views.verdict.cautions import positive_rates
from hetbench.views.verdict.panels import equation_command
from hetbench.views.words import named

_FAR = 4  # A pooled score is far from the mean over the splits if they differ by this many of the metric's tolerances.


def details(run: Run, verdict: Verdict) -> list[str]:
    """Return the notes that apply to this verdict."""
    topics = (
        _why_chosen,
        _left_out,
        _tests,
        _batch,
        _gain,
        _correction,
        _regression,
        _predicted_classes,
        equation_command,
    )
    return [note for topic in topics for note in topic(run, verdict)]


def _why_chosen(run: Run, verdict: Verdict) -> Iterator[str]:
    if verdict.method != verdict.best:
        chosen, best = named(run, verdict.method), named(run, verdict.best)
        yield (
            f"{best} has the best {verdict.metric.name_in_text}, but {chosen} is not significantly worse. Of the "
            f"methods that are not, {chosen} ranks best on hetbench's stored collections of data sets, so it is chosen."
        )


def _left_out(run: Run, verdict: Verdict) -> Iterator[str]:
    board = Scoreboard(run, verdict.metric, [verdict.scenario], list(run.suite.methods))
    names = {method.id: named(run, method.id) for method in board.methods}
    ids = run.failed_methods(verdict.scenario)
    if failed := [names[method.id] for method in board.competitors if method.id in ids]:
        yield f"Left out for a failed trial: {', '.join(failed)}."
    yield from selection_caveats(board, names)


def _tests(run: Run, verdict: Verdict) -> Iterator[str]:
    """Explain how signal was judged, wherever the first line of the answer is not enough."""
    signal, task, metric = verdict.signal, run.task(verdict.scenario), verdict.signal_metric
    if verdict.metric.name != metric.name:
        best = with_interval(verdict.signal_score, metric)
        whose = "On the test rows it" if signal.is_validation else "The best"
        yield f"Signal is judged by {metric.short_title}. {whose} is {best}, and chance gives {task.chance}."
    if signal.is_validation:
        if run.suite.permutations:
            yield Aside(f"{spelled('permutations')} was not needed, as the test on the test rows is already exact.")
        return
    fast = f"The {'fast ' if signal.n_permutations else ''}permutation test gives {p_clause(signal.signal_p)}"
    if signal.is_shown_only_by_scores:
        yield f"{fast}, but it tries only simple models, and the methods' own scores are beyond chance."
    elif FAST_TEST_LEVEL < signal.signal_p <= ALPHA:
        yield f"{fast}. It needs p ≤ {FAST_TEST_LEVEL}, as it shares the 5% level with a test of the methods' scores."
    elif signal.has_fast_test and signal.has_full_test:
        yield f"{fast}."
    if not signal.n_permutations:
        return
    reruns, p = count(signal.n_permutations, "rerun"), p_clause(signal.permutation_p)
    full = f"Of {reruns} of the comparison on permuted targets, {signal.n_permutations_as_good:,} did as well ({p})."
    if not signal.has_full_test:
        yield f"{full} So few cannot decide."
        yield Aside(f"For a test that can, run again with {spelled('permutations', FEWEST_PERMUTATIONS)} or more.")
    elif signal.is_shown != signal.is_shown_without_full_test:
        yield f"{full} That test is of these very methods, so it overrules the rest."
    else:
        yield full


def _batch(run: Run, verdict: Verdict) -> Iterator[str]:
    effect, n_rows, metric = verdict.batch, run.info(verdict.scenario).rows, verdict.signal_metric
    if effect is None:
        return
    name, column = metric.short_title, quoted(run.spec(verdict.scenario).batch or "")
    article = "an" if name[0] in "AEIOUaeiou" else "a"
    yield f"Knowing only a row's {column} gives {article} {name} of {estimate_text(effect.alone, metric)}."
    if effect.within and verdict.signal.is_validation:
        yield f"Within batches, the {name} of {named(run, effect.method)} is {with_interval(effect.within, metric)}."
    elif effect.within:
        yield (
            f"Within batches, {named(run, effect.method)} has the best {name}, {with_interval(effect.within, metric)}. "
            f"Across all rows, the best is {estimate_text(verdict.signal_score.value, metric)}."
        )
    elif effect.n_mixed_rows:
        yield "There is no score within batches, as no split tested enough rows of a batch with different targets."
    if 0 < effect.n_mixed_rows < n_rows / 2:
        yield f"Only {effect.n_mixed_rows:,} of the {n_rows:,} rows are in a batch within which the target varies."


def _gain(run: Run, verdict: Verdict) -> Iterator[str]:
    metric = verdict.metric
    if verdict.gain:
        yield (
            f"With the covariates alone, the {metric.name_in_text} is {estimate_text(verdict.covariates, metric)}. "
            f"The features change it by {change_with_interval(verdict.gain, metric)}."
        )
    elif run.info(verdict.scenario).covariates:
        yield "The model of the covariates alone failed, so there is no gain to judge."


def _correction(run: Run, verdict: Verdict) -> Iterator[str]:
    """Explain why the estimate differs from the method's observed score, if it visibly does."""
    metric, estimate = verdict.metric, verdict.score.value
    # A validation's estimate is the observed score on the test rows.
    observed = estimate if verdict.signal.is_validation else verdict.observed[verdict.method]
    if estimate_text(observed, metric) != estimate_text(estimate, metric):
        yield "The expected score is worse than the observed one, because the chosen method wins partly by luck."
    mean = run.cell(verdict.method, verdict.scenario, metric.name).mean
    if pools_splits(run, verdict.scenario) and abs(mean - observed) > _FAR * metric.tolerance:
        yield f"The mean over the splits, {estimate_text(mean, metric)}, differs because each has few rows."
    if verdict.beats_chance and verdict.score.low <= verdict.chance <= verdict.score.high:
        yield "The score of chance lies within the interval of the estimate."


def _regression(run: Run, verdict: Verdict) -> Iterator[str]:
    """Add what R² does not say: how far off a prediction is, and why R² can be negative."""
    if verdict.metric.name != "r2":
        return
    error, design = run.cell(verdict.method, verdict.scenario, "mae").mean, run.design(verdict.scenario)
    own, ignoring = (rounded(value, error) for value in (error, verdict.chance_mae))
    yield f"The mean absolute error was {own}, against {ignoring} from ignoring the features and predicting the mean."
    is_tested_elsewhere = design.is_validation or (design.has_distinct_splits and not design.pools_rounds)
    if verdict.score.value < 0 and verdict.beats_chance and is_tested_elsewhere:
        yield (
            "R² is negative because each test set is judged against its own mean, which no model is told. A model may "
            "put new rows in the right order and still miss their level."
        )


def _predicted_classes(run: Run, verdict: Verdict) -> Iterator[str]:
    """Say what is known of the predicted classes, if the verdict has no table of their accuracy."""
    task = run.task(verdict.scenario)
    if verdict.accuracies:
        return
    if task.has_positive and verdict.beats_chance:
        positive, average = quoted(task.positive_name), ", on average" if verdict.sites else ""
        if rates := positive_rates(run, verdict):
            had = f"a sensitivity of {rates[0]:.0%} and a specificity of {rates[1]:.0%}"
            yield f"For the class {positive}, {named(run, verdict.method)} had {had}{average}."
            return
        yield f"Too few rows of a class were tested to estimate the sensitivity and the specificity for {positive}."
    if verdict.metric.name == "sensitivity":
        specificity = run.cell(verdict.method, verdict.scenario, "specificity").mean
        yield f"The sensitivity comes with a specificity of {specificity:.0%}."
