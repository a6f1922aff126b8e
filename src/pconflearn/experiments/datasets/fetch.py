"""Getting a verified archive into the data folder from the first source that has one."""

import logging
import shutil
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pconflearn.core.errors import UserError
from pconflearn.core.files import atomic_path
from pconflearn.experiments.datasets.archives import SourceError, read_verified, size_limit
from pconflearn.experiments.datasets.catalog import Archive
from pconflearn.experiments.datasets.sources import Source
from pconflearn.experiments.datasets.transfer import download

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class RetryPolicy:
    timeout_seconds: float
    attempts: int
    first_pause_seconds: float = 1.0


def fetch(
    archive: Archive, folder: Path, sources: Iterable[Source], retries: RetryPolicy, home: str
) -> dict[str, bytes]:
    """The archive's contents. Runs may share `folder`, as files only ever appear there whole."""
    target = folder / archive.name
    faults = []
    if target.exists():
        try:
            return read_verified(target, archive)
        except SourceError as fault:
            faults.append(f"{target}: {fault}")
    for source in sources:
        try:
            with atomic_path(target) as temporary:
                _copy(source, temporary, archive, retries)
                contents = read_verified(temporary, archive)
                if faults and faults[0].startswith(f"{target}: ") and target.exists():
                    # Someone put it there, and may want it back.
                    kept = shutil.copyfile(target, target.with_name(f"{target.name}.rejected"))
                    logger.warning("%s. It is kept as %s", faults[0], kept)
        except SourceError as fault:
            faults.append(f"{source}: {fault}")
            logger.info("Passing over %s", faults[-1])
        else:
            logger.info("Fetched %s", source)
            return contents
    tried = "".join(f"\n  - {fault}" for fault in faults or ["nothing: mirrors is empty"])
    raise UserError(
        f"no source has a good {archive.name}. Tried:{tried}\n"
        f"Download {home} by hand and save it as {target.absolute()}, "
        "or add a folder or URL that has it to the mirrors setting."
    )


def _copy(source: Source, target: Path, archive: Archive, retries: RetryPolicy) -> None:
    if isinstance(source, Path):
        try:
            original = source.open("rb")
        except OSError as error:
            raise SourceError(str(error.strerror).lower()) from error
        with original, target.open("wb") as copy:
            shutil.copyfileobj(original, copy)
        return
    for attempt in range(1, retries.attempts + 1):
        try:
            download(source, target, retries.timeout_seconds, size_limit(archive))
        except SourceError as fault:
            if not fault.transient or attempt == retries.attempts:
                raise
            logger.info("%s: %s. Trying again", source, fault)
            time.sleep(retries.first_pause_seconds * 2 ** (attempt - 1))
        else:
            return
