"""A job: one call of a step, which takes files and writes files. Both schedulers run these."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_jsonable_python

from pconflearn.experiments.cost import Cost
from pconflearn.experiments.fingerprint import fingerprint
from pconflearn.experiments.methods.runtime import Runtime


class File(NamedTuple):
    job: "Job"
    name: str

    @property
    def path(self) -> str:
        """Within the run's `work` folder."""
        return f"{self.job.folder}/{self.name}"


# By the step's parameter: a file, a list of them, or None for one that it is not given.
Files = Mapping[str, File | list[File] | None]


@dataclass(frozen=True, eq=False)
class Job:
    """Its folder is named after all that decides its outputs, so a file there is never stale.

    Jobs that would write the same are one job, and so tasks share what they have in common.
    """

    # Snakemake's name for it.
    rule: str
    # Its folder within the rule's, for people to find.
    place: str
    # As `module:function`, within this package.
    step: str
    settings: Mapping[str, Any]
    # Names within its folder.
    outputs: Mapping[str, str | list[str]]
    cost: Cost
    inputs: Files = field(default_factory=dict)
    # The modules and files of its code, where that is not just the step's module.
    code: Sequence[str | Path] = ()
    # Arguments that cannot change its outputs, such as where to fetch a verified file.
    context: Mapping[str, Any] = field(default_factory=dict)

    @property
    def function(self) -> str:
        return f"{__package__}.{self.step}"

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(*self.code or [self.function.partition(":")[0]])

    @cached_property
    def folder(self) -> str:
        decisive = [self.fingerprint, self.settings, paths_of(self.inputs, Path())]
        return f"{self.rule}/{self.place}/{key_of(decisive)}"

    def __str__(self) -> str:
        return f"{self.rule} {self.place}"

    def arguments(
        self, work: Path, runtime: Runtime, files: Mapping[str, Any] | None = None
    ) -> Any:
        """For `run_job`, in JSON's types. Snakemake gives the `files` that its rule names."""
        return to_jsonable_python(
            {
                **self.settings,
                **self.context,
                **(files or paths_of({**self.inputs, **self.files}, work)),
                "step": self.function,
                "folder": work / self.folder,
                "outputs": [file.name for file in each_file(self.files)],
                "runtime": replace(runtime, code=self.fingerprint),
            }
        )

    def output(self, name: str) -> File:
        return File(self, str(self.outputs[name]))

    @property
    def files(self) -> Files:
        """Its outputs."""
        return {
            key: File(self, names) if isinstance(names, str) else [File(self, n) for n in names]
            for key, names in self.outputs.items()
        }


def key_of(value: object) -> str:
    text = json.dumps(to_jsonable_python(value), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def each_file(files: Files) -> Iterator[File]:
    for given in filter(None, files.values()):
        yield from given if isinstance(given, list) else [given]


def paths_of(files: Files, work: Path) -> dict[str, str | list[str]]:
    return {
        key: [f"{work}/{f.path}" for f in given]
        if isinstance(given, list)
        else f"{work}/{given.path}"
        for key, given in files.items()
        if given
    }
