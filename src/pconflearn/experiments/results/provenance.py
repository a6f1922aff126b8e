"""Which code and packages a run used."""

import subprocess
from importlib import metadata

from pconflearn.experiments.project import PROJECT

_PACKAGES = ("numpy", "scipy", "pandas", "scikit-learn", "torch", "torchvision", "snakemake")


def code_version() -> str:
    """The checkout's commit, marked if tracked files differ from it; else the package's version."""
    if (PROJECT / ".git").exists():
        command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
        try:
            return subprocess.check_output(
                command, cwd=PROJECT, text=True, stderr=subprocess.DEVNULL
            ).strip()
        except (OSError, subprocess.CalledProcessError):
            pass
    return f"pconflearn {_version('pconflearn')}"


def package_versions() -> dict[str, str]:
    return {name: _version(name) for name in _PACKAGES}


def _version(package: str) -> str:
    try:
        return metadata.version(package)
    except metadata.PackageNotFoundError:
        return "unknown"
