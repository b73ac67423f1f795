"""One chain of least-squares boosting, with learners of one kind."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hetbench.auto.radial import Radial, RadialFitter
from hetbench.auto.trees import Tree, TreeFitter
from hetbench.auto.views import Views
from hetbench.boosting.layout import Doubles, Floats

Learner = Radial | Tree
Masks = NDArray[np.bool_]  # samples × fits: the rows that each fit trains on


class Chain(NamedTuple):
    stages: list[list[Learner]]  # of the last fit, with the shrinkage already in their values
    scores: Floats  # stages × samples × fits × outputs, at the end of each stage


def boost(
    fitter: RadialFitter | TreeFitter,
    steps: Doubles,
    views: Views,
    targets: Floats,
    masks: Masks,
    relevance: Doubles,
    rng: np.random.Generator,
) -> Chain:
    """Runs the fits in lock step: they are further outputs of the same learners, with no residual on held-out rows.

    That keeps held-out labels unseen only if each output is fitted on its own, so a tree takes one fit at a time.
    """
    n, n_outputs = targets.shape
    rows = np.flatnonzero(masks.any(axis=1))
    # A fit that sees fewer of the rows would otherwise take shorter steps.
    weights = np.repeat(masks * (len(rows) / masks.sum(axis=0)), n_outputs, axis=1).astype(np.float32)
    means = (masks.T @ targets.astype(float) / masks.sum(axis=0)[:, None]).astype(np.float32).ravel()
    centred = np.tile(targets, masks.shape[1]) - means
    scores = np.zeros_like(centred)
    chain = Chain([], np.empty((len(steps), n, masks.shape[1], n_outputs), np.float32))
    for stage, stage_steps in enumerate(steps):
        chain.stages.append([])
        for step in stage_steps.tolist():
            learner, fitted = fitter(views, (centred - scores) * weights, rows, relevance, rng)
            scores += step * fitted
            chain.stages[-1].append(learner._replace(values=step * learner.values[:, -n_outputs:]))
        chain.scores[stage] = scores.reshape(n, -1, n_outputs)
    return chain
