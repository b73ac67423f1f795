"""What the methods paragraph calls each method: its name in the literature, and never an id or an import path."""

from hetbench.analysis.scores import variants
from hetbench.experiment.plan.suite import MethodSpec

# A built-in method that is not listed here goes by its label.
_STANDARD_NAMES = {
    "hetboost-auto": "hetbench's automatic boosting method",
    "svm": "an RBF-kernel support vector machine",
    "random-forest": "a random forest",
    "extra-trees": "extremely randomised trees",
    "hist-gradient-boosting": "histogram-based gradient boosting",
    "logistic-regression": "L2-penalised logistic regression",
    "ridge": "ridge regression",
    "elastic-net": "the elastic net",
    "pls": "partial least squares",
    "adaboost-stumps": "AdaBoost with decision stumps",
    "rase-lda": "a random subspace ensemble of linear discriminants",
    "rase-knn": "a random subspace ensemble of nearest-neighbour classifiers",
    "rp-lda": "a random-projection ensemble of linear discriminants",
    "rp-knn": "a random-projection ensemble of nearest-neighbour classifiers",
    "cocoa": "cross-coupling aggregation",
    "ecc": "an ensemble of classifier chains",
    "frakel": "fast random k-labelsets",
}
_BOOSTER_NAMES = {"subspace": "random-subspace", "gaussian": "Gaussian-projection", "none": "linear"}  # by projection


def booster_kind(method: MethodSpec) -> str:
    """Name one of the paper's boosters by its projection, such as "random-subspace boosting"."""
    return f"{_BOOSTER_NAMES.get(str(method.params.get('projection', 'subspace')), 'heterogeneous')} boosting"


def standard_name(method: MethodSpec) -> str:
    """Return a noun phrase for the method, with the settings that distinguish it in brackets."""
    if method.is_dummy:
        return "a baseline that ignores the features"
    original = variants.original(method)
    changes = variants.changes(method) if original else method.params
    if variants.is_papers_booster(method):
        name = booster_kind(method)
        settings = {key: value for key, value in method.params.items() if key != "projection"}
    elif original and "estimator" not in changes:
        name, settings = _STANDARD_NAMES.get(original.id, original.label), changes
    else:
        name, settings = _own_name(method), method.params
    details = [f"{key} = {value}".replace("_", " ") for key, value in settings.items() if key in method.params]
    name += f" ({', '.join(details)})" if details else ""
    return f"{name} on the covariates alone" if method.covariates_only else name


def _own_name(method: MethodSpec) -> str:
    """Return the label that the user gave their own method, or else the name of its class."""
    class_name = method.estimator.replace(":", ".").rpartition(".")[2]
    return method.label if method.label not in ("", method.id, method.estimator) else class_name or method.id
