"""The one way from a request to a run: from the cache where it can, on an executor where it must."""

from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from joblib import cpu_count

from hetbench.core.errors import InputError
from hetbench.core.files import check_writable
from hetbench.core.paths import cached_trials
from hetbench.core.progress import OnProgress, Progress, notes_to
from hetbench.core.text import count, duration, listed, one_line
from hetbench.experiment.execute import Executor, cache
from hetbench.experiment.execute.cluster import ClusterExecutor
from hetbench.experiment.execute.expansion import datasets_of, findings_on_splits, trials_of
from hetbench.experiment.execute.local import LocalExecutor
from hetbench.experiment.execute.record import describe, finished_run
from hetbench.experiment.execute.schedule import Schedule
from hetbench.experiment.model.trial import Outcome, Trial
from hetbench.experiment.plan.costs import Size, trial_seconds
from hetbench.experiment.plan.planning import make_plan
from hetbench.experiment.plan.request import Request
from hetbench.experiment.store import folder
from hetbench.experiment.store.run import Run

_SECONDS_TO_START = 3  # a worker


class Study:
    """Making one reads the data and refuses what is wrong. Nothing is fitted until `run`."""

    def __init__(self, request: Request, progress: OnProgress, out: Path | None = None) -> None:
        self.request, self._progress, self._out = request, progress, out
        self._note = notes_to(progress)
        self.plan = make_plan(request, progress)
        self._datasets = datasets_of(self.plan)
        self.trials = list(trials_of(self.plan, self._datasets))
        for name, finding in findings_on_splits(self.plan, self.trials):
            progress(Progress(finding.level, f"{name}: {finding.message}"))
        self.description = describe(request, self.plan, self.trials)
        self._saves_predictions = request.save_predictions

    def destination(self) -> Path:
        """Where the run would be saved. If an earlier one there has predictions, this one will have them too."""
        path = folder.destination(self.description, self._out)
        self._saves_predictions |= folder.has_predictions(path)
        return path

    def _keeps_output(self, trial: Trial) -> bool:
        """On a user's own data always, as the verdict needs it."""
        return not trial.shuffle and (self._saves_predictions or trial.dataset in self.plan.files)

    @cached_property
    def _known(self) -> dict[Trial, Outcome]:
        known = {}
        for trial in self.trials:
            if not self.plan.applies(trial.method.spec.id, trial.dataset):
                known[trial] = Outcome("n/a")
            elif not self.request.no_cache and (outcome := cache.recall(trial, self._keeps_output(trial))):
                known[trial] = outcome
        return known

    @cached_property
    def pending(self) -> list[Trial]:
        """The trials that are not in the cache. Asking for them announces their number and their time."""
        pending = [trial for trial in self.trials if trial not in self._known]
        n_cached = sum(outcome.status == "ok" for outcome in self._known.values())
        self._note(f"{one_line(self.plan.suite.name)}: {count(len(pending), 'trial')} to run, {n_cached:,} cached.")
        if pending:
            self._note(self._rough_time(pending))
        return pending

    def _rough_time(self, trials: list[Trial]) -> str:
        by_method: dict[str, float] = defaultdict(float)
        unknown: dict[str, None] = {}
        for (id, name, n_train), n_trials in Counter(trial.cell for trial in trials).items():
            dataset = self.plan.data[name].dataset
            seconds = trial_seconds(
                self.plan.methods[id].for_task(dataset.task.name), Size.of(dataset, n_train), self.plan.suite.optimise
            )
            if seconds is None:
                unknown[id] = None
            else:
                by_method[id] += n_trials * seconds
        if not by_method:
            return f"There is no estimate of the time for {listed(unknown)}."
        total, slowest = sum(by_method.values()), max(by_method, key=by_method.__getitem__)
        cores = 1 if self.request.scheduler else min(self.request.jobs or cpu_count(), cpu_count(), len(trials))
        share = f" {slowest} takes the most, {by_method[slowest] / total:.0%}." if len(by_method) > 1 else ""
        apart = f", not counting {listed(unknown)}" if unknown else ""
        return f"Rough time: {duration(_SECONDS_TO_START + total / cores)} on {count(cores, 'core')}{apart}.{share}"

    def run(self) -> Run:
        outcomes = self._known | (self._execute() if self.pending else {})
        return finished_run(self.description, self.plan, {trial: outcomes[trial] for trial in self.trials})

    def _execute(self) -> dict[Trial, Outcome]:
        request, schedule = self.request, Schedule(self.pending)
        if not request.no_cache:
            check_writable(cached_trials())
        executor: Executor
        if request.scheduler:
            executor = ClusterExecutor(request.scheduler, request.timeout)
        else:
            executor = LocalExecutor(request.jobs, request.timeout, self.pending)
        self._rehearse()

        outcomes: dict[Trial, Outcome] = {}
        reported: set[tuple[str, str]] = set()
        total = len(self.pending)
        self._progress(Progress("trials", f"0 of {total:,} trials", 0, total))
        try:
            with closing(executor.run(schedule, self._datasets)) as finished:
                for trial, outcome in finished:
                    outcomes[trial] = outcome if self._keeps_output(trial) else replace(outcome, output=None)
                    if not request.no_cache:
                        cache.keep(trial, outcomes[trial])
                    if (outcome.cause or outcome.warning) and (trial.method.spec.id, outcome.status) not in reported:
                        reported.add((trial.method.spec.id, outcome.status))
                        problem = f"failed: {outcome.cause}" if outcome.cause else f"warns: {outcome.warning}"
                        self._progress(Progress("warning", one_line(f"{trial} {problem}")))
                    schedule.finished(trial, outcome.values.get("seconds", 0))
                    left = duration(schedule.seconds_left / executor.width)
                    message = f"{len(outcomes):,} of {total:,} trials, about {left} left"
                    self._progress(Progress("trials", message, len(outcomes), total))
        except KeyboardInterrupt:
            if not request.no_cache:
                self._note("Finished trials are kept: the same command resumes the run.")
            raise
        return outcomes

    def _rehearse(self) -> None:
        """Compiles what the trials need, once and before the workers start, and refuses bad settings."""
        forms = {(t.method.spec.id, self._datasets[t.data_key].task.name): t.method for t in self.pending}
        needed = [key for key, form in forms.items() if form.is_rehearsed]
        if not needed:
            return
        from numba.core import event

        note = self._note

        class Announcer(event.Listener):
            has_spoken = False

            def on_start(self, _: Any) -> None:
                if not self.has_spoken:
                    note("Compiling the kernels for this processor. It takes up to half a minute, and happens once.")
                self.has_spoken = True

            def on_end(self, _: Any) -> None:
                pass

        with event.install_listener("numba:compile", Announcer()):
            for id, task in needed:
                try:
                    self.plan.methods[id].rehearse(task)
                except (ValueError, TypeError) as error:
                    raise InputError(f"{id}: {error}") from None
