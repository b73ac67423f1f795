"""Running trials on this machine's cores."""

from collections.abc import Generator, Iterator, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from joblib import cpu_count

from hetbench.data.dataset import Dataset
from hetbench.experiment.execute.worker import Worker
from hetbench.experiment.model.trial import Outcome, Trial


class LocalExecutor:
    def __init__(self, jobs: int | None, timeout: float | None) -> None:
        self.width, self._timeout = jobs or cpu_count(), timeout

    def run(
        self, trials: Iterator[Trial], datasets: Mapping[tuple[str, int], Dataset]
    ) -> Generator[tuple[Trial, Outcome], None, None]:
        """Takes a trial only when a worker is free, so the order can use what earlier ones took."""
        workers = [Worker() for _ in range(self.width)]
        idle, busy = list(workers), dict[Future[Outcome], tuple[Trial, Worker]]()
        with ThreadPoolExecutor(self.width) as threads:
            try:
                while True:
                    while idle and (trial := next(trials, None)):
                        worker = idle.pop()
                        busy[threads.submit(worker.run, trial, datasets[trial.data_key], self._timeout)] = trial, worker
                    if not busy:
                        return
                    for future in wait(busy, 1, FIRST_COMPLETED).done:
                        trial, worker = busy.pop(future)
                        idle.append(worker)
                        yield trial, future.result()
            finally:
                for worker in workers:
                    worker.close()
