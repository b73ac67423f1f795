"""A description of a run that can be pasted into the methods section of a paper."""

import re
from collections import Counter

from hetbench.analysis.verdict import Verdict, deciding_metric, pools_splits
from hetbench.core.text import count, quoted
from hetbench.experiment.model.signal import MOST_ROWS, N_SHUFFLES
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Run
from hetbench.views.designs import design_words
from hetbench.views.numbers import change_with_interval, estimate_text, p_clause, with_interval
from hetbench.views.page.method_names import booster_kind, is_papers_booster, standard_name
from hetbench.views.tasks import task_words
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
    parts = _data, _safeguards, _methods, _splits, _tuning, _estimate, _comparisons, _signal, _software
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
    return " ".join(f"{decision.evidence} {decision.action}" for decision in run.info(verdict.scenario).safeguards)


def _methods(run: Run, verdict: Verdict) -> str:
    names = _names(run, verdict)
    text = f"We {'compared' if len(names) > 1 else 'used'} {joined(list(names.values()))}."
    if boosters := dict.fromkeys(booster_kind(m) for m in _applied(run, verdict) if is_papers_booster(m)):
        text += f" For {joined(list(boosters))} we followed Reeve et al. (2022)."
    if failed := [name for id, name in names.items() if run.cell(id, verdict.scenario, verdict.metric.name).failures]:
        text += f" We excluded {joined(failed)}, which failed on at least one split."
    return text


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
    goal = optimised.name_in_text if run.suite.optimise else task_words(run.task(scenario)).tuning_goal
    tuned = [f"{_grid(method)} for {names[method.id]}" for method in _applied(run, verdict) if method.grid]
    if optimised.has_threshold:
        tuned.append("the decision threshold of every method")
    rest = "hyperparameters were fixed in advance or tuned on the training samples only."
    if not tuned:
        return f"All {rest}"
    validation = design_words(run, scenario).inner_validation()
    return f"Within each training set, we optimised {goal} by {validation} to choose {'; '.join(tuned)}. Other {rest}"


def _estimate(run: Run, verdict: Verdict) -> str:
    design, metric = run.design(verdict.scenario), verdict.metric.name_in_text
    units = "groups" if design.has_groups else "samples"
    average = "pooled" if pools_splits(run, verdict.scenario) else "mean"
    text = (
        f"The best {average} {metric} was obtained with {_names(run, verdict)[verdict.method]}. We estimated its "
        f"{metric} on new data as {with_interval(verdict.score, verdict.metric)}, correcting for selection bias by "
        f"bootstrapping the held-out predictions over {units} (Tsamardinos et al. 2018), and inflating the variance "
        "to allow for overlapping training sets."
    )
    if design.has_distinct_splits:
        text += f" The interval also allows for variation between the {design_words(run, verdict.scenario).splits()}."
    return text


def _comparisons(run: Run, verdict: Verdict) -> str:
    """Describe the comparisons with the batch alone and with the covariates alone, if the run made them."""
    sentences = []
    if verdict.batch and verdict.batch.within:
        metric = verdict.signal_metric
        sentences.append(
            f"Within batches, the best {metric.short_title} was {with_interval(verdict.batch.within, metric)}; "
            f"the batch alone gave {estimate_text(verdict.batch.alone, metric)}."
        )
    if verdict.gain:
        covariates = joined(list(map(quoted, run.info(verdict.scenario).covariates)))
        change = change_with_interval(verdict.gain, verdict.metric)
        sentences.append(f"The paired difference from the model of {covariates} alone was {change}.")
    return " ".join(sentences)


def _signal(run: Run, verdict: Verdict) -> str:
    signal, scenario, tests = verdict.signal, verdict.scenario, []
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
