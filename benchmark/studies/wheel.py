"""`make test-wheel` checks that a wheel carries its suites and stored runs, and works without the checkout."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

COMMANDS = (
    "fetch flags",
    "compare table3 --paper",
    "report held-out --out report.html",
    "run --suite demo --methods ecc,dummy --jobs 1",
)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        site = Path(scratch, "site")
        install = ["pip", "install", "--quiet", "--disable-pip-version-check", "--no-deps", "--target", str(site), "."]
        subprocess.run([sys.executable, "-m", *install], check=True)
        environment = os.environ | {"PYTHONPATH": str(site)}

        def python(*words: str) -> str:
            return subprocess.check_output([sys.executable, *words], cwd=scratch, env=environment, text=True)

        if not Path(python("-c", "import hetbench; print(hetbench.__file__)").strip()).is_relative_to(site):
            sys.exit("The checkout was imported in place of the wheel.")
        for command in COMMANDS:
            python("-m", "hetbench", *command.split())
    print("The wheel works outside the checkout.")


if __name__ == "__main__":
    main()
