"""Running trials on this machine's cores."""

from collections.abc import Collection, Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from joblib import cpu_count

from hetbench.core.processes import can_fork
from hetbench.data.dataset import Dataset
from hetbench.experiment.execute.worker import Result, Work, Worker, forked_workers
from hetbench.experiment.model.trial import Outcome, Trial, run_trial
from hetbench.experiment.plan.method import Method


class LocalExecutor:
    def __init__(self, jobs: int | None, timeout: float | None, trials: Collection[Trial]) -> None:
        self.width, self._timeout = min(jobs or cpu_count(), len(trials)), timeout
        self._forks = can_fork() and all(map(_survives_a_fork, {t.method.spec.id: t.method for t in trials}.values()))

    def run(
        self, trials: Iterator[Trial], datasets: Mapping[tuple[str, int], Dataset]
    ) -> Generator[tuple[Trial, Outcome], None, None]:
        return self.results(run_trial, trials, datasets)

    def results(
        self, work: Work[Result], trials: Iterator[Trial], datasets: Mapping[tuple[str, int], Dataset]
    ) -> Generator[tuple[Trial, Result | Outcome], None, None]:
        """Takes a trial only when a worker is free, so the order can use what earlier ones took."""
        workers = forked_workers(self.width) if self._forks else [Worker() for _ in range(self.width)]
        idle, busy = list(workers), dict[Future[Result | Outcome], tuple[Trial, Worker]]()
        with ThreadPoolExecutor(self.width) as threads:
            try:
                while True:
                    while idle and (trial := next(trials, None)):
                        worker, dataset = idle.pop(), datasets[trial.data_key]
                        busy[threads.submit(worker.run, work, trial, dataset, self._timeout)] = trial, worker
                    if not busy:
                        return
                    for future in wait(busy, 1, FIRST_COMPLETED).done:
                        trial, worker = busy.pop(future)
                        idle.append(worker)
                        yield trial, future.result()
            finally:
                for worker in workers:
                    worker.close()


def _survives_a_fork(method: Method) -> bool:
    """Other code may have started threads, or claimed a device, when it was imported or rehearsed."""
    is_known = method.spec.module.partition(".")[0] in ("hetbench", "sklearn")
    return is_known and not (method.sources or method.packed or method.peer_library)
