import json
import shutil
from pathlib import Path

import pytest

from invented_runs import make_run  # noqa: F401


@pytest.fixture
def faulty_suite(in_tmp):
    """Writes study/s.yaml with a method for each fault, and returns the folder of signals."""

    def write(*faults, reps=2, data="wine"):
        (in_tmp / "study").mkdir()
        shutil.copy(Path(__file__).with_name("faulty_methods.py"), "study")
        methods = [
            {"id": fault, "estimator": "faulty_methods.Faulty", "params": {"fault": fault, "signals": str(in_tmp)}}
            for fault in faults
        ]
        Path("study/s.yaml").write_text(json.dumps({"reps": reps, "datasets": [data], "methods": methods}))
        return in_tmp

    return write
