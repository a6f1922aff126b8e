"""Stands in for `python SCRIPT`: the server runs it, with this process's streams and environment.

It imports next to nothing, and nothing of ours, so that it starts at once.
"""

import marshal
import os
import socket
import sys


def main(address: str, script: str) -> None:
    server = socket.socket(socket.AF_UNIX)
    # The server's libraries have fixed their threads at one.
    if os.environ.get("OMP_NUM_THREADS") != "1" or server.connect_ex(address):
        os.execv(sys.executable, [sys.executable, script])
    socket.send_fds(server, [b"-"], [0, 1, 2])
    server.sendall(marshal.dumps((script, os.getcwd(), dict(os.environ))))  # noqa: PTH109
    status = server.recv(1)
    sys.exit(status[0] if status else "Error: the job was killed, perhaps for its memory.")


if __name__ == "__main__":
    main(*sys.argv[1:])
