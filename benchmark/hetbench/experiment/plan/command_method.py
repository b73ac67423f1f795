"""A method that is a program, and not a Python estimator."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from hetbench.core.errors import naming
from hetbench.core.metrics import CLASSIFICATION, TaskName
from hetbench.core.seeds import digest
from hetbench.core.tasks import TASKS, Task
from hetbench.experiment.command.estimators import CommandClassifier, CommandRegressor
from hetbench.experiment.command.program import Program
from hetbench.experiment.plan.method import Method
from hetbench.experiment.plan.suite import MethodSpec


@dataclass(frozen=True, kw_only=True)
class CommandMethod(Method):
    program: Program
    task: Task | None = None  # that of the data set which it is about to be fitted to, with the user's own names

    @classmethod
    def found(cls, spec: MethodSpec, folder: Path) -> Self:
        """Return the method of this description, and refuse it if its program is missing. Nothing is run."""
        with naming(spec.id):
            return cls(spec, program=Program.found(spec.command, folder))

    @property
    def runs_other_code(self) -> bool:
        return False  # the program has a process of its own

    @property
    def takes_frame(self) -> bool:
        return True

    @property
    def own_code(self) -> dict[str, str]:
        id = self.spec.swept.method if self.spec.swept else self.spec.id
        checksums = list(self.program.checksums.values())
        return {f"{id} source": digest(checksums)[:16]} if checksums else {}

    def factory(self) -> Any:
        return CommandRegressor if self.task and self.task.needs_regressor else CommandClassifier

    def build(self, seed: int, /, **overrides: Any) -> Any:
        return self.factory()(self.program, self.task, seed, self.spec.params | overrides)

    def checked(self, tasks: Sequence[TaskName] = CLASSIFICATION) -> Method:
        spec = self.spec
        with naming(spec.id):
            self.program.check([*spec.params, *spec.grid])
        return replace(self, spec=spec.model_copy(update={"tasks": spec.tasks or tuple(TASKS)}))
