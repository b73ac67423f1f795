"""How each study design is described in tables, verdicts and the methods paragraph."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from hetbench.core.text import count, listed, quoted
from hetbench.data.designs import BuiltInSplits, Design, FixedTest, HoldOut, KFolds, OneSplit, TimeSteps, Validation
from hetbench.data.designs.partitions import ByColumn
from hetbench.experiment.plan.suite import DataSpec
from hetbench.experiment.store.run import Run, Scenario

_Design = TypeVar("_Design", bound=Design)
_ByColumn = TypeVar("_ByColumn", bound=ByColumn)
_POOLED = (
    "The splits have too few test rows to be scored alone, so their predictions are pooled. Leaving a row out moves a "
    "model away from that row's target, so pooling puts the AUC or rank correlation of a weak method below chance."
)


@dataclass(frozen=True)
class DesignWords(Generic[_Design]):
    """The phrases for repeated random splits of one scenario. Subclasses override those that differ."""

    design: _Design
    spec: DataSpec
    n_splits: int
    n_groups: int
    n_reps: int
    first_rep: int

    split_noun = "stratified random split"

    def splits(self) -> str:
        """Say what a mean is taken over, such as "10 splits"."""
        return f"{self.n_splits} splits"

    def averaged_over(self) -> str:
        """Say what a mean score is taken over, or return "" if there is only one score."""
        if self.design.pools_rounds:
            n_rounds = self.design.round_of(self.n_splits)
            return f"{n_rounds} rounds of {self.n_splits // n_rounds} pooled folds" if n_rounds > 1 else ""
        return self.splits() if self.n_splits > 1 else ""

    def single_score(self) -> str:
        """Say what a score comes from, if it is not a mean."""
        return f"the pooled test rows of {self.splits()}" if self.design.pools_rounds else "one split"

    def caution(self) -> str:
        """Return the note that a table of this design's scores needs, or "" if it needs none."""
        return _POOLED if self.design.pools_rounds else ""

    def new_cases(self) -> str:
        """Say what the scores are an estimate for."""
        return f"new {self.design.unit}s like these"

    def test_rows(self) -> str:
        """Say which rows are tested, for the report's table of data sets."""
        return f"the rest, as whole groups ({self.n_groups:,} in all)" if self.design.has_groups else "the rest"

    def tested_file(self) -> str:
        """Name the file that the test rows come from."""
        return self.spec.file or self.spec.name

    def why_not_resamples(self) -> str:
        """Say why the splits are not independent draws of rows, for a design in which they are not."""
        if self.design.pools_rounds:
            return "the folds are pooled, so each round tests the same rows"
        return "the splits hold out whole groups, so they are not independent resamples of rows"

    def inner_validation(self) -> str:
        """Say how settings are tuned within a training set."""
        return "5-fold cross-validation"

    def permuted(self) -> str:
        """Say what a permutation test permutes."""
        return "the targets between whole groups" if self.design.has_groups else "the targets"

    def protocol(self, training: str) -> str:
        """Describe the splits for a paper. `training` is a phrase such as "80 training samples"."""
        splits = count(self.n_splits, self.split_noun) if self.n_splits > 1 else self.split_noun
        groups = " All samples of a group were kept on the same side of a split." if self.design.has_groups else ""
        return f"All methods were evaluated on the same {splits}, with {training} and the rest for testing.{groups}"


class _BuiltInWords(DesignWords[BuiltInSplits]):
    split_noun = "split"


class _FixedTestWords(DesignWords[FixedTest]):
    def caution(self) -> str:
        return "Every repetition has the same test rows, so the sd does not show how another test set would differ."

    def new_cases(self) -> str:
        return f"new {self.design.unit}s like the test rows"

    def test_rows(self) -> str:
        return f"always the {self.design.n_test:,} of {self.spec.test}"

    def tested_file(self) -> str:
        return self.spec.test or self.spec.name

    def why_not_resamples(self) -> str:
        return "every repetition has the same test rows, so the splits are not independent resamples"

    def protocol(self, training: str) -> str:
        times = "once" if self.n_splits == 1 else f"{self.n_splits} times"
        return f"Each method was fitted {times} on {training}, and tested on a fixed set of {self.design.n_test:,}."


class _ValidationWords(_FixedTestWords):
    def single_score(self) -> str:
        return f"tested on {self.spec.test or 'its test set'}"

    def caution(self) -> str:
        return (
            "The verdict chooses its method without the test rows. Choosing one from this table instead would make "
            "its score too optimistic."
        )

    def test_rows(self) -> str:
        return f"the {self.design.n_test:,} of {self.spec.test or 'its test set'}"

    def protocol(self, training: str) -> str:
        groups = " All samples of a group were kept on the same side of a split." if self.design.has_groups else ""
        return (
            f"The method was chosen on {count(self.n_reps, self.split_noun)} of the {training}, each of which held "
            f"out 20%.{groups} It was then fitted on all of them, and validated once on a separate test set of "
            f"{self.design.n_test:,} samples."
        )


class _OneSplitWords(DesignWords[OneSplit]):
    split_noun = "random split"

    @property
    def is_published(self) -> bool:
        return self.design.has_one_split(self.first_rep)

    def single_score(self) -> str:
        return "TabArena-Lite's split" if self.is_published else super().single_score()

    def caution(self) -> str:
        return "" if self.is_published else "These splits divide TabArena's training rows. Its test rows are not used."

    def test_rows(self) -> str:
        return f"TabArena-Lite's {self.design.n_test:,}" if self.is_published else "the rest of its training rows"

    def why_not_resamples(self) -> str:
        return "the splits divide only TabArena's training rows"

    def protocol(self, training: str) -> str:
        if not self.is_published:
            return f"{super().protocol(training)} Only the training samples of TabArena-Lite's split were used."
        return (
            f"All methods were evaluated on TabArena-Lite's split, the first of three folds, with {training} and "
            f"{self.design.n_test:,} for testing."
        )


class _KFoldWords(DesignWords[KFolds]):
    def splits(self) -> str:
        return f"{self.n_splits} folds"

    def test_rows(self) -> str:
        groups = f" of whole groups ({self.n_groups:,} in all)" if self.design.has_groups else ""
        return f"each of {self.design.n_folds} folds{groups}"

    def protocol(self, training: str) -> str:
        rounds = count(self.n_splits // self.design.n_folds, "round")
        groups = " All samples of a group were kept in the same fold." if self.design.has_groups else ""
        return (
            f"All methods were evaluated by the same {rounds} of stratified {self.design.n_folds}-fold "
            f"cross-validation, with {training}.{groups}"
            f"{' The predictions of each round were pooled before scoring.' if self.design.pools_rounds else ''}"
        )


class _ByColumnWords(DesignWords[_ByColumn]):
    @property
    def column(self) -> str:
        return quoted(self.design.column)

    def why_not_resamples(self) -> str:
        return f"the splits follow {self.column}, so they are not random resamples"

    def _groups_sentence(self) -> str:
        return " Samples from a tested group were excluded from training." if self.design.has_groups else ""


class _HoldOutWords(_ByColumnWords[HoldOut]):
    def splits(self) -> str:
        return f"{self.n_splits} values of {self.column}"

    def caution(self) -> str:
        if self.design.pools_rounds:
            return _POOLED
        return f"Each value of {self.column} is the test set once, and all have the same weight in the mean."

    def new_cases(self) -> str:
        return f"{'new values' if self.design.pools_rounds else 'a typical new value'} of {self.column}"

    def test_rows(self) -> str:
        return f"each value of {self.column} in turn"

    def inner_validation(self) -> str:
        return f"cross-validation (holding out whole values of {self.column} where possible)"

    def protocol(self, training: str) -> str:
        sites, combined = f" ({listed(self.design.sites)})", "their scores were averaged with equal weights"
        if self.design.pools_rounds:  # Such small sites are often subjects, whose names must stay out of a report.
            sites, combined = "", "their predictions were pooled before scoring"
        return (
            f"Each of the {self.splits()}{sites} was held out in turn as the test set, with {training} on average, "
            f"and {combined}.{self._groups_sentence()}"
        )


class _TimeStepWords(_ByColumnWords[TimeSteps]):
    def splits(self) -> str:
        return f"{self.n_splits} steps in time"

    def caution(self) -> str:
        return f"Each step trains on the rows that are earlier by {self.column}, so the first steps train on few rows."

    def new_cases(self) -> str:
        return "a typical next period"

    def test_rows(self) -> str:
        return f"the next rows by {self.column}"

    def inner_validation(self) -> str:
        return "validation on later periods"

    def permuted(self) -> str:
        return "the targets in blocks of time, after each series had been regressed on its three previous values"

    def protocol(self, training: str) -> str:
        return (
            f"The samples were ordered by {self.column} and divided into {self.n_splits + 1} periods. Each period "
            f"after the first was predicted from all earlier ones, with {training} on average.{self._groups_sentence()}"
        )


_WORDS: dict[type[Design], type[DesignWords[Any]]] = {
    Design: DesignWords,
    BuiltInSplits: _BuiltInWords,
    FixedTest: _FixedTestWords,
    Validation: _ValidationWords,
    OneSplit: _OneSplitWords,
    KFolds: _KFoldWords,
    HoldOut: _HoldOutWords,
    TimeSteps: _TimeStepWords,
}


def design_words(run: Run, scenario: Scenario) -> DesignWords[Any]:
    """Return the phrases that describe how this scenario of the run was split."""
    design, n_splits = run.design(scenario), len(run.splits(scenario))
    n_groups, suite = run.info(scenario).groups, run.suite
    return _WORDS[type(design)](design, run.spec(scenario), n_splits, n_groups, suite.reps, suite.first_rep)
