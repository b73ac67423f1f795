import ast
import os
import shutil
import subprocess
import sys

import pytest

from hetbench.core.paths import PACKAGE


def names_used_by_kernels(tree):
    """Return the names in the bodies of a module's kernels, and in the constants that are compiled into them."""
    imports = [node for node in tree.body if isinstance(node, ast.ImportFrom) and node.module == "hetbench.kernels.jit"]
    decorators = {alias.name for node in imports for alias in node.names}
    functions = [node for node in tree.body if isinstance(node, ast.FunctionDef)]
    kernels = [node for node in functions if decorators & set(map(ast.unparse, node.decorator_list))]
    code = [statement for kernel in kernels for statement in kernel.body]
    code += [node for node in tree.body if kernels and isinstance(node, ast.Assign)]
    return {node.id for statement in code for node in ast.walk(statement) if isinstance(node, ast.Name)}


def test_kernels_use_only_the_folders_that_their_cache_follows():
    uses = set()
    for file in PACKAGE.rglob("*.py"):
        if "kernels.jit import" in (source := file.read_text(encoding="utf-8")):
            tree, package = ast.parse(source), ".".join(file.parent.relative_to(PACKAGE.parent).parts)
            names = names_used_by_kernels(tree)
            imports = [node for node in tree.body if isinstance(node, ast.ImportFrom)]
            uses |= {(package, node.module) for node in imports if names & {alias.name for alias in node.names}}
    assert ("hetbench.baselines", "hetbench.baselines.lanes") in uses
    for package, module in uses:
        # core.arrays has only the names of types.
        if module.startswith("hetbench.") and module != "hetbench.core.arrays":
            assert module.startswith((f"{package}.", "hetbench.kernels."))


@pytest.mark.slow
def test_only_an_edit_to_its_own_folder_recompiles_a_kernel_even_where_numba_falls_back_to_another_cache(tmp_path):
    package = tmp_path / "hetbench"
    for folder in "core", "kernels":
        shutil.copytree(PACKAGE / folder, package / folder, ignore=shutil.ignore_patterns("__pycache__"))
    kernel = "from hetbench.kernels.jit import kernel\n@kernel\ndef {}():\n    return {}\n".format
    (package / "__init__.py").touch()
    (own := package / "own").mkdir()
    (own / "caller.py").write_text("from hetbench.own.callee import inner\n" + kernel("outer", "inner()"))
    (tmp_path / "file").touch()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "file" / "no folder can be made here")}

    for step, (value, n_compilations) in enumerate([(1, 1), (22, 2), (22, 2)]):
        (own / "callee.py").write_text(kernel("inner", value))
        (package / "core" / "unrelated.py").write_text(f"STEP = {step}")
        command = [sys.executable, "-c", "from hetbench.own.caller import outer; print(outer())"]
        assert int(subprocess.check_output(command, cwd=tmp_path, env=environment)) == value
        assert len(list(own.glob("__pycache__/caller.outer*.nbi"))) == n_compilations
