"""Running trials on this machine's cores."""

import time
from collections.abc import Collection, Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from joblib import cpu_count

from hetbench.core.processes import can_fork
from hetbench.data.dataset import Dataset
from hetbench.experiment.execute import OnRunning
from hetbench.experiment.execute.worker import Result, Work, Worker, forked_workers
from hetbench.experiment.model.trial import Outcome, Trial, run_trial


class LocalExecutor:
    def __init__(self, jobs: int | None, timeout: float | None, trials: Collection[Trial]) -> None:
        self.width, self._timeout = min(jobs or cpu_count(), len(trials)), timeout
        methods = {trial.method.spec.id: trial.method for trial in trials}.values()
        # Other code may have started threads, or claimed a device, when it was imported.
        self._forks = can_fork() and not any(method.runs_other_code for method in methods)

    def run(
        self, trials: Iterator[Trial], datasets: Mapping[tuple[str, int], Dataset], on_running: OnRunning
    ) -> Generator[tuple[Trial, Outcome], None, None]:
        return self.results(run_trial, trials, datasets, on_running)

    def results(
        self,
        work: Work[Result],
        trials: Iterator[Trial],
        datasets: Mapping[tuple[str, int], Dataset],
        on_running: OnRunning,
    ) -> Generator[tuple[Trial, Result | Outcome], None, None]:
        """Yield the result of `work` on each trial as it finishes, or a failed outcome if its process dies.

        A trial is taken only when a worker is free, so that the order can depend on the trials that have finished.
        """
        workers = forked_workers(self.width) if self._forks else [Worker() for _ in range(self.width)]
        idle, busy = list(workers), dict[Future[Result | Outcome], tuple[Trial, Worker, float]]()
        with ThreadPoolExecutor(self.width) as threads:
            try:
                while True:
                    while idle and (trial := next(trials, None)):
                        worker, dataset = idle.pop(), datasets[trial.data_key]
                        future = threads.submit(worker.run, work, trial, dataset, self._timeout)
                        busy[future] = trial, worker, time.monotonic()
                    if not busy:
                        return
                    oldest, _, started = next(iter(busy.values()))
                    on_running(oldest, time.monotonic() - started)
                    for future in wait(busy, 1, FIRST_COMPLETED).done:
                        trial, worker, _ = busy.pop(future)
                        idle.append(worker)
                        yield trial, future.result()
            finally:
                for worker in workers:
                    worker.close()
