"""Elo ratings from a table of ranks: a Bradley–Terry fit to every pair of methods on every data set."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from hetbench.analysis.statistics import ALPHA
from hetbench.core.arrays import Doubles

BASE = 1000
_POINTS = 400 / np.log(10)  # for each unit of log odds, so that 400 points are odds of ten to one
_RESAMPLES, _SEED = 1000, 0
FEWEST_FOR_INTERVAL = 5  # data sets
_PRECISION = 1e-3  # Newton's method squares its error, so a last step of this size leaves about its square.


class Elo(NamedTuple):
    """Each method's rating, with the ends of its 95% interval, which are NaN if there are too few data sets."""

    value: Doubles
    low: Doubles
    high: Doubles


def elo(ranks: Doubles, anchor: int | None = None) -> Elo:
    """Rate the methods of a table of ranks, data sets × methods. The column `anchor`, or else the mean, gets `BASE`.

    The intervals are of each rating's distance from the mean rating, in a bootstrap over data sets. Fixing the anchor
    in each resample would give it no interval, and would add its uncertainty to that of every other method.
    """
    value, low, high = _centred(tuple(map(tuple, ranks)))
    shift = BASE - (0 if anchor is None else value[anchor])
    return Elo(value + shift, low + shift, high + shift)


@lru_cache(maxsize=8)  # A report shows the same ranking in several tables and figures.
def _centred(ranks: tuple[tuple[float, ...], ...]) -> Elo:
    n_datasets, n_methods = len(ranks), len(ranks[0])
    wins = n_methods - np.array(ranks)  # Tied methods share their mean rank, so a tie is half a win.
    fitted = _log_odds(wins, np.zeros(n_methods))
    if n_datasets < FEWEST_FOR_INTERVAL:
        return Elo(_POINTS * fitted, *np.full((2, n_methods), np.nan))
    draws = np.random.default_rng(_SEED).integers(n_datasets, size=(_RESAMPLES, n_datasets))
    low, high = np.quantile([_log_odds(wins[draw], fitted) for draw in draws], [ALPHA / 2, 1 - ALPHA / 2], axis=0)
    return Elo(_POINTS * fitted, _POINTS * low, _POINTS * high)


def _log_odds(wins: Doubles, start: Doubles) -> Doubles:
    """Return the strengths, with mean 0, at which each method is expected to win as often as it did.

    Each method is given one more tied game, shared among its rivals. That keeps its strength finite if it wins or loses
    every real game.
    """
    n_datasets, n_methods = wins.shape
    games, won = n_datasets + 1 / (n_methods - 1), wins.sum(axis=0) + 0.5
    strengths, step = start, np.full(n_methods, np.inf)
    while np.abs(step).max() > _PRECISION:
        chances = expit(strengths[:, None] - strengths)
        expected, weights = games * (chances.sum(axis=1) - 0.5), games * chances * (1 - chances)
        # The constant makes the matrix invertible, and keeps the mean at 0.
        step = np.linalg.solve(np.diag(weights.sum(axis=1)) - weights + 1, won - expected)
        strengths = strengths + step / max(np.ptp(step), 1)  # A long step could overshoot.
    return strengths
