"""Running trials on a Dask cluster. Workers need no shared files, and the cache stays with the client."""

import logging
import threading
import time
import warnings
from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import CancelledError
from typing import Any

from hetbench.core.errors import InputError
from hetbench.core.messages import Option, Text
from hetbench.data.dataset import Dataset
from hetbench.experiment.execute import OnRunning
from hetbench.experiment.execute.fingerprint import versions
from hetbench.experiment.execute.worker import Worker
from hetbench.experiment.model.trial import Outcome, Trial, run_trial

CONNECT_SECONDS = 5
WAIT_FOR_WORKERS_SECONDS = 15

_SAME_VERSIONS = "Install the same versions on every worker."

_own = threading.local()  # each thread of a Dask worker has a worker process of its own


def _mismatch(expected: dict[str, str], found: dict[str, str]) -> str:
    """Describe the first version in which a worker differs from the client, if any. The cache assumes the client's."""
    differing = next((name for name in expected if found.get(name) != expected[name]), None)
    return f"has {differing} {found.get(differing)}, and this machine has {expected[differing]}" if differing else ""


def _run_on_worker(trial: Trial, dataset: Dataset, timeout: float | None, expected: dict[str, str]) -> Outcome:
    if problem := _mismatch(expected, versions()):  # it may have joined after the first check
        raise InputError("different-versions", f"A worker {problem}.", _SAME_VERSIONS)
    if not hasattr(_own, "worker"):
        _own.worker = Worker()
    return _own.worker.run(run_trial, trial, dataset, timeout)


def _unchanged(dataset: Dataset) -> Dataset:
    return dataset


class ClusterExecutor:
    def __init__(self, address: str, timeout: float | None) -> None:
        try:
            from distributed import Client
        except ImportError:
            remedy = "In hetbench's checkout, run: pip install '.[cluster]'"
            raise InputError("missing-extra", Text(Option("scheduler"), " needs Dask."), remedy) from None
        for name in "distributed", "distributed.client":  # they log tracebacks of what is reported here
            logging.getLogger(name).setLevel(logging.CRITICAL)
        self._address, self._timeout = address, timeout
        try:
            with warnings.catch_warnings(action="ignore"):
                self._client = Client(address, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            reason = "no answer" if isinstance(error, OSError) else error
            remedy = "Check the address, such as tcp://host:8786, and that `dask scheduler` runs there."
            raise InputError("no-cluster", f"Cannot reach a Dask scheduler at {address} ({reason}).", remedy) from None
        try:
            self._check_workers()
        except BaseException:
            self._client.close()
            raise
        self.width = sum(self._client.nthreads().values())

    def _check_workers(self) -> None:
        def describe() -> Any:  # nested, so that it travels as code and also runs where hetbench is missing
            try:
                from hetbench.experiment.execute import cluster

                return cluster.versions()
            except (ImportError, AttributeError):
                return {"hetbench": "missing or incompatible"}

        try:
            self._client.wait_for_workers(1, timeout=WAIT_FOR_WORKERS_SECONDS)
        except TimeoutError:
            raise InputError(
                "no-cluster", f"{self._address} has no workers.", f"Start some with: dask worker {self._address}"
            ) from None
        answers = self._client.run(describe, on_error="return")
        for worker, answer in answers.items():
            problem = (
                f"cannot run hetbench ({answer})" if isinstance(answer, Exception) else _mismatch(versions(), answer)
            )
            if problem:
                raise InputError("different-versions", f"The worker at {worker} {problem}.", _SAME_VERSIONS)

    def run(
        self, trials: Iterator[Trial], datasets: Mapping[tuple[str, int], Dataset], on_running: OnRunning
    ) -> Generator[tuple[Trial, Outcome], None, None]:
        from distributed import KilledWorker, wait

        with self._client as client, warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # Data is sent as a task and not scattered, so that the scheduler keeps a copy that outlives any worker.
            shared: dict[tuple[str, int], Any] = {}
            pending = {}
            for trial in trials:
                if trial.data_key not in shared:
                    shared[trial.data_key] = client.submit(_unchanged, datasets[trial.data_key], pure=False)
                arguments = trial, shared[trial.data_key], self._timeout, versions()
                pending[client.submit(_run_on_worker, *arguments, pure=False)] = trial
            workers_seen_at = time.monotonic()
            started: dict[Trial, float] = {}
            while pending:
                try:
                    for future in wait(list(pending), 1, "FIRST_COMPLETED").done:
                        trial = pending.pop(future)
                        try:
                            yield trial, future.result()
                        except KilledWorker:
                            yield trial, Outcome("failed", cause="every Dask worker that tried it died")
                except TimeoutError:
                    workers_seen_at = self._last_seen_workers(workers_seen_at)
                    started = {trial: started.get(trial, time.monotonic()) for trial in self._running(pending)}
                    if started:
                        oldest = min(started, key=started.__getitem__)
                        on_running(oldest, time.monotonic() - started[oldest])
                except (CancelledError, OSError):  # Dask reports a lost scheduler as a cancellation
                    raise self._lost("the scheduler is gone") from None

    def _running(self, pending: Mapping[Any, Trial]) -> list[Trial]:
        """Return the trials that a worker is executing. `pending` has the unfinished ones, by their futures."""
        try:
            keys = {key for stacks in self._client.call_stack().values() for key in stacks}
        except OSError:  # a lost scheduler is reported elsewhere
            return []
        return [trial for future, trial in pending.items() if future.key in keys]

    def _last_seen_workers(self, last_seen: float) -> float:
        """Return when the cluster last had a worker, and give up if that was too long ago."""
        try:
            if self._client.status == "running" and self._client.nthreads():
                return time.monotonic()
        except OSError:
            raise self._lost("the scheduler is gone") from None
        if time.monotonic() - last_seen > 4 * WAIT_FOR_WORKERS_SECONDS:
            raise self._lost("no worker for a minute")
        return last_seen

    def _lost(self, reason: str) -> InputError:
        return InputError(
            "no-cluster", f"Lost the cluster at {self._address} ({reason}).", "The same command resumes the run."
        )
