"""Timing work in a process of its own, so that neither side inherits the other's set-up."""

import multiprocessing
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import torch


class Side:
    """One side of a comparison. It adds up its time, and keeps its peak memory."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._worker = ProcessPoolExecutor(1, context, torch.set_num_threads, (1,))
        self._worker.submit(peak_bytes)  # so that the sides start up together
        self.seconds = 0.0
        self.peak_megabytes = 0
        self.peak_gpu_megabytes = 0

    def warm_up(self, work: Callable[..., Any], *arguments: Any) -> None:
        self._worker.submit(_timed, work, *arguments).result()

    def run(self, work: Callable[..., Any], *arguments: Any, weight: float = 1) -> None:
        seconds, self.peak_megabytes, self.peak_gpu_megabytes = self._worker.submit(
            _timed, work, *arguments
        ).result()
        self.seconds += weight * seconds

    def close(self) -> None:
        self._worker.shutdown()


def _timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, int, int]:
    started, started_on_cpu = time.perf_counter(), time.process_time()
    work(*arguments)
    # On a CPU, the clock on the wall would also count other programs' work.
    seconds, gpu_bytes = time.process_time() - started_on_cpu, 0
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()
        seconds, gpu_bytes = time.perf_counter() - started, torch.cuda.max_memory_allocated()
    return seconds, peak_bytes() // 10**6, gpu_bytes // 10**6


def peak_bytes() -> int:
    status = Path("/proc/self/status")
    if not status.exists():
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # in bytes on macOS
    # On Linux, ru_maxrss starts from the parent's.
    return 1024 * int(status.read_text().partition("VmHWM:")[2].split()[0])
