"""Seeds that depend on what a job is, never on when it runs."""

import hashlib
import json
import random
import sys
from importlib import import_module, util

import numpy as np


def seed_globally(seed: int, imports_torch: bool = False) -> None:
    """Python's, NumPy's and, if it is imported by now, PyTorch's on every device.

    `imports_torch` is for code that may be the first to import it.
    """
    random.seed(seed)
    np.random.seed(seed % 2**32)
    if imports_torch and util.find_spec("torch"):
        import_module("torch")
    if torch := sys.modules.get("torch"):
        # Not `torch.manual_seed`, which with no GPU takes longer than a small epoch.
        torch.default_generator.manual_seed(seed)
        if torch.cuda.is_available():
            torch.cuda.manual_seed_all(seed)


def derive_seed(root: int, *identity: str | int) -> int:
    """48 bits: no collisions in practice, and exact in any reader of the results."""
    digest = hashlib.sha256(json.dumps([root, *identity]).encode()).digest()
    return int.from_bytes(digest[:6], "big")
