"""A run described for the methods section of a paper."""

import math
from collections.abc import Sequence

from hetbench.analysis.verdict import FEWEST_SHUFFLES, Verdict, deciding_metric, pools_splits
from hetbench.core.text import count, quoted
from hetbench.experiment.model.signal import MOST_ROWS, N_SHUFFLES
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Run
from hetbench.views.verdict import metric_name, named, short_name, with_interval
from hetbench.views.words import p_clause, signed, training_rows

_REFERENCES = (
    "Pedregosa et al. (2011). Scikit-learn: machine learning in Python. Journal of Machine Learning Research 12, "
    "2825–2830.",
    "Reeve, Kabán and Bootkrajang (2022). Heterogeneous sets in dimensionality reduction and ensemble learning. "
    "Machine Learning. doi:10.1007/s10994-022-06254-0",
    "Tsamardinos, Greasidou and Borboudakis (2018). Bootstrapping the out-of-sample predictions for efficient and "
    "accurate cross-validation. Machine Learning 107, 1895–1922. doi:10.1007/s10994-018-5714-4",
)


def methods_paragraph(run: Run, verdict: Verdict) -> str:
    parts = _data, _splits, _methods, _tuning, _estimate, _signal, _software
    return " ".join(filter(None, (part(run, verdict) for part in parts)))


def references(run: Run) -> list[str]:
    return [text for text in _REFERENCES if "Kabán" not in text or any(map(_is_from_the_paper, run.suite.methods))]


def _is_from_the_paper(method: MethodSpec) -> bool:
    return method.estimator.startswith("hetbench.HetBoost")


def _joined(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def _data(run: Run, verdict: Verdict) -> str:
    info, task, design = run.info(verdict.scenario), run.task(verdict.scenario), run.design(verdict.scenario)
    samples, features = design.samples(info.rows, info.groups), count(info.features, "feature")
    return f"The data had {samples}, {features} and {task.described(info.profile)}."


def _splits(run: Run, verdict: Verdict) -> str:
    training = training_rows(run, verdict.scenario).replace("rows", "samples")
    splits = run.design(verdict.scenario).sentence(len(run.splits(verdict.scenario)), training)
    return (
        f"{splits} Any missing numbers were replaced by the training median, and any categories were one-hot encoded, "
        "from the training samples alone."
    )


def _described(method: MethodSpec) -> str:
    if method.is_dummy:
        return "a baseline that ignores the features"
    if method.covariates_only:
        return f"a model of the covariates alone ({method.base or method.estimator})"
    settings = "".join(f", {name} = {value}" for name, value in method.params.items())
    if _is_from_the_paper(method):
        return f"{method.id} (the booster of Reeve et al. 2022{settings})"
    built_in = catalogue.methods().get(method.base or "")
    if built_in and (usual := built_in.for_task(method.tasks[0])).settings == method.settings:
        return f"{method.id} ({usual.about})"
    return f"{method.id} ({method.about if method.is_object else method.estimator}{settings})"


def _applied(run: Run, verdict: Verdict) -> list[MethodSpec]:
    task = run.info(verdict.scenario).task
    return [method.for_task(task) for method in run.suite.methods if task in method.tasks]


def _methods(run: Run, verdict: Verdict) -> str:
    methods = _applied(run, verdict)
    text = f"We {'compared' if len(methods) > 1 else 'used'} {_joined([_described(method) for method in methods])}."
    if failed := [
        method.id for method in methods if run.cell(method.id, verdict.scenario, verdict.metric.name).failures
    ]:
        text += f" We left out {_joined(failed)}, which failed on at least one split."
    return text


def _grid(method: MethodSpec) -> str:
    return _joined([f"{name} ({', '.join(map(str, values))})" for name, values in method.grid.items()])


def _tuning(run: Run, verdict: Verdict) -> str:
    optimised, design = deciding_metric(run, verdict.scenario), run.design(verdict.scenario)
    goal = metric_name(optimised) if run.suite.optimise else run.task(verdict.scenario).tuning_goal
    tuned = [f"{_grid(method)} of {method.id}" for method in _applied(run, verdict) if method.grid]
    if optimised.has_threshold:
        tuned.append("every method's decision threshold")
    text = "Methods that tune themselves saw the training samples only."
    if tuned:
        text = f"Within each training set, {design.inner_validation} for {goal} chose {'; '.join(tuned)}. {text}"
    return text


def _estimate(run: Run, verdict: Verdict) -> str:
    units = run.design(verdict.scenario).unit.replace("row", "sample") + "s"
    metric, is_pooled = metric_name(verdict.metric), pools_splits(run, verdict.scenario)
    text = (
        f"The method with the best {'pooled' if is_pooled else 'mean'} {metric} was {named(run, verdict.method)}. "
        f"We estimated its expected {metric} as {with_interval(verdict.score, verdict.metric)}, "
        "correcting for its selection by bootstrapping the "
        f"held-out predictions over {units} (Tsamardinos et al. 2018), with the variance enlarged to allow for "
        "shared training data."
    )
    if (design := run.design(verdict.scenario)).has_distinct_splits:
        text += f" The interval also allows for the spread over the {design.spread(len(run.splits(verdict.scenario)))}."
    if verdict.batch and verdict.batch.within:
        within = with_interval(verdict.batch.within, verdict.signal_metric)
        text += f" Among samples of one batch, the best {short_name(verdict.signal_metric)} was {within}; "
        text += f"the batch alone gave {verdict.batch.alone:.2f}."
    if gain := verdict.gain:
        value, low, high = (signed(end, max(verdict.metric.decimals - 1, 0)) for end in gain)
        covariates = _joined(list(map(quoted, run.info(verdict.scenario).covariates)))
        text += f" Its paired difference from the model of {covariates} was {value} (95% interval {low} to {high})."
    return text


def _signal(run: Run, verdict: Verdict) -> str:
    signal, spec, design = verdict.signal, run.spec(verdict.scenario), run.design(verdict.scenario)
    tests = []
    if not math.isnan(signal.quick_p):
        within = f" within values of {quoted(batch)}" if (batch := spec.batch or spec.hold_out) else ""
        sample = f", on at most {MOST_ROWS} samples" if run.info(verdict.scenario).rows > MOST_ROWS else ""
        tests.append(
            "A permutation test of held-out kernel ridge scores and of the best single feature "
            f"({N_SHUFFLES} shuffles of {design.shuffled_part}{within}{sample}) gave p = {signal.quick_p:.3f}."
        )
    if signal.n_reruns >= FEWEST_SHUFFLES:
        tests.append(
            f"A permutation test of the best mean {short_name(verdict.signal_metric)}, which repeated the whole "
            f"comparison on {signal.n_reruns:,} shuffles of the targets, gave {p_clause(signal.reruns_p)}."
        )
    return " ".join(tests)


def _software(run: Run, verdict: Verdict) -> str:
    versions = run.description.versions
    names = {"hetbench": "hetbench", "python": "Python", "numpy": "NumPy", "scikit-learn": "scikit-learn"}
    used = [f"{name} {versions[key]}" for key, name in names.items() if key in versions]
    return f"We used {_joined(used or ['scikit-learn'])} (Pedregosa et al. 2011), with seed {run.suite.seed}."
