"""Methods for suites that misbehave on purpose. Tests steer them through files in the folder `signals`."""

import os
import time
from pathlib import Path

from sklearn.ensemble import ExtraTreesClassifier


class Faulty:
    def __init__(self, fault, signals=""):
        self.fault, self.signals = fault, Path(signals)

    def fit(self, X, y):
        if self.fault == "raise":
            raise RuntimeError(f"no good: {Path.cwd() / 'secret.txt'}")
        if self.fault == "crash" or (self.fault == "crash-on-signal" and Path("crash").exists()):
            os._exit(7)
        if self.fault == "hang":
            time.sleep(600)
        if self.fault == "wait" and not (self.signals / "go").exists():
            (self.signals / f"{os.getpid()}.pid").touch()
            while not (self.signals / "go").exists():
                if (self.signals / "hold-the-lock").exists():
                    sum(range(10**12))
                time.sleep(0.02)
        self.model = ExtraTreesClassifier(3).fit(X, y)  # seeded through NumPy's global generator

    def predict(self, X):
        return self.model.predict(X)
