"""Where a fit runs. None of this is meant to change its result."""

import platform
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Runtime:
    device: str = "cpu"
    checkpoint_path: Path | None = None
    checkpoint_key: str = ""
    checkpoint_seconds: float = 0.0
    # Filled in by a fit that ran on a GPU.
    accelerator: str = ""
    precision: str = "float32"

    @property
    def hardware(self) -> str:
        return self.accelerator or processor_name()


def processor_name() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    for line in cpuinfo.read_text().splitlines() if cpuinfo.exists() else []:
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
