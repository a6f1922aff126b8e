"""Finding a method by name, and the learner that fits it.

A built-in method is one module in `methods`. It declares `NEEDS`, which may hold "confidence" or
"negatives", and `KINDS`, the keys of `LEARNERS` that it applies to. Then it has either

- `weights(sample)`: an objective, which the learner for that kind of experiment minimises; or
- `fit(trials, settings, runtime)` and `predict(model, inputs, settings, runtime)`.

`SETTINGS` names the experiment's settings that it reads, if need be by kind. An objective is given
them as keywords. The workflow imports methods while planning, so they import heavy libraries
inside functions.
"""

import pkgutil
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from pconflearn.experiments.job import Settings
from pconflearn.experiments.models import Model
from pconflearn.experiments.runtime import Runtime
from pconflearn.experiments.samples import Sample, Trial

_METHODS = "pconflearn.experiments.methods"
# Imported by name, so that it is no part of a built-in method's fingerprint.
_OWN_METHODS = "pconflearn.experiments.own_methods"
LEARNERS = {
    "gaussians": "pconflearn.experiments.learners.linear",
    "images": "pconflearn.experiments.learners.network",
    "sweeps": "pconflearn.experiments.learners.regularised",
    "votes": "pconflearn.experiments.learners.regularised",
}
# Not trained as a method: its models are those that made the confidences.
AUXILIARY = "auxiliary"


def method_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(import_module(_METHODS).__path__)]


class Method:
    def __init__(self, name: str, kind: str, file: str | None = None) -> None:
        """`file` is for a researcher's own method."""
        self._own = import_module(_OWN_METHODS).OwnMethod(name, file) if file else None
        self._source: Any
        # What its fingerprint covers.
        self.code: list[str | Path]
        if self._own:
            self._source, self.code = self._own, [_OWN_METHODS, self._own.path]
            self.applies, self._is_objective = True, self._own.is_objective
        else:
            module = import_module(f"{_METHODS}.{name}")
            self._source, self.code = module, [module.__name__]
            self.applies, self._is_objective = kind in module.KINDS, hasattr(module, "weights")
        self.needs: set[str] = self._source.NEEDS
        names = getattr(self._source, "SETTINGS", ())
        self._keywords: Sequence[str] = names.get(kind, ()) if isinstance(names, dict) else names
        # The experiment's settings that this method reads, besides the section of its own name.
        self.setting_names = list(self._keywords)
        self._fitter: Any = self._source
        if self._is_objective:
            self._fitter = learner = import_module(LEARNERS[kind])
            self.setting_names += learner.SETTINGS
            self.code.append(learner.__name__)

    def fit(self, trials: Sequence[Trial], settings: Settings, runtime: Runtime) -> list[Model]:
        objective = [self._objective(settings)] if self._is_objective else []
        models: list[Model] = self._fitter.fit(trials, settings, runtime, *objective)
        return models

    def predict(
        self, model: Model, inputs: NDArray[Any], settings: Settings, runtime: Runtime
    ) -> NDArray[Any]:
        """A score for each row, above 0 for a positive."""
        scores: NDArray[Any] = self._fitter.predict(model, inputs, settings, runtime)
        return scores

    def _objective(self, settings: Settings) -> Callable[[Sample], Any]:
        if self._own:
            return partial(self._own.weights, settings=settings)
        return partial(self._source.weights, **{name: settings[name] for name in self._keywords})
