"""Seeds and checksums derived from names, and the conversion of `random_state` to a generator."""

import hashlib
import json
from typing import Any

import numpy as np


def digest(*description: Any) -> str:
    return hashlib.sha256(json.dumps(description, sort_keys=True).encode()).hexdigest()


def seed_of(*names: Any) -> int:
    return int(digest(*names)[:7], 16)


def generator(random_state: Any) -> np.random.Generator:
    from sklearn.utils import check_random_state  # slow to import, and reading a run needs only the checksums

    if isinstance(random_state, int | np.integer | np.random.Generator):
        return np.random.default_rng(random_state)
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))
