"""PyTorch losses, networks and the trainer."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pconflearn.nn.pconf_loss import PconfLoss

__all__ = ["PconfLoss"]


def __getattr__(name: str) -> Any:
    # On first use, so that the workflow's small jobs do not pay for the import.
    if name != "PconfLoss":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from pconflearn.nn.pconf_loss import PconfLoss

    return PconfLoss
