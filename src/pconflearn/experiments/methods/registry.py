"""Finding a method by its name, so that no module imports them all."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from inspect import getmembers, isclass
from pathlib import Path

from pydantic import Field

from pconflearn.experiments.datasets.samples import Need
from pconflearn.experiments.datasets.spec import Recorded, Spec
from pconflearn.experiments.methods.method import Declared, Method
from pconflearn.experiments.methods.runtime import Runtime

_BUILTIN = "pconflearn.experiments.methods.builtin"
_OWN = "pconflearn.experiments.methods.own"
_TUNING = "pconflearn.experiments.methods.tuning"

# Not trained as a method: its models are those that made the confidences.
AUXILIARY = "auxiliary"


class MethodSpec(Spec):
    name: str
    learner: str
    settings: Recorded
    # With a grid to tune: the settings of each candidate, by its name.
    candidates: dict[str, Recorded] = Field(default_factory=dict)

    def build(self, runtime: Runtime) -> Method:
        found = find_method(self.name, self.learner, runtime.own_methods.get(self.name))
        assert found, "the config was checked"
        if not self.candidates:
            return found.build(self.settings)
        candidates = {name: found.build(own) for name, own in self.candidates.items()}
        tuned: Method = import_module(_TUNING).Tuned(candidates)
        return tuned


@dataclass(frozen=True)
class MethodClass:
    """A method as it applies to one learner, before it has its settings."""

    name: str
    learner: str
    declared: type[Declared]
    # A researcher's own.
    file: Path | None = None

    @property
    def needs(self) -> frozenset[Need]:
        return self.declared.needs

    @property
    def uses_autograd(self) -> bool:
        return self.declared.uses_autograd

    @property
    def setting_names(self) -> set[str]:
        return {name for part in self._parts for name in part.model_fields}

    @property
    def code(self) -> list[str | Path]:
        """What its fingerprint covers."""
        own: list[str | Path] = [_TUNING, self.file] if self.file else []
        return [*(part.__module__ for part in self._parts), *own]

    def spec(self, offered: Mapping[str, object]) -> MethodSpec:
        settings = {k: v for part in self._made(offered) for k, v in part.recorded().items()}
        return MethodSpec(name=self.name, learner=self.learner, settings=settings)

    def build(self, offered: Mapping[str, object]) -> Method:
        declared, *helpers = self._made(offered)
        assert isinstance(declared, Declared)
        return declared.assembled(*helpers)

    @property
    def _parts(self) -> tuple[type[Spec], ...]:
        return (self.declared, *self.declared.helpers(self.learner))

    def _made(self, offered: Mapping[str, object]) -> list[Spec]:
        whole = {**offered, "name": self.name, "file": self.file}
        return [part.model_validate(whole) for part in self._parts]


def method_names() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(import_module(_BUILTIN).__path__)]


def find_method(name: str, learner: str, file: Path | None = None) -> MethodClass | None:
    """None if it does not apply to that learner."""
    declared = import_module(_OWN).class_for(file) if file else _builtin(name, learner)
    return MethodClass(name, learner, declared, file) if declared else None


@cache
def _builtin(name: str, learner: str) -> type[Declared] | None:
    module = import_module(f"{_BUILTIN}.{name}")
    classes = (found for _, found in getmembers(module, isclass) if issubclass(found, Declared))
    for found in (found for found in classes if found.__module__ == module.__name__):
        if learner in found.learners or not found.learners:
            return found
    return None
