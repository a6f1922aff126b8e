"""Finding a method by its name, so that no module imports them all."""

import pkgutil
from functools import cache
from importlib import import_module
from inspect import getmembers, isclass
from pathlib import Path
from typing import Any

from pydantic import Field

from pconflearn.experiments.datasets.spec import Recorded, Spec
from pconflearn.experiments.methods.base import BaseMethod
from pconflearn.experiments.methods.runtime import Runtime

_BUILTIN, _OWN, _TUNING = (f"{__package__}.{name}" for name in ("builtin", "own", "tuning"))

# Not trained as a method: its models are those that made the confidences.
AUXILIARY = "auxiliary"


class MethodSpec(Spec):
    """A method with its settings, in a form that a job can be handed."""

    name: str
    learner: str
    settings: Recorded
    # With a grid to tune: the settings of each candidate, by its name.
    candidates: dict[str, Recorded] = Field(default_factory=dict)

    def build(self, runtime: Runtime) -> Any:
        method = find_method(self.name, self.learner, runtime.own_files.get(self.name))
        assert method, "the config was checked"
        if not self.candidates:
            return method.model_validate(self.settings)
        candidates = {name: method.model_validate(keys) for name, keys in self.candidates.items()}
        return import_module(_TUNING).Tuned(candidates=candidates)


def method_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(import_module(_BUILTIN).__path__)]


def find_method(name: str, learner: str, file: Path | None = None) -> type[BaseMethod] | None:
    """With what it takes from that learner. None if it does not apply to it."""
    declared = import_module(_OWN).class_for(file) if file else _builtin(name, learner)
    return _completed(declared, name, learner, file) if declared else None


def code_of(method: type[BaseMethod]) -> list[str | Path]:
    """What its fingerprint covers."""
    modules: list[str | Path] = [base.__module__ for base in method.__bases__]
    return [*modules, _TUNING, method.file] if method.file else modules


@cache
def _builtin(name: str, learner: str) -> type[BaseMethod] | None:
    module = import_module(f"{_BUILTIN}.{name}")
    for _, member in getmembers(module, isclass):
        if member.__module__ != module.__name__ or not issubclass(member, BaseMethod):
            continue
        if learner in member.learners or not member.learners:
            return member
    return None


@cache
def _completed(
    declared: type[BaseMethod], name: str, learner: str, file: Path | None
) -> type[BaseMethod]:
    bases = (declared, *declared.mixins(learner))
    return type(declared.__name__, bases, {"__module__": __name__, "name": name, "file": file})
