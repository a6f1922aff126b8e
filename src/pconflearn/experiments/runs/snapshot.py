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
from functools import cached_property
from pathlib import Path

from pconflearn.core.errors import UserError
from pconflearn.core.files import write_text
from pconflearn.experiments.catalog import own_files, parse_config
from pconflearn.experiments.config.models import Config
from pconflearn.experiments.methods.runtime import Runtime
from pconflearn.experiments.project import OWN_FILE_COPY, PACKAGE, PROJECT, REFERENCE_ROWS

# Tells a cluster job, which reads the Snakefile anew, where the copy is. Also in startup.smk.
_VARIABLE = "PCONF_SNAPSHOT"
_RUN_FILE = "run.json"
# Later jobs reuse the copy's bytecode, and none searches the installed packages for plugins.
_QUICK_START = "PYTHONDONTWRITEBYTECODE= PYDANTIC_DISABLE_PLUGINS=1"


class Snapshot:
    """Laid out as a checkout is, whether it is taken of one or of the installed package."""

    def __init__(self, config: Config, commit: str) -> None:
        self.config, self.commit = config, commit
        self.folder = Path(".snakemake/pconf/code", config.name).absolute()
        self.library = self.folder / "src"

    @classmethod
    def inherited(cls) -> "Snapshot":
        """In a job on a cluster: that of the run that submitted it."""
        if _VARIABLE not in os.environ:
            raise UserError(f"this job did not inherit {_VARIABLE}: export the environment to jobs")
        settings, commit = json.loads(Path(os.environ[_VARIABLE], _RUN_FILE).read_bytes())
        # With auto it asked for no GPU, so any that it sees is someone else's.
        return cls(
            parse_config(settings, {"device": "cpu"} if settings["device"] == "auto" else {}),
            commit,
        )

    def take(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)
        for original, copy in self._files():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(original, copy)
        write_text(self.folder / _RUN_FILE, json.dumps([self.config.raw(), self.commit]))

    def pass_on(self) -> None:
        """To the jobs that this process submits."""
        os.environ[_VARIABLE] = str(self.folder)

    def require_unchanged(self) -> None:
        """For once the jobs are planned, since their fingerprints are read from the originals."""
        for original, copy in self._files():
            if not (copy.exists() and filecmp.cmp(original, copy, shallow=False)):
                raise UserError(f"{original} changed as the run was starting: repeat the command")

    def command(self, script: str, in_conda: bool) -> str:
        python = shlex.join(["python" if in_conda else sys.executable, str(self.script(script))])
        return f"{self.variables} {python}"

    def script(self, name: str) -> Path:
        return self.folder / "workflow/scripts" / name

    @property
    def variables(self) -> str:
        """What goes before a shell command, for it to import this copy."""
        library = f'PYTHONPATH={shlex.quote(str(self.library))}"${{PYTHONPATH:+:$PYTHONPATH}}"'
        return f"{_QUICK_START} {library}"

    @cached_property
    def runtime(self) -> Runtime:
        own = {name: self._copy_of(name) for name in self._own_files}
        return Runtime(self.config.device, self.config.checkpoint_seconds, None, own, self.commit)

    @cached_property
    def _own_files(self) -> dict[str, Path]:
        methods = {
            name: Path(own.file).expanduser() for name, own in self.config.own_methods.items()
        }
        return own_files(self.config) | methods

    def _copy_of(self, name: str) -> Path:
        return self.folder / OWN_FILE_COPY.format(name=name)

    def _files(self) -> Iterator[tuple[Path, Path]]:
        yield from ((path, self._copy_of(name)) for name, path in self._own_files.items())
        if REFERENCE_ROWS.exists():
            yield REFERENCE_ROWS, self.folder / REFERENCE_ROWS.relative_to(PROJECT)
        parts = {name: PROJECT / name for name in ("config", "envs", "workflow")}
        for place, source in (parts | {f"src/{PACKAGE.name}": PACKAGE}).items():
            for path in source.rglob("*"):
                relative = path.relative_to(source)
                is_litter = any(part.startswith((".", "_workflow")) for part in relative.parts)
                if path.is_file() and path.suffix != ".pyc" and not is_litter:
                    yield path, self.folder / place / relative
