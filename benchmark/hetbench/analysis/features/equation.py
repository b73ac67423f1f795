"""The equation of a final panel, in the features' own units and with its calibration multiplied out."""

import math
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from hetbench.analysis.features.names import category_name, feature_names
from hetbench.core.arrays import Array
from hetbench.data.dataset import Dataset
from hetbench.data.schema import Schema

INTERCEPT = "(intercept)"

_Score = tuple[str | None, Array, dict[str, float]]  # its class, its coefficients, and the row of its intercept


def equation(model: Pipeline, dataset: Dataset, schema: Schema | None) -> pd.DataFrame:
    """Return a row for each term of each score: the members in the order of selection, the covariates, the intercept.

    `column` is the position of the term's feature.
    """
    tuned, panel = model[-1], model[-1].estimator_
    names, terms, members = feature_names(dataset), panel.terms_, panel.selected_.tolist()
    scores = [_prediction(tuned)] if dataset.task.needs_regressor else _log_odds(tuned, dataset.task.names)
    rows = []
    for column in [*members, *dataset.covariates]:
        for at in np.flatnonzero(terms.columns == column):
            term = {
                "column": column,
                "feature": names[column],
                "role": "member" if column in members else "covariate",
                "category": category_name(schema, column, terms.categories[at]) if terms.is_indicator[at] else None,
                "if_missing": terms.if_missing[at],
                **_preparation(model, column),
            }
            rows += [term | {"class": name, "coefficient": coefficients[at]} for name, coefficients, _ in scores]
    intercept = {"column": -1, "feature": INTERCEPT, "role": "intercept", "category": None, "if_missing": math.nan}
    table = pd.DataFrame([*rows, *(intercept | {"class": name} | constants for name, _, constants in scores)])
    return table.drop(columns="class") if dataset.task.needs_regressor else table


def _preparation(model: Pipeline, column: int) -> dict[str, Any]:
    """Return what the preparation makes of this column's value, and the least value that it takes as it is."""
    step = model.named_steps.get("preparation")
    if step is None or column not in step.columns_:
        return {}
    floor = {"floor": step.floors_[step.columns_ == column].item()} if hasattr(step, "floors_") else {}
    return {"prepared": step.formula} | floor


def _prediction(tuned: Any) -> _Score:
    """Return a regressor's score, with the limits of its predictions and the half-width of its intervals."""
    panel, limits, margin = tuned.estimator_, tuned.limits_, tuned.margin_
    constants = {
        "coefficient": panel.intercept_[0],
        "lowest": limits.least_prediction,
        "highest": limits.high,
        "margin": margin.quantile * margin.intercept,
        "margin_slope": margin.quantile * margin.slope,
        "least_margin": margin.quantile * margin.least_size,
    }
    return (
        None,
        panel.coef_[0],
        {name: value if math.isfinite(value) else math.nan for name, value in constants.items()},
    )


def _log_odds(tuned: Any, class_names: tuple[Any, ...]) -> list[_Score]:
    """Return the calibrated score of each class or, with two classes, the log odds of the positive one."""
    panel, task = tuned.estimator_, tuned.task_
    (scale,), (curve,) = tuned.calibration_.scorer.scales, tuned.calibration_.curves
    raw, seen = np.zeros((len(class_names), panel.coef_.shape[1] + 1)), panel.classes_
    own = np.column_stack([panel.coef_, panel.intercept_])
    raw[seen] = np.vstack([-own, own]) if len(seen) == 2 else own
    # Calibration is linear in the scores up to its softmax.
    coefficients = raw[:, :-1] * curve.slope / (scale.spread * curve.scale.spread)
    intercepts = curve.slope * curve.scale.apply(scale.apply(raw[:, -1])) + curve.intercepts
    intercepts[seen] += np.log(curve.frequencies[seen])
    if task.n_scores == 1:
        seen, other = [task.positive], 1 - task.positive
        coefficients, intercepts = coefficients - coefficients[other], intercepts - intercepts[other]
    lowest = curve.shrinkage * curve.frequencies
    constants = {"coefficient": intercepts, "lowest": lowest, "highest": lowest + 1 - curve.shrinkage}
    if tuned.rule_ is not None:
        constants["threshold"] = np.broadcast_to(tuned.rule_.on_scores, lowest.shape)
    return [
        (str(class_names[code]), coefficients[code], {name: values[code] for name, values in constants.items()})
        for code in seen
    ]
