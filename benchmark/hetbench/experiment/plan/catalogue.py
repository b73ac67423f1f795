"""The methods and suites that ship with the package."""

from functools import cache
from pathlib import Path

from hetbench.core.errors import InputError, unknown_name
from hetbench.core.paths import PACKAGE
from hetbench.core.specs import read_yaml
from hetbench.experiment.plan.suite import MethodSpec, Suite


@cache
def methods() -> dict[str, MethodSpec]:
    return {method.id: method for method in read_yaml(Path(__file__).with_name("methods.yaml"), list[MethodSpec])}


def completed(method: MethodSpec) -> MethodSpec:
    """Fills in what a suite left to the built-in method of that name."""
    if method.base and method.estimator:
        raise InputError(f"{method.id}: give either base or estimator, not both.")
    base = methods().get(method.base or method.id)
    if base is None:
        if method.base or not method.estimator:
            raise unknown_name("method", method.base or method.id, methods())
        return method.model_copy(update={"label": method.label or method.id})
    given = {key: getattr(method, key) for key in method.model_fields_set}
    if method.id != base.id:
        given = {"label": method.id, "group": base.group if method.label else ""} | given
    if method.estimator not in ("", base.estimator):  # the old estimator's settings would not fit the new one
        return method.model_copy(update={"group": base.group, "label": base.label} | given)
    changed = base.with_settings(method.params, method.grid)
    kept = {key: value for key, value in given.items() if key not in ("params", "grid")}
    return changed.model_copy(update=kept | {"base": base.id})


def suite_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted((PACKAGE / "suites").glob("*.yaml"), key=lambda path: path.stem)}


def load_suite(name_or_file: str) -> tuple[Suite, Path]:
    """The suite, and the folder that its paths are relative to."""
    path = Path(name_or_file)
    if not path.is_file():
        if name_or_file in suite_files():
            path = suite_files()[name_or_file]
        elif path.suffix or len(path.parts) > 1:
            raise InputError(f"There is no suite file {path}. `hetbench list suites` shows the built-in ones.")
        else:
            raise unknown_name("suite", name_or_file, suite_files())
    suite = read_yaml(path, Suite)
    return suite.model_copy(update={"name": suite.name or path.stem}), path.parent
