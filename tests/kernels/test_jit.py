import os
import shutil
import subprocess
import sys

from hetbench.core.paths import PACKAGE
from hetbench.kernels.jit import files_behind


def test_a_kernels_cache_follows_every_file_that_it_calls_into():
    assert {
        "boosting/compiled/products.py",
        "boosting/compiled/objective.py",
        "kernels/elementary.py",
        "kernels/jit.py",
    } <= files_behind("hetbench.boosting.compiled.rounds")
    assert "kernels/elementary.py" in files_behind("hetbench.auto.radial")
    assert "baselines/lanes.py" in files_behind("hetbench.baselines.neighbours")


def test_an_edited_callee_is_noticed_when_numba_falls_back_to_another_folder(tmp_path):
    package = tmp_path / "hetbench"
    for folder in "core", "kernels":
        shutil.copytree(PACKAGE / folder, package / folder, ignore=shutil.ignore_patterns("__pycache__"))
    kernel = "from hetbench.kernels.jit import kernel\n@kernel\ndef {}():\n    return {}\n".format
    (package / "__init__.py").touch()
    (package / "caller.py").write_text("from hetbench.callee import inner\n" + kernel("outer", "inner()"))
    (tmp_path / "file").touch()
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "file" / "no folder can be made here")}

    for value in 1, 22:
        (package / "callee.py").write_text(kernel("inner", value))
        command = [sys.executable, "-c", "from hetbench.caller import outer; print(outer())"]
        assert int(subprocess.check_output(command, cwd=tmp_path, env=environment)) == value
        assert list(package.glob("__pycache__/caller.outer*.nbi"))
