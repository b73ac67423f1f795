"""`RunResult`, the Python interface to a finished run."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from numbers import Integral
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hetbench.api.shown import ShownRun, data_frame, with_python_messages
from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.core.progress import OnProgress, Progress, notes_to, warn_only, warnings_to
from hetbench.experiment.store import folder
from hetbench.experiment.store.run import Run, Scenario
from hetbench.experiment.store.selection import selected

if TYPE_CHECKING:  # reading a run needs none of these, and they are slow to import
    import pandas as pd
    from sklearn.pipeline import Pipeline

    from hetbench.data.dataset import Dataset
    from hetbench.experiment.model.final_model import FinalFit
    from hetbench.experiment.plan.method import Method
    from hetbench.experiment.plan.suite import DataSpec
    from hetbench.experiment.store.origin import Origin


def load_run(name_or_path: str | PathLike[str], *, progress: OnProgress | None = None) -> "RunResult":
    """Open a run folder, or one of the runs that ship with hetbench.

    Parameters
    ----------
    name_or_path : str or path
        A run folder or, if there is no such path, the name of a stored run such as "table3".
    progress : callable, default=None
        Told which run was read.

    Returns
    -------
    RunResult

    Examples
    --------
    >>> import hetbench
    >>> len(hetbench.load_run("table3").trials)
    520
    """
    name = fspath(name_or_path)
    return RunResult(folder.open_run(name, notes_to(progress or warn_only)), name=name)


class RunResult(ShownRun):
    """A finished run, from `run` or `load_run`. It prints as its table, also in a notebook.

    Attributes
    ----------
    trials : DataFrame
        A row for each trial, as in `trials.csv`.

    Examples
    --------
    >>> import hetbench
    >>> result = hetbench.load_run("table3")
    >>> list(result.summary(metric="auc").columns)
    ['method', 'dataset', 'n_train', 'metric', 'mean', 'std', 'reps', 'status']
    """

    def __init__(self, run: Run, metric: str | None = None, origin: "Origin | None" = None, name: str = "") -> None:
        self._run, self._metric, self._name = run, metric, name or run.suite.name
        if origin is not None:
            self._origin = origin

    @cached_property
    def _origin(self) -> "Origin":
        from hetbench.experiment.store.origin import Origin

        return Origin.recalled(self._run)

    @property
    def trials(self) -> "pd.DataFrame":
        columns, records = folder.trial_table(self._run)
        return data_frame(records, columns)

    @with_python_messages
    def select(
        self, methods: str | Iterable[str] | None = None, datasets: str | Iterable[str] | None = None
    ) -> "RunResult":
        """Return a part of this run, as the options `--methods` and `--datasets` of `hetbench show` do.

        Parameters
        ----------
        methods : list of str, default=all
            Ids, in the order wanted. A method that was swept stands for all its rows, "published" for TabArena's
            published methods, and "all" for every method.
        datasets : list of str, default=all
            Names, in the order wanted. A collection that was merged in, such as "wide", stands for its data sets.

        Returns
        -------
        RunResult
            A new run, without any method or data set that is left with no trial.

        Examples
        --------
        >>> import hetbench
        >>> len(hetbench.load_run("wide").select(methods=["svm", "lightgbm"], datasets=["colon"]).trials)
        20
        """
        part = selected(self._run, _names("methods", methods), _names("datasets", datasets))
        return RunResult(part, self._metric, replace(self._origin, run=part), self._name)

    @with_python_messages
    def merge(self, *others: "RunResult | str | PathLike[str]", progress: OnProgress | None = None) -> "RunResult":
        """Join this run with others, as `hetbench merge` does. Nothing is fitted again.

        Parameters
        ----------
        *others : RunResult, or what `load_run` takes
            They must agree with it on the data and the splits of any data set that they share.
        progress : callable, default=None
            As in `run`.

        Returns
        -------
        RunResult
            A new run, with all their methods and data sets.

        Raises
        ------
        InputError
            If the data or the splits differ, or if two different methods have one id.
        """
        from hetbench.experiment.store.origin import Origin

        results = [self, *(other if isinstance(other, RunResult) else load_run(other) for other in others)]
        origins, names = [result._origin for result in results], [result._name for result in results]
        joined = Origin.merged(origins, names, warnings_to(progress or warn_only))
        return RunResult(joined.run, self._metric, joined)

    @with_python_messages
    def save(self, path: str | PathLike[str]) -> Path:
        """Write the run folder, which every command that takes a run can read.

        Parameters
        ----------
        path : str or path
            A new or empty folder, or one with an earlier run of the same study, which is replaced.

        Returns
        -------
        Path
            The folder.
        """
        return self._origin.save(Path(path))

    @with_python_messages
    def verdict(self) -> "pd.DataFrame":
        """Say whether any method beats chance, which to use and what to expect of it, as `hetbench verdict` does.

        Returns
        -------
        DataFrame
            A row for each `dataset` and `n_train`: the recommended `method`, by `metric`; the `estimate` of its
            expected score, allowing for that choice, with a 95% interval from `low` to `high`; the score of `chance`;
            `beats_chance`, whether signal is shown; `as_good`, a list of the other methods not significantly worse;
            `permutation_p`, if the run had `permutations`; `signal_p`, of the permutation test; and with covariates,
            the `gain` over them, from `gain_low` to `gain_high`. A row with no verdict has NaN values and a `reason`.
            Then come the codes of the `safeguards` and the `positive` class; for two classes, `sensitivity`,
            `specificity`, `ppv` and `npv` at a `threshold`; and with panels, the smallest `panel` that will do.

        Raises
        ------
        InputError
            If no verdict can be given, as for a run that has no held-out predictions.

        Examples
        --------
        >>> import hetbench
        >>> from sklearn.datasets import load_wine
        >>> result = hetbench.run(load_wine(return_X_y=True), methods=["svm", "dummy"], reps=3, jobs=1)
        >>> result.verdict()[["method", "metric", "beats_chance"]]
          method metric  beats_chance
        0    svm    auc          True
        """
        from hetbench.analysis.verdict import verdicts
        from hetbench.views.verdict import records

        return data_frame(records(self._run, verdicts(self._run)))

    @with_python_messages
    def fit(
        self, method: str | None = None, *, dataset: str | None = None, data: Any = None, refit_on_all: bool = False
    ) -> "Pipeline":
        """Tune and fit one of the run's methods on every row or, after `test`, rebuild the model that was validated.

        Parameters
        ----------
        method : str, default=None
            A method's id. By default, the one that the verdict names.
        dataset : str, default=None
            Which data set, in a run that has several.
        data : path, DataFrame or (X, y), default=None
            The run's data, if a loaded run cannot find it. It is checked against the run's checksum.
        refit_on_all : bool, default=False
            After `test`, train on the test rows too. The verdict's score is then not that of this model.

        Returns
        -------
        Pipeline
            Its `predict` and `predict_proba` take what `predict` here takes, and give its warnings.
        """
        from hetbench.experiment.model.final_model import final_model

        spec = self._origin.data_spec(dataset)
        chosen, loaded = self._method(method, spec, warn_only), self._origin.data(spec, data)
        fit = self._final_fit(chosen, spec, loaded.dataset, refit_on_all)
        return final_model(chosen, loaded, self._run.suite, fit)

    def _final_fit(self, method: "Method", spec: "DataSpec", dataset: "Dataset", refit_on_all: bool) -> "FinalFit":
        """Return the rows and the seed of the method's validation, or else those of a fit on all the rows."""
        from hetbench.experiment.model.final_model import FinalFit

        scenario = Scenario(spec.name, max(spec.train_sizes))
        if dataset.design.is_validation and not refit_on_all:
            trials = self._run.cell(method.spec.id, scenario, "seconds").rows
            if not trials:  # A merged run may lack some of its cells.
                problem = f"{method.spec.id} was not validated on {spec.name}."
                raise InputError("not-validated", problem, Text("Give ", Option("refit_on_all", True), " to fit it."))
            return FinalFit(dataset.split(scenario.n_train, trials[0].rep).train, trials[0].seed)
        return FinalFit.on_all_rows(method, dataset, self._run.suite)

    def _method(self, id: str | None, spec: "DataSpec", progress: OnProgress) -> "Method":
        from hetbench.analysis.verdict import winner

        best = id or winner(self._run, Scenario(spec.name, max(spec.train_sizes)))
        return self._origin.method(best, spec, is_asked_for=id is not None, warn=warnings_to(progress))

    @with_python_messages
    def predict(
        self,
        new: Any,
        method: str | None = None,
        *,
        dataset: str | None = None,
        data: Any = None,
        refit_on_all: bool = False,
        progress: OnProgress | None = None,
        absent: str | None = None,
        samples: Any = None,
        id: str | None = None,
        transpose: bool | None = None,
        no_header: bool | None = None,
        sheet: str | None = None,
        missing: str | Sequence[str] | None = None,
        spellings: str | None = None,
        separator: str | None = None,
        decimal: str | None = None,
        encoding: str | None = None,
    ) -> "pd.DataFrame":
        """Predict new rows as `hetbench predict` does: classes with probabilities, or numbers with intervals.

        Parameters
        ----------
        new : path, DataFrame, Series or array
            The new rows, also from polars. Columns are matched by name, and only the features are needed. An array
            has just those, in the run's order.
        method : str, default=None
            A method's id. By default, the one that the verdict names.
        dataset, data : default=None
            As in `fit`.
        refit_on_all : bool, default=False
            As in `fit`.
        progress : callable, default=None
            As in `run`. Rows and columns that are unlike the run's give warnings.
        absent : {"zero", "missing"}, default=None
            How to fill in a feature that the new rows lack. By default such rows are refused.
        samples : path or DataFrame, default=None
            A sample sheet, for features that the new rows lack.
        id, transpose, no_header, sheet, missing, spellings, separator, decimal, encoding : default=the run's
            How the new rows are laid out, as in `run`.

        Returns
        -------
        DataFrame
            A row for each new one, with the index of `new` if it has one: its identifier or `row`, `predicted`,
            `probability:CLASS` for each class or a 90% interval from `low` to `high` in regression, and `warning`,
            which is empty unless the row is unlike the training rows.
        """
        from hetbench.experiment.execute.final_fit import final_predictions
        from hetbench.experiment.model.final_model import final_model
        from hetbench.experiment.model.new_rows import RawColumns, predicted_table
        from hetbench.views.final_model import prediction_note

        spec, tell = self._origin.data_spec(dataset), progress or warn_only
        if not spec.file:
            problem = f"{spec.name} is built in, with no columns to match."
            raise InputError("built-in-data", problem, "Predicting needs a run on your own data.")
        chosen, loaded = self._method(method, spec, tell), self._origin.data(spec, data)
        layout = {"id": id, "transpose": transpose, "no_header": no_header, "sheet": sheet, "absent": absent}
        cells = {"missing": missing, "spellings": spellings, "separator": separator, "decimal": decimal}
        fit = self._final_fit(chosen, spec, loaded.dataset, refit_on_all)
        columns = RawColumns.fitted_to(fit.training_data(loaded))
        if chosen.is_panel:  # Only its fit, which is quick, shows which columns it needs.
            columns = final_model(chosen, loaded, self._run.suite, fit)[0]
        rows = columns.read(new, samples, encoding=encoding, **layout, **cells)
        for finding in rows.findings:
            tell(finding.as_progress())
        which = f"all {len(fit.rows):,} rows"
        if len(fit.rows) < len(loaded.dataset.y):
            which = f"the {len(fit.rows):,} training rows, just as it was validated"
        tell(Progress("note", f"Fitting {chosen.spec.id} on {which}."))
        predictions = final_predictions(chosen, loaded, self._run.suite, fit, rows.X, tell)
        if note := prediction_note(predictions, self._run.suite.optimise):
            tell(Progress("note", note))
        return predicted_table(predictions.columns, rows)

    @with_python_messages
    def features(
        self,
        method: str | None = None,
        *,
        top: int | None = None,
        dataset: str | None = None,
        data: Any = None,
        progress: OnProgress | None = None,
        jobs: int | None = None,
    ) -> "pd.DataFrame":
        """Rank the columns by their association with the target, as `hetbench features` does.

        Parameters
        ----------
        method : str, default=None
            The id of the method that is fitted on each of ten splits. By default, the one that the verdict names.
        top : int, default=None
            How many features to keep; by default all.
        dataset, data : default=None
            As in `fit`.
        progress, jobs : default=None
            As in `run`.

        Returns
        -------
        DataFrame
            A row for each feature, the most important first: `feature`, `importance`, `stability` and `reliable`. The
            importance is the larger of two shares of the target's variance, `alone` and `in_model`. With batches or
            covariates, these are what the feature adds to them. `direction` says whether it goes up or down with the
            target, and `p` is the p-value behind `reliable`. For a panel, the table begins with the terms of its
            equation, each with a `role` and a `coefficient`, and `selected` is the share of splits that selected each.
        """
        from hetbench.analysis.features import feature_table
        from hetbench.experiment.model.final_model import final_model

        if jobs is not None and not (isinstance(jobs, Integral) and jobs >= 1):
            problem = Text(Option("jobs"), f" is {jobs!r}, which is not a number of workers.")
            raise InputError("invalid-value", problem, "Give 1 or more, or leave it out for all cores.")
        spec, suite, tell = self._origin.data_spec(dataset), self._run.suite, progress or warn_only
        chosen, loaded = self._method(method, spec, tell), self._origin.data(spec, data)
        n_train = max(spec.train_sizes)
        panel = None
        if chosen.is_panel:
            panel = final_model(chosen, loaded, suite, self._final_fit(chosen, spec, loaded.dataset, False))
        table = feature_table(
            loaded.dataset, n_train, chosen, suite.optimise, suite.seed, tell, jobs, loaded.schema, panel, top
        )
        info, batch = self._run.description.data[spec.name], spec.batch or spec.hold_out
        table["reliable"] &= not info.rules_out_signal
        table.attrs = {
            "method": chosen.spec.id,
            "positive": loaded.dataset.task.positive_name if loaded.dataset.task.n_scores == 1 else None,
            "rules_out_signal": info.rules_out_signal,
            "batch": batch,
            "covariates": info.covariates,
            "is_confounded": info.is_confounded,
        }
        return table


def _names(keyword: str, given: str | Iterable[str] | None) -> list[str]:
    if given is None:
        return []
    names = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if not names or not all(isinstance(name, str) for name in names):
        problem = Text(Option(keyword), " must be a list of one name or more.")
        raise InputError("invalid-value", problem, "Leave it out to keep them all.")
    return names
