"""Binary classification from positive examples and their confidences."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pconflearn.estimator.classifier import PconfClassifier

__all__ = ["PconfClassifier"]

# Stored pickles name their classes' modules as they were. This is where each is now.
_PICKLED_MODULES = {
    f"{__name__}.{name}": f"{__name__}.estimator.{name}"
    for name in ("caution", "classifier", "composition", "solution", "sources", "wrapping")
}


class _PickledModules:
    """A finder and a loader, so that none of them is imported until a pickle asks for it."""

    def find_spec(self: Any, name: str, *_: object) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name in _PICKLED_MODULES else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = import_module(_PICKLED_MODULES[module.__name__])


sys.meta_path.append(_PickledModules())


def __getattr__(name: str) -> Any:
    # On first use, so that the workflow's small jobs do not pay for the import.
    if name != "PconfClassifier":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from pconflearn.estimator.classifier import PconfClassifier

    return PconfClassifier
