"""What each `hetbench theory` command does: load the data, fit, study, and lay out the findings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure
from sklearn.ensemble import AdaBoostClassifier

from hetbench import HetBoostClassifier
from hetbench.core.errors import InputError
from hetbench.data import builtin, splits
from hetbench.data.dataset import Dataset
from hetbench.data.designs import PublishedSplits
from hetbench.data.registry import RemoteFile
from hetbench.theory.bound_study import Sample, bracket_widths, study_binary, study_multilabel
from hetbench.theory.margins import study_margins
from hetbench.theory.norms import study_norms
from hetbench.views.formats import Record, Table
from hetbench.views.theory.figures import bound_figure, margin_figure, norm_figure
from hetbench.views.theory.tables import bound_tables, margin_tables, norm_tables

_BOOSTERS = {"subspace": "subspace", "Gaussian": "gaussian", "HD": "none"}
_MOST_MULTIPLICATIONS = 5e11  # a minute or so


class TheoryReport(NamedTuple):
    tables: list[Table]
    records: list[Record]
    draw: Callable[[], Figure]


@dataclass(frozen=True)
class Setting:
    """The rows that the boosters are fitted on, and how."""

    name: str  # of a built-in data set
    get: Callable[[RemoteFile], Path]
    train_size: int | None
    rep: int
    rounds: int
    eta: float
    seed: int


def norms_report(dimensions: Sequence[int], ambient: int, k: int, delta: float, draws: int, seed: int) -> TheoryReport:
    if max(dimensions) > ambient:
        raise InputError(
            f"R^{ambient} has no subspace of dimension {max(dimensions)}. Change --ambient or --dimensions."
        )
    # A basis for each subspace; then, for each draw, normal variates, a product and singular values.
    work = sum(4 * ambient * d * d + draws * k * (100 * ambient + d * (ambient + 20 * min(k, d))) for d in dimensions)
    if work > _MOST_MULTIPLICATIONS:
        raise InputError("These sizes would take too long. Lower --draws, --k, --dimensions or --ambient.")
    study = study_norms(dimensions, ambient, k, delta, draws, seed)
    return TheoryReport(*norm_tables(study), partial(norm_figure, study))


def bounds_report(setting: Setting, rho: float, delta: float, say: Callable[[str], None]) -> TheoryReport:
    dataset, rows = _load(setting)
    train, test = (Sample(dataset.X[part], dataset.indicators[part]) for part in (rows.train, rows.test))
    study = partial(study_binary, rho=rho) if dataset.task.name == "binary" else study_multilabel
    boosters = _fitted(_boosters(setting), dataset, rows, say)
    studies = {label: study(booster, train, test, delta=delta) for label, booster in boosters.items()}
    brackets = bracket_widths(train.X, studies.values(), setting.seed)
    return TheoryReport(*bound_tables(setting.name, studies, brackets), partial(bound_figure, setting.name, studies))


def margins_report(setting: Setting, loss: str, say: Callable[[str], None]) -> TheoryReport:
    dataset, rows = _load(setting)
    if dataset.task.name != "binary":
        raise InputError(
            f"Margins need two classes, and {setting.name} is {dataset.task}. Try mice, musk or breast-cancer."
        )
    stumps = AdaBoostClassifier(n_estimators=setting.rounds, random_state=setting.seed)
    models = _fitted({"AdaBoost (stumps)": stumps} | _boosters(setting, loss), dataset, rows, say)
    train, test = ((dataset.X[part], dataset.y[part]) for part in (rows.train, rows.test))
    studies = {label: study_margins(model, train, test) for label, model in models.items()}
    findings = setting.name, len(rows.train), len(rows.test), studies
    return TheoryReport(*margin_tables(*findings), partial(margin_figure, *findings))


def _load(setting: Setting) -> tuple[Dataset, splits.Split]:
    name = setting.name
    dataset = builtin.load(name, setting.get)
    if isinstance(dataset.design, PublishedSplits) and setting.rep > len(dataset.design.orders):
        raise InputError(f"{name} has {len(dataset.design.orders)} published splits. Lower --rep.")
    size = setting.train_size or max(builtin.usual_train_sizes(name), default=dataset.train_size())
    try:
        rows = dataset.split(size, setting.rep)
    except InputError as error:
        raise InputError(f"Cannot split {name}: {error}".replace("--train-fraction", "--train-size")) from None
    if dataset.indicators[rows.train].any(axis=0).sum() < 2:
        raise InputError(f"These training rows of {name} hold fewer than two classes or labels. Raise --train-size.")
    return dataset, rows


def _boosters(setting: Setting, loss: str = "auto") -> dict[str, Any]:
    return {
        label: HetBoostClassifier(projection, loss, setting.eta, n_estimators=setting.rounds, random_state=setting.seed)
        for label, projection in _BOOSTERS.items()
    }


def _fitted(models: dict[str, Any], dataset: Dataset, rows: splits.Split, say: Callable[[str], None]) -> dict[str, Any]:
    say(f"Fitting {', '.join(models)} on {len(rows.train):,} rows")
    return {label: model.fit(dataset.X[rows.train], dataset.y[rows.train]) for label, model in models.items()}
