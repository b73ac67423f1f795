"""Making a run from a request: trials come from the cache where possible, and are fitted otherwise."""

from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from joblib import cpu_count

from hetbench.core.errors import InputError
from hetbench.core.files import check_writable
from hetbench.core.messages import in_suite_file, spelled
from hetbench.core.paths import cached_trials
from hetbench.core.progress import OnProgress, Progress, notes_to
from hetbench.core.text import count, duration, listed, one_line
from hetbench.experiment.execute import Executor
from hetbench.experiment.execute.cache import TrialCache
from hetbench.experiment.execute.cluster import ClusterExecutor
from hetbench.experiment.execute.determinism import DeterminismCheck
from hetbench.experiment.execute.expansion import datasets_of, findings_on_splits, trials_of
from hetbench.experiment.execute.local import LocalExecutor
from hetbench.experiment.execute.record import describe, finished_run
from hetbench.experiment.execute.schedule import Schedule
from hetbench.experiment.execute.tracking import Tracker
from hetbench.experiment.model.trial import Outcome, Trial
from hetbench.experiment.plan.addition import addition
from hetbench.experiment.plan.costs import Size, trial_seconds
from hetbench.experiment.plan.planning import make_plan
from hetbench.experiment.plan.request import Request
from hetbench.experiment.store import folder
from hetbench.experiment.store.as_suite import RunAsSuite
from hetbench.experiment.store.run import Run

_WORKER_START_SECONDS = 3


class Study:
    """A run in the making. Creating it reads the data and refuses bad input, but nothing is fitted until `run`."""

    def __init__(self, request: Request, progress: OnProgress, out: Path | None = None) -> None:
        self.request, self._progress, self._out = request, progress, out
        self._note = notes_to(progress)
        with in_suite_file(request.suite_only_options):
            adds = addition(request.suite)
            self.earlier = RunAsSuite(*adds, request, progress) if adds else None
            self.plan = self.earlier.plan() if self.earlier else make_plan(request, progress)
            self._datasets = datasets_of(self.plan)
            self.trials = list(trials_of(self.plan, self._datasets))
            if self.earlier:
                self.earlier.check_splits(self.trials)
            for name, finding in findings_on_splits(self.plan, self.trials):
                progress(finding.in_file(name).as_progress())
        self.description = describe(request, self.plan, self.trials)
        self._saves_predictions = request.save_predictions or bool(self.earlier and self.earlier.has_built_in_outputs)
        self._applicable = [trial for trial in self.trials if self.plan.applies(trial.method.spec.id, trial.dataset)]
        self._determinism = DeterminismCheck(self._applicable)
        self._cache = TrialCache(self.description.code, self.plan.reuse)

    def destination(self) -> Path:
        """Return the folder to save the run in. If an earlier run there has predictions, this one keeps them too."""
        path = folder.destination(self.description, self._out)
        self._saves_predictions |= folder.has_predictions(path)
        return path

    def _saves_output(self, trial: Trial) -> bool:
        """Return whether the run keeps the trial's predictions. A verdict needs them, and so do pooled scores."""
        if self.description.data[trial.dataset].pools_rounds:
            return trial not in self._determinism.original_of
        is_shown = not trial.permutation and trial not in self._determinism.original_of
        return is_shown and (self._saves_predictions or trial.dataset in self.plan.files)

    @cached_property
    def _cached(self) -> dict[Trial, Outcome]:
        wanted = [] if self.request.no_cache else [*self._applicable, *self._determinism.original_of]
        recalled = {trial: self._cache.recall(trial, self._saves_output(trial)) for trial in wanted}
        return {trial: outcome for trial, outcome in recalled.items() if outcome}

    @cached_property
    def pending(self) -> list[Trial]:
        """The trials that are not taken from the cache. Asking for them announces their number and their time."""
        pending = [trial for trial in self._applicable if trial not in self._cached]
        n_cached = len(self._applicable) - len(pending)
        self._note(f"{one_line(self.plan.suite.name)}: {count(len(pending), 'trial')} to run, {n_cached:,} cached.")
        if not (self.plan.reuse or self.request.no_cache):
            self._explain_cache()
        if pending:
            self._note(self._rough_time(pending))
        return pending

    def _explain_cache(self) -> None:
        """Say what happens to the earlier trials of the user's own estimators, if there are any."""
        own = [trial for trial in self._applicable if not trial.method.spec.is_built_in]
        if resumed := dict.fromkeys(trial.method.spec.id for trial in own if trial in self._cached):
            self._note(
                f"This resumes an unfinished run, and keeps its trials of {listed(resumed)}. If anything that they "
                f"depend on has changed since, add {spelled('no_cache', True)}."
            )
        elif refitted := dict.fromkeys(trial.method.spec.id for trial in own if self._cache.has(trial)):
            self._note(
                f"The trials of {listed(refitted)} are fitted again, because hetbench cannot see all that your own "
                f"method depends on. If nothing has changed, {spelled('reuse', True)} takes them from the cache."
            )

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
        return f"Rough time: {duration(_WORKER_START_SECONDS + total / cores)} on {count(cores, 'core')}{apart}.{share}"

    def run(self) -> Run:
        outcomes = dict(self._cached)
        if to_fit := [*self.pending, *self._determinism.refits_due(outcomes)]:
            self._execute(self._executor(to_fit), outcomes)
        self._cache.finish()
        of_run = {trial: outcomes.get(trial, Outcome("n/a")) for trial in self.trials}
        run = finished_run(self.description, self.plan, of_run, self._determinism.found(outcomes))
        self.description = run.description
        return run

    def _executor(self, trials: list[Trial]) -> Executor:
        request = self.request
        if not request.no_cache:
            check_writable(cached_trials())
        executor: Executor
        if request.scheduler:
            executor = ClusterExecutor(request.scheduler, request.timeout)
        else:
            executor = LocalExecutor(request.jobs, request.timeout, trials)
        self._warm_up(trials)
        return executor

    def _execute(self, executor: Executor, outcomes: dict[Trial, Outcome]) -> None:
        """Run the pending trials and the refits of the determinism check, and add them to `outcomes`."""
        uses_cache, schedule = not self.request.no_cache, Schedule(self.pending)
        if uses_cache:
            self._cache.start()
        tracker = Tracker(len(self.pending), self._progress, hint=f"{spelled('timeout')} stops a trial that hangs.")
        reported: set[tuple[str, str]] = set()
        in_order = self._determinism.among(schedule, len(self.pending), outcomes)
        try:
            with closing(executor.run(in_order, self._datasets, tracker.running)) as finished:
                for trial, outcome in finished:
                    outcomes[trial] = outcome if self._saves_output(trial) else replace(outcome, output=None)
                    if uses_cache:
                        self._cache.keep(trial, outcomes[trial])
                    if trial in self._determinism.original_of:
                        continue
                    if (outcome.cause or outcome.warning) and (trial.method.spec.id, outcome.status) not in reported:
                        reported.add((trial.method.spec.id, outcome.status))
                        problem = f"failed: {outcome.cause}" if outcome.cause else f"warns: {outcome.warning}"
                        self._progress(Progress("warning", one_line(f"{trial} {problem}")))
                    schedule.finished(trial, outcome.values.get("seconds", 0))
                    tracker.finished(schedule.seconds_left / executor.width, self._check_to_come(outcomes))
        except KeyboardInterrupt:
            if uses_cache:
                self._note("Finished trials are kept: the same command resumes the run.")
            raise

    def _check_to_come(self, outcomes: dict[Trial, Outcome]) -> str:
        """Say which methods will be refitted by the determinism check, once the trials themselves have finished."""
        if not all(trial in outcomes for trial in reversed(self.pending)):
            return ""
        ids = dict.fromkeys(refit.method.spec.id for refit in self._determinism.refits_due(outcomes))
        return f"checking whether another seed changes the results of {listed(ids)}" if ids else ""

    def _warm_up(self, trials: list[Trial]) -> None:
        """Compile the kernels that the trials need before the workers start, and refuse bad settings."""
        forms = {(t.method.spec.id, self._datasets[t.data_key].task.name): t.method for t in trials}
        needed = [key for key, form in forms.items() if form.needs_warm_up]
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
                    self.plan.methods[id].warm_up(task)
                except (ValueError, TypeError) as error:
                    raise InputError("invalid-setting", f"{id}: {error}") from None
