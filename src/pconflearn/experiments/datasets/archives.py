"""Reading an archive that may be anything: nothing is extracted, unpickled or read unbounded."""

import gzip
import hashlib
import tarfile
import zlib
from pathlib import Path

from pconflearn.experiments.datasets.catalog import Archive

_GZIP_MAGIC = b"\x1f\x8b"
# Room for a readme and the like, in an archive or a download.
_SLACK_BYTES = 1 << 20


class SourceError(Exception):
    """Why one source will not do. A `transient` fault is worth another attempt."""

    def __init__(self, fault: str, transient: bool = False) -> None:
        super().__init__(fault)
        self.transient = transient


def size_limit(archive: Archive) -> int:
    """No honest copy is larger than this, packed or unpacked."""
    return 2 * sum(member.size for member in archive.members) + _SLACK_BYTES


def read_verified(path: Path, archive: Archive) -> dict[str, bytes]:
    """The archive's listed members by name, each with the right hash."""
    with path.open("rb") as file:
        start = file.read(512)
    if not start:
        raise SourceError("the file is empty")
    if start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"<"):
        raise SourceError("it is a web page, not the data")
    if archive.name.endswith(".gz") and not start.startswith(_GZIP_MAGIC):
        raise SourceError("it is not a gzip file")
    try:
        contents = (_read_tar if archive.name.endswith(".tar.gz") else _read_one)(path, archive)
    except (EOFError, zlib.error, gzip.BadGzipFile, tarfile.TarError) as error:
        raise SourceError(f"the archive is cut off or damaged ({error})") from error
    for member in archive.members:
        if member.name not in contents:
            raise SourceError(f"the archive has no {member.name}")
        try:
            hashed = member.hashed(contents[member.name])
        except (KeyError, ValueError) as error:
            raise SourceError(f"{member.name} is not that table ({error})") from error
        if hashlib.sha256(hashed).hexdigest() != member.sha256:
            hint = " (MNIST has the same file names)" if "ubyte" in member.name else ""
            raise SourceError(f"{member.name} has the wrong SHA-256, so it is other data{hint}")
    return contents


def _read_one(path: Path, archive: Archive) -> dict[str, bytes]:
    (member,) = archive.members
    with gzip.open(path) if archive.name.endswith(".gz") else path.open("rb") as file:
        return {member.name: file.read(member.size + 1)}


def _read_tar(path: Path, archive: Archive) -> dict[str, bytes]:
    sizes = {member.name: member.size for member in archive.members}
    contents = {}
    with tarfile.open(path, "r:gz") as tar:
        for entry in tar:
            if entry.offset_data + entry.size > size_limit(archive):
                raise SourceError("the archive unpacks to far more than this data set")
            name = entry.name.removeprefix("./")
            if name in sizes and entry.isfile() and (file := tar.extractfile(entry)):
                contents[name] = file.read(sizes[name] + 1)
    return contents
