"""`make speed` measures the figures of docs/evidence/speed.md. Name some parts to run only those."""

import sys

from threadpoolctl import threadpool_limits

from hetbench.core.errors import unknown
from hetbench.experiment.execute.fingerprint import versions
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.method import Method
from speed import fits, growth, long_data, startup
from studies.evidence import record, store

PARTS = {
    part.__name__: part
    for part in (
        fits.ratios,
        fits.losses,
        fits.kernels,
        growth.wide,
        growth.features,
        long_data.long,
        fits.methods,
        fits.lightgbm,
        growth.growth,
        startup.startup,
        startup.compilation,
    )
}

for name in set(sys.argv[1:]) - set(PARTS):
    sys.exit(unknown("part", name, PARTS))
software = ", ".join(f"{name} {version}" for name, version in versions().items() if not name.startswith("hetbench"))
with threadpool_limits(1):
    for method in catalogue.methods().values():
        Method(method).warm_up(method.tasks[-1])
    for name in sys.argv[1:] or PARTS:
        save = record if name == "ratios" else store  # The page shows this table in full.
        save(f"speed-{name}", PARTS[name](), software)
