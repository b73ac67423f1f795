"""Making a run, from Python or for `hetbench run`."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hetbench.analysis.scores.scoreboard import scoreboards
from hetbench.api.commands import Printout, table_of
from hetbench.api.result import RunResult
from hetbench.core.messages import Caller, Option, called_by, flag_words
from hetbench.core.progress import OnProgress, warn_only, warnings_to
from hetbench.core.specs import validated_options
from hetbench.experiment.store.run import Run


def run(data: Any = None, *, progress: OnProgress | None = None, **options: Any) -> RunResult:
    """Compare methods on your data, or run a suite, with the numbers that `hetbench run` would give.

    Trials run in worker processes and are cached. Nothing is written to the working folder until `RunResult.save`.

    Parameters
    ----------
    data : DataFrame, path, list of paths, (X, y) or (X, y, groups), default=None
        Each row is an example. A DataFrame or a file needs `target`. A path may be a glob, or "openml:ID". Give
        exactly one of `data`, `suite` and `table`. If the suite is a run folder, this may say where its data is.
    progress : callable, default=None
        Called with a `Progress` as the work goes on; `print` will do. Without it, warnings go to `warnings.warn`.
    **options
        Every option of `hetbench run` but `--out`, `--format` and `--dry-run`, with underscores for hyphens. These are
        the commonest:

        target : str or list of str
            The column to predict. Several make a multi-label task.
        group : str, default=None
            A column such as the patient. Rows with the same value in it stay on the same side of every split.
        suite : str or path, default=None
            A built-in suite such as "table3", a suite file, or a run folder to add methods to.
        methods : list, default=the suite's, or those that suit the data
            Ids of built-in methods, scikit-learn estimators, (name, estimator) pairs, and dicts with the keys of a
            suite file's entry, such as {"id": "glmnet", "command": ["Rscript", "glmnet.R", "{train}", ...]}.
        reps : int, default=10
            The number of splits.
        set : dict, default={}
            Changed settings, such as {"log-s.learning_rate": 0.05}.
        jobs : int, default=all cores
            Worker processes.

    Returns
    -------
    RunResult
        A trial that fails does not raise: its status and its cause are in `trials`.

    Raises
    ------
    InputError
        For bad options, unreadable data or a method that cannot be built.

    Examples
    --------
    >>> import hetbench
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.naive_bayes import GaussianNB
    >>> result = hetbench.run(load_wine(return_X_y=True), methods=["svm", ("bayes", GaussianNB())], reps=3, jobs=1)
    >>> result.summary()[["method", "reps"]]
      method  reps
    0    svm     3
    1  bayes     3
    """
    from hetbench.experiment.plan.request import Request

    tell = progress or warn_only
    with called_by(Caller("python", Request.model_fields)):
        prepared = PreparedRun(options | {"data": data}, tell)
        for text in prepared.decisions():
            warnings_to(tell)(text)
        return prepared.finish()


class PreparedRun:
    """A run whose data has been read and checked. Call `finish` before any of the methods that follow it."""

    def __init__(self, options: dict[str, Any], progress: OnProgress, out: Path | None = None) -> None:
        # These import scikit-learn, which reading a run does not need.
        from hetbench.experiment.execute.study import Study
        from hetbench.experiment.plan.request import Request

        self._study = Study(validated_options(Request, options), progress, out)

    def destination(self) -> Path:
        return self._study.destination()

    def decisions(self) -> list[str]:
        """Say what the safeguards decided. A finished run says so in its verdict."""
        data = self._study.plan.data
        return [
            f"Safeguard{f' on {name}' if len(data) > 1 else ''}: {decision.message}"
            for name, loaded in data.items()
            for decision in loaded.decisions
        ]

    def pending(self, format: str) -> str:
        from hetbench.views.listings import render_pending

        return render_pending(self._study, self.destination(), format)

    def finish(self) -> RunResult:
        from hetbench.experiment.store.origin import Origin

        self._run = self._study.run()
        return RunResult(self._run, self._study.request.metric, Origin.of_plan(self._run, self._study.plan))

    @property
    def has_failed_trials(self) -> bool:
        return any(row.status == "failed" for row in self._run.rows)

    def table(self, format: str) -> Printout:
        # The warnings were printed when the data was read.
        return table_of(self._run, format, self._study.request.metric, with_warnings=False)

    def verdicts(self, format: str) -> Iterator[Printout]:
        return closing_verdicts(self._run, format)

    def next_steps(self, folder: Path) -> Iterator[str]:
        from hetbench.views.next_steps import next_steps

        if (earlier := self._study.earlier) and earlier.path.resolve() != folder.resolve():
            words = ["hetbench", "merge", earlier.path.as_posix(), folder.as_posix()]
            yield f"To join the two runs: {shlex.join([*words, *flag_words(Option('out', f'{words[-1]}-merged'))])}"
        yield from next_steps(self._run, folder)


def closing_verdicts(run: Run, format: str) -> Iterator[Printout]:
    """Yield the verdict on each of the user's own data sets, or only the safeguards' decisions if they are many.

    If the format is meant for another program, the verdicts go to standard error as plain text.
    """
    from hetbench.analysis.verdict import verdict_on
    from hetbench.views.notes import safeguard_notes
    from hetbench.views.verdict import render_verdicts

    is_for_people = format in ("text", "markdown")
    few = [scenario for board in scoreboards(run) if not board.has_many_datasets for scenario in board.scenarios]
    for scenario in {scenario.dataset: scenario for scenario in run.scenarios if scenario not in few}.values():
        yield Printout("", safeguard_notes(run, scenario))
    for scenario in (scenario for scenario in few if run.spec(scenario).file):
        try:
            verdict, _ = verdict_on(run, scenario)
            text = "\n" + render_verdicts(run, [verdict], format if is_for_people else "text", quote_warnings=False)
        except Exception as error:  # the run is saved, and must not end as if it had failed
            yield Printout("", [f"No verdict on {scenario.dataset}: {error!r}. `hetbench verdict` tries again."])
        else:
            yield Printout(text) if is_for_people else Printout("", [text])
