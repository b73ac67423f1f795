"""A description of a run that can be pasted into the methods section of a paper."""

import re
from collections import Counter

from hetbench.analysis.scores.variants import is_papers_booster
from hetbench.analysis.verdict import Verdict, deciding_metric
from hetbench.analysis.verdict.contest import pools_splits
from hetbench.analysis.verdict.validation import MOST_TEST_ROWS
from hetbench.core.text import count, quoted
from hetbench.experiment.model.signal import MOST_ROWS, N_SHUFFLES
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Run
from hetbench.views.designs import design_words
from hetbench.views.numbers import change_with_interval, estimate_text, p_clause, with_interval
from hetbench.views.page.method_names import booster_kind, standard_name
from hetbench.views.preparations import own_preparation, preparation_notes
from hetbench.views.tasks import task_words
from hetbench.views.verdict.diagnostic import percentage, rate_text
from hetbench.views.words import joined, training_rows

_SCIKIT_LEARN = (
    "Pedregosa et al. (2011). Scikit-learn: machine learning in Python. Journal of Machine Learning Research 12, "
    "2825–2830."
)
_BOOSTER = (
    "Reeve, Kabán and Bootkrajang (2022). Heterogeneous sets in dimensionality reduction and ensemble learning. "
    "Machine Learning. doi:10.1007/s10994-022-06254-0"
)
_BOOTSTRAP = (
    "Tsamardinos, Greasidou and Borboudakis (2018). Bootstrapping the out-of-sample predictions for efficient and "
    "accurate cross-validation. Machine Learning 107, 1895–1922. doi:10.1007/s10994-018-5714-4"
)


def methods_paragraph(run: Run, verdict: Verdict) -> str:
    """Describe the data, the protocol, the methods and the statistics behind a verdict, in one paragraph."""
    parts = (
        _data,
        _safeguards,
        _methods,
        _preparation,
        _splits,
        _tuning,
        _choice,
        _estimate,
        _accuracy,
        _panel,
        _comparisons,
        _signal,
        _software,
    )
    return " ".join(filter(None, (part(run, verdict) for part in parts)))


def references(run: Run) -> list[str]:
    """Return the works that the paragraph cites."""
    has_booster = any(map(is_papers_booster, run.suite.methods))
    return [_SCIKIT_LEARN, _BOOSTER, _BOOTSTRAP] if has_booster else [_SCIKIT_LEARN, _BOOTSTRAP]


def _applied(run: Run, verdict: Verdict) -> list[MethodSpec]:
    """Return the methods that were fitted on this scenario, in the form that suits its task, with the dummy last."""
    task = run.info(verdict.scenario).task
    methods = [method.for_task(task) for method in run.suite.methods if task in method.tasks]
    return sorted(methods, key=lambda method: method.is_dummy)


def _names(run: Run, verdict: Verdict) -> dict[str, str]:
    """Return each method's name, by id. The id is added only if two methods would share a name."""
    names = {method.id: standard_name(method) for method in _applied(run, verdict)}
    uses = Counter(names.values())
    return {id: name if uses[name] == 1 else f"{name} (variant {quoted(id)})" for id, name in names.items()}


def _data(run: Run, verdict: Verdict) -> str:
    info, target = run.info(verdict.scenario), task_words(run.task(verdict.scenario))
    samples = f"{info.rows:,} samples" + (f" in {count(info.groups, 'group')}" if info.groups else "")
    return f"The data comprised {samples}, {count(info.features, 'feature')} and {target.description(info.profile)}."


def _safeguards(run: Run, verdict: Verdict) -> str:
    if run.spec(verdict.scenario).no_safeguards:
        return "The automatic checks for leakage and batch effects were turned off."
    return " ".join(decision.statement for decision in run.info(verdict.scenario).safeguards)


def _methods(run: Run, verdict: Verdict) -> str:
    names = _names(run, verdict)
    text = f"We {'compared' if len(names) > 1 else 'used'} {joined(list(names.values()))}."
    if boosters := dict.fromkeys(booster_kind(m) for m in _applied(run, verdict) if is_papers_booster(m)):
        text += f" For {joined(list(boosters))} we followed Reeve et al. (2022)."
    if failed := [name for id, name in names.items() if id in run.failed_methods(verdict.scenario)]:
        text += f" We excluded {joined(failed)}, which failed on at least one split."
    return text


def _preparation(run: Run, verdict: Verdict) -> str:
    names = _names(run, verdict)
    own = [own_preparation(method, names[method.id]) for method in _applied(run, verdict)]
    return " ".join(filter(None, [*preparation_notes(run, [verdict.scenario]), *own]))


def _splits(run: Run, verdict: Verdict) -> str:
    protocol = design_words(run, verdict.scenario).protocol(training_rows(run, verdict.scenario, "samples"))
    has_raw_columns = any(method.raw_columns for method in _applied(run, verdict))
    return (
        f"{protocol} Any missing numeric values were imputed with the median, and any categorical features were "
        "one-hot encoded, using the training samples only"
        f"{', except for methods that handle them natively' if has_raw_columns else ''}."
    )


def _grid(method: MethodSpec) -> str:
    """List the tuned parameters with the values tried. A name such as "n_components" is put into words."""
    names = [re.sub("^n_", "the number of ", name).replace("_", " ") for name in method.grid]
    values = [", ".join(map(str, tried)) for tried in method.grid.values()]
    return joined([f"{name} ({tried})" for name, tried in zip(names, values, strict=True)])


def _tuning(run: Run, verdict: Verdict) -> str:
    scenario, names = verdict.scenario, _names(run, verdict)
    optimised = deciding_metric(run, scenario)
    task = run.task(scenario)
    spec = run.spec(scenario)
    name = run.suite.optimise or spec.tuning_metric or (spec.is_adapted and task.adapted_tuning_metric)
    goal = task.metric(name).name_in_text if name else task_words(task).tuning_goal
    tuned = [f"{_grid(method)} for {names[method.id]}" for method in _applied(run, verdict) if method.grid]
    if optimised.has_threshold:
        tuned.append("the decision threshold of every method")
    rest = "hyperparameters were fixed in advance or tuned on the training samples only."
    if not tuned:
        return f"All {rest}"
    validation = design_words(run, scenario).inner_validation()
    return f"Within each training set, we optimised {goal} by {validation} to choose {'; '.join(tuned)}. Other {rest}"


def _choice(run: Run, verdict: Verdict) -> str:
    names, is_pooled = _names(run, verdict), run.design(verdict.scenario).pools_rounds
    average = "pooled" if is_pooled or pools_splits(run.for_choosing, verdict.scenario) else "mean"
    where = " within the training samples" if verdict.signal.is_validation else ""
    text = f"The best {average} {verdict.metric.name_in_text}{where} was obtained with {names[verdict.best]}."
    if verdict.method == verdict.best:
        return text
    return (
        f"{text} Of the methods that were not significantly worse, we chose {names[verdict.method]}, which had the "
        "best mean rank on a collection of public benchmark data sets."
    )


def _estimate(run: Run, verdict: Verdict) -> str:
    design, metric = run.design(verdict.scenario), verdict.metric.name_in_text
    units, score = "groups" if design.unit == "group" else "samples", with_interval(verdict.score, verdict.metric)
    if design.is_validation:
        return f"Its {metric} on the test set was {score}, with the variance estimated by bootstrapping over {units}."
    text = (
        f"We estimated its {metric} on new data as {score}, correcting for selection bias by bootstrapping the "
        f"held-out predictions over {units} (Tsamardinos et al. 2018), and inflating the variance to allow for "
        "overlapping training sets."
    )
    if design.has_distinct_splits and not design.pools_rounds:
        text += f" The interval also allows for variation between the {design_words(run, verdict.scenario).splits()}."
    return text


def _accuracy(run: Run, verdict: Verdict) -> str:
    if not verdict.accuracies:
        return ""
    own = verdict.accuracies[0]
    if own.classified.threshold is not None:
        threshold = f"a probability threshold of {own.classified.threshold:.4g}"
    else:
        threshold = "the tuned threshold" if own.classified.rule == "tuned" else "the method's own threshold"
    positive = quoted(run.task(verdict.scenario).positive_name)
    return (
        f"At {threshold}, the sensitivity for {positive} was {rate_text(own.sensitivity)} and the specificity "
        f"{rate_text(own.specificity)}, with 95% intervals in brackets. At a prevalence of "
        f"{percentage(own.prevalence, near=0.1)}, the positive predictive value was {rate_text(own.ppv, 'undefined')} "
        f"and the negative predictive value {rate_text(own.npv, 'undefined')}."
    )


def _panel(run: Run, verdict: Verdict) -> str:
    if not (verdict.panels and verdict.panels.recommended and verdict.panels.score):
        return ""
    size = count(verdict.panels.recommended.size, "feature")
    text = f"The smallest panel that was not significantly worse than the best method had {size}."
    if verdict.panels.recommended.method == verdict.method:
        return text
    where = "on the test set was" if verdict.signal.is_validation else "on new data was estimated as"
    return f"{text} Its {verdict.metric.name_in_text} {where} {with_interval(verdict.panels.score, verdict.metric)}."


def _comparisons(run: Run, verdict: Verdict) -> str:
    """Describe the comparisons with the batch alone and with the covariates alone, if the run made them."""
    sentences = []
    if verdict.batch and verdict.batch.within:
        metric = verdict.signal_metric
        best = "" if verdict.signal.is_validation else "best "
        sentences.append(
            f"Within batches, the {best}{metric.short_title} was {with_interval(verdict.batch.within, metric)}; "
            f"the batch alone gave {estimate_text(verdict.batch.alone, metric)}."
        )
    if verdict.gain:
        covariates = joined(list(map(quoted, run.info(verdict.scenario).covariates)))
        change = change_with_interval(verdict.gain, verdict.metric)
        sentences.append(f"The paired difference from the model of {covariates} alone was {change}.")
    return " ".join(sentences)


def _signal(run: Run, verdict: Verdict) -> str:
    signal, scenario, tests = verdict.signal, verdict.scenario, []
    if signal.is_validation:
        within = f" within values of {quoted(batch)}" if (batch := run.spec(scenario).batch) else ""
        sample = f", on {MOST_TEST_ROWS:,} samples" if run.info(scenario).fixed_test_rows > MOST_TEST_ROWS else ""
        return (
            f"Its predictions for the test set were compared with chance by a permutation test ({N_SHUFFLES} "
            f"permutations of {design_words(run, scenario).permuted()}{within}{sample}; {p_clause(signal.signal_p)})."
        )
    if signal.has_fast_test:
        spec, permuted = run.spec(scenario), design_words(run, scenario).permuted()
        kind = "a" if run.design(scenario).has_exact_permutations else "an approximate"
        within = f" within values of {quoted(batch)}" if (batch := spec.batch or spec.hold_out) else ""
        sample = f", on at most {MOST_ROWS} samples" if run.info(scenario).rows > MOST_ROWS else ""
        tests.append(
            f"Association between the features and the target was assessed by {kind} permutation test, based on "
            f"cross-validated kernel ridge regression and the strongest single feature ({N_SHUFFLES} permutations of "
            f"{permuted}{within}{sample}; {p_clause(signal.signal_p)})."
        )
    if signal.has_full_test:
        tests.append(
            f"A permutation test of the best mean {verdict.signal_metric.short_title}, which repeated the whole "
            f"comparison on {signal.n_permutations:,} permutations, gave {p_clause(signal.permutation_p)}."
        )
    return " ".join(tests)


def _software(run: Run, verdict: Verdict) -> str:
    versions = run.description.versions
    names = {"hetbench": "hetbench", "python": "Python", "numpy": "NumPy", "scikit-learn": "scikit-learn"}
    used = joined([f"{name} {versions[key]}" for key, name in names.items() if key in versions] or ["scikit-learn"])
    return f"The analysis used {used} (Pedregosa et al. 2011), with random seed {run.suite.seed}."
