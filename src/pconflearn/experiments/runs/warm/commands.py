"""Which of Snakemake's jobs go to the server, and the shell command that starts each."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pconflearn.experiments.jobs import Job
from pconflearn.experiments.runs.snapshot import Snapshot
from pconflearn.experiments.runs.warm.server import SOCKET

# A longer job gains little, and would carry other jobs' libraries in its memory.
_SHORT_SECONDS = 60
# As Snakemake sets them for a job.
_ONE_THREAD = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "GOTO", "OPENBLAS", "MKL", "NUMEXPR")}


class Commands:
    def __init__(self, snapshot: Snapshot, in_conda: bool) -> None:
        self._snapshot, self._in_conda = snapshot, in_conda
        self._has_gpu = snapshot.config.device != "cpu" and bool(shutil.which("nvidia-smi"))
        self._address: Path | None = None

    def of_script(self, script: str) -> str:
        if not self._address:
            return self._snapshot.command(script, self._in_conda)
        client = self._snapshot.library / __package__.replace(".", "/") / "client.py"
        words = [sys.executable, "-IS", client, self._address, self._snapshot.script(script)]
        return f"{self._snapshot.variables} {shlex.join(map(str, words))}"

    def of_step(self, job: Job) -> str:
        # CUDA does not survive a fork, and a researcher's file may count on a new interpreter.
        may_use_gpu = self._has_gpu and job.cost.network_seconds
        stands_alone = may_use_gpu or self._snapshot.runtime.own_files
        is_long = job.cost.seconds + job.cost.network_seconds > _SHORT_SECONDS
        if stands_alone or is_long or job.rule == "download":
            return self._snapshot.command("step.py", self._in_conda)
        return self.of_script("step.py")

    @contextmanager
    def served(self, root: Path) -> Iterator[None]:
        """For jobs that run here, on this Python. Only on Linux is it safe to fork."""
        if sys.platform != "linux":
            yield
            return
        # Only this user can enter it, and so reach the socket.
        folder = Path(tempfile.mkdtemp(prefix="pconf-"))
        words = [sys.executable, "-P", "-m", f"{__package__}.server", folder, root.absolute()]
        with subprocess.Popen(
            f"{self._snapshot.variables} exec {shlex.join(map(str, words))}",
            shell=True,
            env=os.environ | _ONE_THREAD,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        ):
            self._address = folder / SOCKET
            yield
