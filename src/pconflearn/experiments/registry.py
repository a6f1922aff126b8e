"""Finding a method by name, and the learner that fits it.

A method is one module in `methods`. It declares `NEEDS`, which may hold "confidence" or
"negatives", and `KINDS`, which may hold "gaussians" and "images". Then it has either

- `weights(sample)`: an objective, which the learner for that kind of data minimises; or
- `SETTINGS`, `fit(trials, settings, runtime)` and `predict(model, inputs, settings, runtime)`.

The workflow imports methods while planning, so they import heavy libraries inside functions.
"""

import pkgutil
from collections.abc import Sequence
from importlib import import_module
from types import ModuleType
from typing import Any

from numpy.typing import NDArray

from pconflearn.experiments.job import Settings
from pconflearn.experiments.models import Model
from pconflearn.experiments.runtime import Runtime
from pconflearn.experiments.samples import Trial

_METHODS = "pconflearn.experiments.methods"
_LEARNERS = {
    "gaussians": "pconflearn.experiments.learners.linear",
    "images": "pconflearn.experiments.learners.network",
}


def method_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(import_module(_METHODS).__path__)]


class Method:
    def __init__(self, name: str, kind: str) -> None:
        self._module = import_module(f"{_METHODS}.{name}")
        self.needs: set[str] = self._module.NEEDS
        self.applies = kind in self._module.KINDS
        self._is_objective = hasattr(self._module, "weights")
        self._fitter: ModuleType = (
            import_module(_LEARNERS[kind]) if self._is_objective else self._module
        )
        # The experiment's settings that this method reads, besides the section of its own name.
        self.setting_names: Sequence[str] = self._fitter.SETTINGS
        self.modules = sorted({self._module.__name__, self._fitter.__name__})

    def fit(self, trials: Sequence[Trial], settings: Settings, runtime: Runtime) -> list[Model]:
        objective = [self._module.weights] if self._is_objective else []
        models: list[Model] = self._fitter.fit(trials, settings, runtime, *objective)
        return models

    def predict(
        self, model: Model, inputs: NDArray[Any], settings: Settings, runtime: Runtime
    ) -> NDArray[Any]:
        """A score for each row, above 0 for a positive."""
        scores: NDArray[Any] = self._fitter.predict(model, inputs, settings, runtime)
        return scores
