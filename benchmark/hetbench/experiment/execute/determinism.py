"""Finding out whether each method is deterministic, by fitting some of its trials again with another seed.

The regression gate needs to know, because a deterministic method has no seed noise that could excuse a loss.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice

from hetbench.core.metrics import has_threshold
from hetbench.core.seeds import digest, seed_of
from hetbench.experiment.model.trial import CellName, Outcome, Trial

# A method that uses its seed only to tune itself can reach the same model twice by chance, so one refit is too few.
_FEWEST_REFITS = 3


class DeterminismCheck:
    """The refits that a run needs, and what they show. They are not trials of the run, and appear in no table."""

    def __init__(self, trials: Iterable[Trial]) -> None:
        by_method: dict[str, list[Trial]] = defaultdict(list)
        for trial in trials:
            if not trial.permutation:
                by_method[trial.method.spec.id].append(trial)
        self._draws_rows = {id for id, own in by_method.items() if any(map(_draws_rows, own))}
        samples = [_sample(own) for id, own in by_method.items() if id not in self._draws_rows]
        # The methods take turns, so that a random one is found out before its second refit is due.
        in_turn = sorted((pair for sample in samples for pair in enumerate(sample)), key=lambda pair: pair[0])
        self.original_of = {_with_another_seed(trial): trial for _, trial in in_turn}

    def refits_due(self, outcomes: Mapping[Trial, Outcome]) -> Iterator[Trial]:
        """Yield the refits that can still tell something. `outcomes` may grow while this is read."""
        for refit, original in self.original_of.items():
            has_failed = original in outcomes and outcomes[original].status != "ok"
            if refit not in outcomes and not has_failed and self.found(outcomes).get(refit.method.spec.id, True):
                yield refit

    def among(self, trials: Iterator[Trial], n_trials: int, outcomes: Mapping[Trial, Outcome]) -> Iterator[Trial]:
        """Yield the trials, with one refit of each method halfway through them, and then the refits that are still due.

        A random method needs only that one. At the end, it would keep the other cores waiting or start needless refits.
        """
        yield from islice(trials, n_trials // 2)
        early: dict[str, Trial] = {}
        for refit in self.refits_due(outcomes):
            if self.original_of[refit] in outcomes:
                early.setdefault(refit.method.spec.id, refit)
        yield from early.values()
        yield from trials
        yield from (refit for refit in self.refits_due(outcomes) if refit not in early.values())

    def found(self, outcomes: Mapping[Trial, Outcome]) -> dict[str, bool]:
        """Return whether each method is deterministic, by id. A method with no successful trial is absent."""
        found = dict.fromkeys(sorted(self._draws_rows), False)
        for refit, original in self.original_of.items():
            if refit in outcomes and original in outcomes and outcomes[original].status == "ok":
                id = refit.method.spec.id
                found[id] = found.get(id, True) and outcomes[refit].checksum == outcomes[original].checksum
        return found


def _draws_rows(trial: Trial) -> bool:
    """Return whether hetbench itself uses the trial's seed, to draw inner folds or a subsample."""
    spec = trial.method.spec
    tunes_threshold = has_threshold(trial.optimise) and not spec.is_dummy
    return math.prod(map(len, spec.grid.values())) > 1 or tunes_threshold or spec.subsample is not None


def _sample(trials: list[Trial]) -> list[Trial]:
    """Choose the first split of every cell, since a method may be random only on some data, and more if too few."""
    first_of_cell: dict[CellName, Trial] = {}
    for trial in trials:
        first_of_cell.setdefault(trial.cell, trial)
    return list(dict.fromkeys([*first_of_cell.values(), *trials]))[: max(len(first_of_cell), _FEWEST_REFITS)]


def _with_another_seed(trial: Trial) -> Trial:
    return replace(trial, seed=seed_of(trial.seed, "refit"), key=digest(trial.key, "refit"))
