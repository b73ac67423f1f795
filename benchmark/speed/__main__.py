"""`make speed`: prints the tables of docs/performance.md. Name some parts to run only those."""

import sys

from threadpoolctl import threadpool_limits

from hetbench.core.errors import unknown
from hetbench.experiment.execute.fingerprint import versions
from hetbench.experiment.model.trial import processor
from hetbench.experiment.plan import catalogue
from hetbench.experiment.plan.method import Method
from hetbench.views.formats import render
from speed import fits, growth, long_data, startup

PARTS = {
    part.__name__: part
    for part in (
        fits.ratios,
        fits.kernels,
        growth.wide,
        long_data.long,
        fits.methods,
        fits.lightgbm,
        growth.growth,
        startup.startup,
    )
}

for name in set(sys.argv[1:]) - set(PARTS):
    sys.exit(unknown("part", name, PARTS))
print(f"{processor()}; {', '.join(f'{name} {version}' for name, version in versions().items())}\n")
with threadpool_limits(1):
    for method in catalogue.methods().values():
        Method(method).rehearse(method.tasks[-1])
    for name in sys.argv[1:] or PARTS:
        print(render("markdown", [PARTS[name]()], []), end="\n\n", flush=True)
