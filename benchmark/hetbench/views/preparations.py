"""How each preparation of the features is described and advised."""

from collections.abc import Iterator, Sequence

from hetbench.core.messages import spelled
from hetbench.experiment.plan.suite import MethodSpec
from hetbench.experiment.store.run import Run, Scenario
from hetbench.views.words import joined

_DONE = {
    "none": "left as they are",
    "counts": "brought to one depth of sequencing, filtered by prevalence and log-transformed",
    "log": "log-transformed",
    "spectra": "converted to the Savitzky–Golay first derivative of the standard normal variate",
}
_LOOK_LIKE = {"log": "raw intensities", "spectra": "spectra"}


def preparation_notes(run: Run, scenarios: Sequence[Scenario]) -> list[str]:
    """Say how the features were prepared, unless a safeguard chose that and so says it."""
    names: dict[str, dict[str, None]] = {}
    for scenario in scenarios:
        prepare, decisions = run.spec(scenario).prepare, run.info(scenario).safeguards
        if prepare and prepare != "none" and all(decision.undo[0] != "prepare" for decision in decisions):
            names.setdefault(prepare, {})[scenario.dataset] = None
    return [
        f"Within each split, the features{f' of {joined(list(own))}' if len(run.suite.datasets) > 1 else ''} "
        f"were {_DONE[prepare]}."
        for prepare, own in names.items()
    ]


def own_preparation(method: MethodSpec, name: str) -> str:
    """Say how the features were prepared for a method that has a preparation of its own."""
    return f"For {name}, the features were {_DONE[method.prepare]}." if method.prepare else ""


def preparation_advice(run: Run) -> Iterator[str]:
    """Yield a line for each data set that looks as if a preparation would help, unless the run tried that one."""
    tried = {method.prepare for method in run.suite.methods}
    for name, info in run.description.data.items():
        if (prepare := info.suggested_preparation) and prepare not in tried:
            yield (
                f"The features of {name} look like {_LOOK_LIKE[prepare]}. Methods may do better, and rank "
                f"differently, with {spelled('prepare', prepare)}."
            )
