"""PyTorch losses, networks and the trainer."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pconflearn.nn.losses import PconfLoss, PopulationLoss

__all__ = ["PconfLoss", "PopulationLoss"]


def __getattr__(name: str) -> Any:
    # On first use, so that the workflow's small jobs do not pay for the import.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.losses"), name)
