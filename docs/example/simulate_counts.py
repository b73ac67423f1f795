"""Writes the three files of the example on panels. They are simulated, so the right answers are known."""

import numpy as np
import pandas as pd

rng = np.random.default_rng(0)
taxa = [f"taxon{number}" for number in range(1, 201)]
usual = rng.normal(size=len(taxa))


def cohort(prefix: str, n_samples: int) -> pd.DataFrame:
    """Return the read counts of some samples, a third of which are cases."""
    is_case = np.arange(n_samples) % 3 == 0
    log_abundances = usual + rng.normal(size=(n_samples, len(taxa)))
    # Only taxon10, taxon20, taxon30 and taxon40 differ between the classes.
    log_abundances[:, 9:40:10] += np.outer(is_case, [1.2, 1.2, -1.2, 1.2])
    abundances = np.exp(log_abundances)
    depths = rng.integers(5_000, 50_000, n_samples)
    table = pd.DataFrame(rng.multinomial(depths, abundances / abundances.sum(axis=1, keepdims=True)), columns=taxa)
    table.insert(0, "sample", [f"{prefix}{number:03}" for number in range(1, n_samples + 1)])
    return table.assign(status=np.where(is_case, "case", "control"))


cohort("D", 150).to_csv("discovery.csv", index=False)
cohort("V", 120).to_csv("validation.csv", index=False)
cohort("N", 3).drop(columns="status").to_csv("patients.csv", index=False)
