"""A long job's progress on disk, so that a rerun after a kill carries on from it."""

import logging
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch

from pconflearn.core.files import atomic_path

logger = logging.getLogger(__name__)


@dataclass
class Checkpoint:
    """`key` names the work. Progress that was saved under another key is ignored."""

    path: Path
    key: str
    interval_seconds: float
    _saved_at: float = field(default_factory=time.monotonic, init=False)

    def load(self) -> dict[str, Any] | None:
        if not self.path.exists():
            return None
        try:
            saved = torch.load(self.path, map_location="cpu", weights_only=True)
        except Exception as error:  # whatever the damage, starting again gives the same result
            logger.warning("Ignoring the unreadable checkpoint %s: %s", self.path, error)
            return None
        progress: dict[str, Any] = saved["progress"]
        return progress if saved["key"] == self.key else None

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self._saved_at >= self.interval_seconds

    def save(self, progress: dict[str, Any]) -> None:
        # Through a Python file, so that a full disk is an OSError that names its cause.
        with atomic_path(self.path) as temporary, temporary.open("wb") as file:
            torch.save({"key": self.key, "progress": progress}, file)
        self._saved_at = time.monotonic()
