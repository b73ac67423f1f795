"""The three lines that open a verdict: whether there is signal, which method to use, and what score to expect."""

import math

from hetbench.analysis.verdict import Verdict
from hetbench.core.text import listed, quoted
from hetbench.experiment.store.run import Run
from hetbench.views.designs import design_words
from hetbench.views.numbers import estimate_text, p_clause, with_interval
from hetbench.views.words import joined, named

_MOST_NAMED = 4  # If more methods than this are as good as the best, they are counted and not named.


def answer(run: Run, verdict: Verdict) -> list[str]:
    """Return the answer to each of the three questions, as a short line."""
    return [_signal(run, verdict) + _gain(run, verdict), _choice(run, verdict), _expectation(run, verdict)]


def _signal(run: Run, verdict: Verdict) -> str:
    spec = run.spec(verdict.scenario)
    column = spec.batch or spec.hold_out
    if column and run.info(verdict.scenario).is_confounded:
        return f"The target and {quoted(column)} cannot be told apart, as the target never varies within one value."
    if verdict.signal.is_ruled_out:
        return "No method is shown to beat chance, because no safe analysis of this data remains: see the safeguard."
    where, test = f" within the values of {quoted(column)}" if column else "", _test_result(run, verdict)
    if run.design(verdict.scenario).pools_rounds and spec.hold_out:  # Pooled scores also compare across the values.
        where = ""
    if verdict.signal.is_validation:
        chosen, file = named(run, verdict.method), spec.test or "the test set"
        if verdict.beats_chance:
            return f"There is signal{where}: on {file}, {chosen} beats chance{test}."
        return f"On {file}, {chosen} is not shown to beat chance{where}{test}."
    if not verdict.beats_chance:
        return f"No method is shown to beat chance{where}{test}."
    score = verdict.batch.within if verdict.batch else verdict.signal_score
    if score and score.low > run.task(verdict.scenario).chance:
        return f"There is signal{where}: the best method beats chance{test}."
    return f"There is signal{where}{test}, but how well these methods can use it is not settled."


def _test_result(run: Run, verdict: Verdict) -> str:
    """Return, in brackets, the result of the permutation test that decided. Return "" if none did."""
    signal = verdict.signal
    if signal.has_full_test:
        return f" (full permutation test, {p_clause(signal.permutation_p)})"
    if math.isnan(signal.signal_p) or signal.is_shown_only_by_scores:
        return ""
    kind = "" if run.design(verdict.scenario).has_exact_permutations else "approximate "
    return f" ({kind}permutation test, {p_clause(signal.signal_p)})"


def _gain(run: Run, verdict: Verdict) -> str:
    if verdict.gain is None:
        return ""
    covariates = listed(map(quoted, run.info(verdict.scenario).covariates))
    return f" The features {'add' if verdict.has_gain else 'are not shown to add'} to {covariates}."


def _choice(run: Run, verdict: Verdict) -> str:
    best, metric = named(run, verdict.method), verdict.metric.name_in_text
    if not verdict.behind:
        return f"{best} is the only method to choose from."
    is_validation = verdict.signal.is_validation
    if not verdict.beats_chance:
        if is_validation:
            return f"{best} was chosen on the training rows alone."
        top = f"{named(run, verdict.best)} has the best {metric}"
        luck = f"{top}, but that may be {'the batch, or ' if verdict.batch else ''}luck."
        return luck if verdict.method == verdict.best else f"{luck} {best} is the safer choice."
    use = f"Use {best}{', which was chosen on the training rows alone' if is_validation else ''}"
    as_good = [named(run, id) for id in verdict.best_first if id in verdict.as_good]
    if not as_good:
        return f"{use}; its {metric} is significantly better than that of every other method."
    others = joined(as_good) if len(as_good) <= _MOST_NAMED else f"{len(as_good)} other methods"
    return f"{use}; {others} {'is' if len(as_good) == 1 else 'are'} not significantly worse."


def _expectation(run: Run, verdict: Verdict) -> str:
    metric, cases = verdict.metric, design_words(run, verdict.scenario).new_cases()
    expected, chance = with_interval(verdict.score, metric), estimate_text(verdict.chance, metric)
    whose = "its" if verdict.beats_chance or verdict.method == verdict.best else f"{named(run, verdict.method)}'s"
    return f"On {cases}, expect {whose} {metric.name_in_text} to be {expected}. Chance gives {chance}."
