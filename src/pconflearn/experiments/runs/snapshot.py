"""A copy of the code and the config that a run started with, for its jobs to use.

Without it, a job that starts after an edit or a switch of branch would run other code than the
fingerprint under which its result is recorded.
"""

import filecmp
import json
import os
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from pconflearn.core.errors import UserError
from pconflearn.experiments.catalog import parse_config
from pconflearn.experiments.config.models import Config
from pconflearn.experiments.project import OWN_METHOD_COPY, PACKAGE, PROJECT, REFERENCE_ROWS

# Tells a cluster job, which reads the Snakefile anew, where the copy is. Also in startup.smk.
_VARIABLE = "PCONF_SNAPSHOT"
_RUN_FILE = "run.json"


class Snapshot:
    """Laid out as a checkout is, whether it is taken of one or of the installed package."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self.folder = Path(".snakemake/pconf/code", config.name).absolute()

    def take(self, commit: str) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        for original, copy in self._files():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, copy)
        (self.folder / _RUN_FILE).write_text(
            json.dumps([self._config.layer(), commit]), encoding="utf-8"
        )
        os.environ[_VARIABLE] = str(self.folder)

    def require_unchanged(self) -> None:
        """For once the jobs are planned, since their fingerprints are read from the originals."""
        for original, copy in self._files():
            if not (copy.exists() and filecmp.cmp(original, copy, shallow=False)):
                raise UserError(f"{original} changed as the run was starting: repeat the command")

    def command(self, script: str, in_conda: bool) -> str:
        library, path = self.folder / "src", self.folder / "workflow/scripts" / script
        python = shlex.join(["python" if in_conda else sys.executable, str(path)])
        return f'PYTHONPATH={shlex.quote(str(library))}"${{PYTHONPATH:+:$PYTHONPATH}}" {python}'

    def runtime(self, commit: str, code: str) -> str:
        """A job's `Runtime`, as JSON."""
        own = {name: str(self._own_method(name)) for name in self._config.own_methods}
        settings = self._config.model_dump(include={"device", "checkpoint_seconds"})
        return json.dumps(settings | {"commit": commit, "code": code, "own_methods": own})

    def _own_method(self, name: str) -> Path:
        return self.folder / OWN_METHOD_COPY.format(name=name)

    def _files(self) -> Iterator[tuple[Path, Path]]:
        for name, method in self._config.own_methods.items():
            yield Path(method.file).expanduser(), self._own_method(name)
        if REFERENCE_ROWS.exists():
            yield REFERENCE_ROWS, self.folder / REFERENCE_ROWS.relative_to(PROJECT)
        parts = {name: PROJECT / name for name in ("config", "envs", "workflow")}
        for place, source in (parts | {f"src/{PACKAGE.name}": PACKAGE}).items():
            for path in source.rglob("*"):
                relative = path.relative_to(source)
                is_litter = any(part.startswith((".", "_workflow")) for part in relative.parts)
                if path.is_file() and path.suffix != ".pyc" and not is_litter:
                    yield path, self.folder / place / relative


def inherited_run() -> tuple[Config, str]:
    """The config and the commit of the run that submitted this job."""
    if _VARIABLE not in os.environ:
        raise UserError(f"this job did not inherit {_VARIABLE}: export the environment to jobs")
    config, commit = json.loads(Path(os.environ[_VARIABLE], _RUN_FILE).read_text(encoding="utf-8"))
    return parse_config(config), commit
