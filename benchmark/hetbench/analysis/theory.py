"""The studies of `hetbench theory`: load the data, fit the boosters, and set the bounds beside them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from sklearn.ensemble import AdaBoostClassifier

from hetbench import HetBoostClassifier
from hetbench.core.errors import InputError
from hetbench.core.progress import OnProgress, Progress
from hetbench.core.tasks import Classification
from hetbench.data import builtin
from hetbench.data.builtin.download import fetch_and_tell
from hetbench.data.dataset import Dataset
from hetbench.data.designs import PublishedSplits, splits
from hetbench.theory.bound_study import BoundStudy, Sample, WidthBracket, bracket_widths, study_binary, study_multilabel
from hetbench.theory.margins import MarginStudy, study_margins
from hetbench.theory.norms import NormStudy, study_norms

_BOOSTERS = {"subspace": "subspace", "Gaussian": "gaussian", "HD": "none"}
_MOST_MULTIPLICATIONS = 5e11  # a minute or so


@dataclass(frozen=True)
class Setting:
    """The rows that the boosters are fitted on, and how."""

    name: str  # of a built-in data set
    mirror: str | None
    train_size: int | None
    rep: int
    rounds: int
    eta: float
    seed: int
    progress: OnProgress


def norm_study(dimensions: Sequence[int], ambient: int, k: int, delta: float, draws: int, seed: int) -> NormStudy:
    if max(dimensions) > ambient:
        raise InputError(
            f"R^{ambient} has no subspace of dimension {max(dimensions)}. Change --ambient or --dimensions."
        )
    # A basis for each subspace; then, for each draw, normal variates, a product and singular values.
    work = sum(4 * ambient * d * d + draws * k * (100 * ambient + d * (ambient + 20 * min(k, d))) for d in dimensions)
    if work > _MOST_MULTIPLICATIONS:
        raise InputError("These sizes would take too long. Lower --draws, --k, --dimensions or --ambient.")
    return study_norms(dimensions, ambient, k, delta, draws, seed)


def bound_studies(setting: Setting, rho: float, delta: float) -> tuple[dict[str, BoundStudy], Sequence[WidthBracket]]:
    dataset, rows = _load(setting)
    train, test = (Sample(dataset.X[part], dataset.targets[part]) for part in (rows.train, rows.test))
    # The paper has one theorem for a single score, and another for several.
    study = partial(study_binary, rho=rho) if dataset.task.n_scores == 1 else study_multilabel
    boosters = _fitted(_boosters(setting), dataset, rows, setting.progress)
    studies = {label: study(booster, train, test, delta=delta) for label, booster in boosters.items()}
    return studies, bracket_widths(train.X, studies.values(), setting.seed)


def margin_studies(setting: Setting, loss: str) -> tuple[dict[str, MarginStudy], splits.Split]:
    dataset, rows = _load(setting)
    if dataset.task.n_scores > 1:
        raise InputError(
            f"Margins need two classes, and {setting.name} is {dataset.task}. Try mice, musk or breast-cancer."
        )
    stumps = AdaBoostClassifier(n_estimators=setting.rounds, random_state=setting.seed)
    models = _fitted({"AdaBoost (stumps)": stumps} | _boosters(setting, loss), dataset, rows, setting.progress)
    train, test = ((dataset.X[part], dataset.y[part]) for part in (rows.train, rows.test))
    return {label: study_margins(model, train, test) for label, model in models.items()}, rows


def _load(setting: Setting) -> tuple[Dataset, splits.Split]:
    name = setting.name
    dataset = builtin.load(name, lambda file: fetch_and_tell(file, setting.mirror, setting.progress))
    if not isinstance(dataset.task, Classification):
        raise InputError(f"These studies are of classes or labels, and {name} has a numeric target. Try mice or flags.")
    if isinstance(dataset.design, PublishedSplits) and setting.rep > len(dataset.design.orders):
        raise InputError(f"{name} has {len(dataset.design.orders)} published splits. Lower --rep.")
    size = setting.train_size or max(builtin.usual_train_sizes(name), default=dataset.train_size())
    try:
        rows = dataset.split(size, setting.rep)
    except InputError as error:
        raise InputError(f"Cannot split {name}: {error}".replace("--train-fraction", "--train-size")) from None
    if dataset.targets[rows.train].any(axis=0).sum() < 2:
        raise InputError(f"These training rows of {name} hold fewer than two classes or labels. Raise --train-size.")
    return dataset, rows


def _boosters(setting: Setting, loss: str = "auto") -> dict[str, Any]:
    return {
        label: HetBoostClassifier(projection, loss, setting.eta, n_estimators=setting.rounds, random_state=setting.seed)
        for label, projection in _BOOSTERS.items()
    }


def _fitted(models: dict[str, Any], dataset: Dataset, rows: splits.Split, progress: OnProgress) -> dict[str, Any]:
    progress(Progress("note", f"Fitting {', '.join(models)} on {len(rows.train):,} rows"))
    return {label: model.fit(dataset.X[rows.train], dataset.y[rows.train]) for label, model in models.items()}
