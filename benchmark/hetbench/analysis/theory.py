"""The studies of `hetbench theory`: load the data, fit the boosters, and set the bounds beside them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from sklearn.ensemble import AdaBoostClassifier

from hetbench import HetBoostClassifier
from hetbench.core.errors import InputError, naming
from hetbench.core.messages import Option, Text
from hetbench.core.progress import OnProgress, Progress
from hetbench.data import builtin
from hetbench.data.builtin.download import fetch_and_tell
from hetbench.data.dataset import Dataset
from hetbench.data.designs import splits
from hetbench.theory.bound_study import BoundStudy, Sample, WidthBracket, bracket_widths, study_binary, study_multilabel
from hetbench.theory.margins import MarginStudy, study_margins
from hetbench.theory.norms import NormStudy, study_norms

_BOOSTERS = {"subspace": "subspace", "Gaussian": "gaussian", "HD": "none"}
_MOST_MULTIPLICATIONS = 5e11  # This many take about a minute.


@dataclass(frozen=True)
class Setting:
    """The data set and split that a study uses, and the settings of the boosters that it fits."""

    name: str  # of a built-in data set
    mirror: str | None
    train_size: int | None
    rep: int
    rounds: int
    eta: float
    seed: int
    progress: OnProgress


def norm_study(dimensions: Sequence[int], ambient: int, k: int, delta: float, draws: int, seed: int) -> NormStudy:
    """Measure how much random projections distort norms, after refusing sizes that are impossible or too slow."""
    if max(dimensions) > ambient:
        raise InputError(
            "conflicting-options",
            f"R^{ambient} has no subspace of dimension {max(dimensions)}.",
            Text("Change ", Option("ambient"), " or ", Option("dimensions"), "."),
        )
    # Each subspace needs a basis, and each draw needs normal variates, a product and singular values.
    work = sum(4 * ambient * d * d + draws * k * (100 * ambient + d * (ambient + 20 * min(k, d))) for d in dimensions)
    if work > _MOST_MULTIPLICATIONS:
        sizes = Text(Option("draws"), ", ", Option("k"), ", ", Option("dimensions"), " or ", Option("ambient"))
        raise InputError("too-large", "These sizes would take too long.", Text("Lower ", sizes, "."))
    return study_norms(dimensions, ambient, k, delta, draws, seed)


def bound_studies(setting: Setting, rho: float, delta: float) -> tuple[dict[str, BoundStudy], Sequence[WidthBracket]]:
    """Fit each booster, and return its generalisation bounds, with estimates of the base classes' widths."""
    dataset, rows = _load(setting)
    train, test = (Sample(dataset.X[part], dataset.targets[part]) for part in (rows.train, rows.test))
    # The paper has one theorem for a single score, and another for several.
    study = partial(study_binary, rho=rho) if dataset.task.n_scores == 1 else study_multilabel
    boosters = _fitted(_boosters(setting), dataset, rows, setting.progress)
    studies = {label: study(booster, train, test, delta=delta) for label, booster in boosters.items()}
    return studies, bracket_widths(train.X, studies.values(), setting.seed)


def margin_studies(setting: Setting, loss: str) -> tuple[dict[str, MarginStudy], splits.Split]:
    """Fit AdaBoost and each booster, and return their errors and margins by round, with the split that was used."""
    dataset, rows = _load(setting)
    if dataset.task.n_scores > 1:
        cause = f"Margins need two classes, and {setting.name} is {dataset.task}."
        raise InputError("wrong-task", cause, "Try mice, musk or breast-cancer.")
    stumps = AdaBoostClassifier(n_estimators=setting.rounds, random_state=setting.seed)
    models = _fitted({"AdaBoost (stumps)": stumps} | _boosters(setting, loss), dataset, rows, setting.progress)
    train, test = ((dataset.X[part], dataset.y[part]) for part in (rows.train, rows.test))
    return {label: study_margins(model, train, test) for label, model in models.items()}, rows


def _load(setting: Setting) -> tuple[Dataset, splits.Split]:
    """Load the built-in data set, and return it with the split that the setting asks for."""
    name = setting.name
    dataset = builtin.load(name, lambda file: fetch_and_tell(file, setting.mirror, setting.progress))
    if dataset.task.needs_regressor:
        cause = f"These studies are of classes or labels, and {name} has a numeric target."
        raise InputError("wrong-task", cause, "Try mice or flags.")
    size = setting.train_size or max(builtin.usual_train_sizes(name), default=dataset.train_size())
    with naming(f"Cannot split {name}"):
        rows = dataset.split(size, setting.rep)
    if dataset.targets[rows.train].any(axis=0).sum() < 2:
        cause = f"These training rows of {name} hold fewer than two classes or labels."
        raise InputError("train-size", cause, Text("Raise ", Option("train_size"), "."))
    return dataset, rows


def _boosters(setting: Setting, loss: str = "auto") -> dict[str, Any]:
    return {
        label: HetBoostClassifier(projection, loss, setting.eta, n_estimators=setting.rounds, random_state=setting.seed)
        for label, projection in _BOOSTERS.items()
    }


def _fitted(models: dict[str, Any], dataset: Dataset, rows: splits.Split, progress: OnProgress) -> dict[str, Any]:
    progress(Progress("note", f"Fitting {', '.join(models)} on {len(rows.train):,} rows"))
    return {label: model.fit(dataset.X[rows.train], dataset.y[rows.train]) for label, model in models.items()}
