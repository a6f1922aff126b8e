"""Runs each client's script in a fork, so that jobs share their imports and nothing else.

It imports what earlier jobs came to need, and ends when its standard input is closed.
"""

import csv
import gc
import json
import marshal
import os
import resource
import runpy
import select
import shutil
import signal
import socket
import socketserver
import sys
import threading
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import Any

SOCKET = "socket"
_HANDLERS = {n: signal.getsignal(n) for n in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}


class Server(socketserver.ForkingMixIn, socketserver.UnixStreamServer):
    max_children = request_queue_size = 4096  # Snakemake does the limiting
    block_on_close = False

    def __init__(self, folder: Path) -> None:
        super().__init__(str(folder / SOCKET), _Job)
        self.folder = folder
        # By the path of each finished job's log.
        self.usage: dict[str, dict[str, float]] = {}

    def process_request(self, request: Any, client_address: Any) -> None:
        self.collect_children()
        for name in self.read_reports():
            with suppress(Exception):  # then each job imports it, and shows the fault
                import_module(name)
        gc.freeze()  # or each fork's collector would copy every page
        super().process_request(request, client_address)

    def read_reports(self) -> list[str]:
        """Returns the modules that the jobs since the last call imported."""
        modules = []
        for path in self.folder.glob("*.json"):
            log, usage, imported = json.loads(path.read_bytes())
            self.usage[log] = usage
            modules += imported
            path.unlink()
        return modules


class _Job(socketserver.StreamRequestHandler):
    server: Server

    def handle(self) -> None:
        self.server.socket.close()
        for ending, handler in _HANDLERS.items():
            signal.signal(ending, handler)
        for number, stream in enumerate(socket.recv_fds(self.request, 1, 3)[1]):
            os.dup2(stream, number)
        script, directory, environment = marshal.load(self.rfile)
        os.chdir(directory)
        os.environ.clear()
        os.environ.update(environment)
        threading.Thread(target=self._exit_with_client, daemon=True).start()
        before = set(sys.modules)
        status = _run(script)
        sys.stdout.flush()
        sys.stderr.flush()
        with suppress(OSError):  # the job's own work is done
            self._report([name for name in sys.modules if name not in before])
        self.request.sendall(bytes([status]))

    def _exit_with_client(self) -> None:
        with suppress(OSError):
            self.request.recv(1)
        os._exit(1)

    def _report(self, imported: list[str]) -> None:
        used = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
        usage = {
            "max_rss": max(part.ru_maxrss for part in used) / 1024,
            "cpu_time": sum(part.ru_utime + part.ru_stime for part in used),
        }
        log = str(Path("/proc/self/fd/1").readlink())
        draft = self.server.folder / str(os.getpid())
        draft.write_text(json.dumps([log, usage, imported]))
        draft.rename(draft.with_suffix(".json"))


def _run(script: str) -> int:
    """As Python would, and with its exit status."""
    try:
        runpy.run_path(script, run_name="__main__")
    except SystemExit as end:
        if end.code is None or isinstance(end.code, int):
            return (end.code or 0) % 256
        print(end.code, file=sys.stderr)
        return 1
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


def _mend_benchmark(path: Path, usage: dict[str, float]) -> None:
    """Snakemake measured the client, so of its figures only the time on the clock is the job's."""
    with path.open(newline="") as file:
        header, row = csv.reader(file, delimiter="\t")
    figures = dict.fromkeys(["max_vms", "max_uss", "max_pss", "io_in", "io_out", "mean_load"], "NA")
    figures |= {name: f"{value:.2f}" for name, value in usage.items()}
    with path.open("w", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerows([header, map(figures.get, header, row)])


def main(folder: Path, root: Path) -> None:
    for ending in _HANDLERS:
        signal.signal(ending, signal.SIG_IGN)  # Snakemake gets it too, and then ends this in order
    try:
        with Server(folder) as server:
            while sys.stdin not in select.select([sys.stdin, server], [], [])[0]:
                server.handle_request()
        server.read_reports()
    finally:
        shutil.rmtree(folder)
    for log, usage in server.usage.items():
        with suppress(OSError, ValueError):  # a job that failed has none
            name = Path(log).relative_to((root / "logs").resolve()).with_suffix(".tsv")
            _mend_benchmark(root / "benchmarks" / name, usage)
    os._exit(0)  # taking the libraries down in order would keep the run waiting


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
