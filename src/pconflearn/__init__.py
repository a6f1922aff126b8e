"""Binary classification from positive examples and their confidences."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pconflearn.classifier import PconfClassifier

__all__ = ["PconfClassifier"]


def __getattr__(name: str) -> Any:
    # On first use, so that the workflow's small jobs do not pay for the import.
    if name != "PconfClassifier":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from pconflearn.classifier import PconfClassifier

    return PconfClassifier
