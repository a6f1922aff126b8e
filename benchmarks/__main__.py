"""`make bench`: writes results/bench.json. Each figure is a ratio within this one run."""

import argparse
import json
import tempfile
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import torch

from benchmarks import Settings, training, work
from pconflearn.core.files import write_text
from pconflearn.experiments.methods.runtime import processor_name
from pconflearn.experiments.results.run_record import code_version, package_versions
from pconflearn.nn.devices import resolve_device

TRAINING = ("synthetic", "fashion_mnist", "cifar10", "own_network")
# Modules that are imported on use, as a GPU machine may lack what the tables need.
_OTHERS = ("estimator", "table_commands", "wide_tables", "scale")
PARTS = (*TRAINING, *_OTHERS)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")
    parser.add_argument("--pairs", type=int, choices=range(1, 10), default=1, help="to time")
    parser.add_argument("--compile", action="store_true", help="in the tuned baseline")
    parser.add_argument("--output", type=Path, default=Path("results/bench.json"))
    args = parser.parse_args()
    report = measure(args.only, resolve_device(args.device), args.pairs, args.compile)
    write_text(args.output, json.dumps(report, indent=2) + "\n")
    print(f"Wrote {args.output}")


def measure(
    parts: Sequence[str], device: torch.device, pairs: int, compiles: bool = False
) -> Settings:
    report: Settings = {
        "hardware": {
            "processor": processor_name(),
            "vector_instructions": torch.backends.cpu.get_cpu_capability(),
            "gpu": torch.cuda.get_device_name(device) if device.type == "cuda" else None,
            "threads": 1,
            "matmul_peak_gflops": round(work.matmul_peak(device) / 1e9),
        },
        "commit": code_version(),
        "packages": package_versions(),
    }
    for name in parts:
        print(f"Timing {name}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            if name in TRAINING:
                result = training.compare(name, device, pairs, compiles, Path(scratch))
                for key, value in result.items():
                    report.setdefault(key, {})[name] = value
            else:
                compare = import_module(f"benchmarks.{name}").compare
                report[name] = result = compare() if name == "estimator" else compare(Path(scratch))
        print(json.dumps(result), flush=True)
    return report


if __name__ == "__main__":
    main()
