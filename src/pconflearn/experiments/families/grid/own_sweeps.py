"""Any experiment again, at each of several values of any one setting."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field

from pconflearn.core.errors import UserError
from pconflearn.experiments.catalog import experiment_names, experiment_of, parse_config
from pconflearn.experiments.config.fields import Count, Free, Names, OrNull, Section, Text
from pconflearn.experiments.config.overrides import Layer, merge, nested
from pconflearn.experiments.datasets.arrays import ClassFolder, Parts
from pconflearn.experiments.datasets.catalog import Dataset
from pconflearn.experiments.datasets.samples import Sample, TrainingData
from pconflearn.experiments.datasets.spec import Recorded, Spec
from pconflearn.experiments.experiment import (
    Experiment,
    Rating,
    Repeated,
    Task,
    Trials,
    require_known,
)
from pconflearn.experiments.methods.evaluation import EvaluateSpec
from pconflearn.experiments.methods.registry import MethodClass, MethodSpec
from pconflearn.experiments.methods.runtime import Runtime
from pconflearn.experiments.methods.training import TrainSpec
from pconflearn.experiments.protocol import show


class OwnSweepSection(Section):
    experiment: Text
    # A dotted path within that experiment's section, or else from the top of the config.
    setting: Text
    values: Annotated[list[Free], Field(min_length=1)]
    # Where these are left out, the experiment's own hold.
    methods: Names = Field(default_factory=list)
    max_trials: OrNull[Count] = None
    fixed: dict[Text, Free] = Field(default_factory=dict)


class ResolvedSweep(Repeated, OwnSweepSection):
    pass


@dataclass(frozen=True)
class Swept(Task):
    """Named after the experiment's task and the value, as in `coat_300`."""

    within: Task
    value_name: str

    @property
    def name(self) -> str:
        return f"{self.within.name}_{self.value_name}"


class OwnSweep(Experiment[Swept]):
    """Each value is a member: the experiment itself, changed, and so with its seeds."""

    family = "own_sweeps"
    section_type = OwnSweepSection
    listed_under = "own_sweeps"
    given: OwnSweepSection
    resolved: ResolvedSweep
    base: Experiment

    @classmethod
    def builds_on(cls, written: Layer) -> list[str]:
        return [str(written.get("experiment"))]

    def resolve(self) -> ResolvedSweep:
        others = [name for name in experiment_names(self.config) if name not in self._sweeps]
        require_known(f"{self.name}.experiment", [self.given.experiment], others)
        whole = experiment_of(self.given.experiment, self.config)
        if not isinstance(whole, Experiment):
            raise UserError(f"{self.name} cannot sweep {whole.name}, which has no methods to test")
        narrowed = {"methods": self.given.methods, "max_trials": self.given.max_trials}
        known = whole.section_type.model_fields
        own = {key: value for key, value in narrowed.items() if value and key in known}
        self.base = base = self._changed(whole, whole.with_settings(self.given.fixed | own))
        self.has_trials, self.trains_networks = base.has_trials, base.trains_networks
        repeated = base.resolved.model_dump(include=set(Repeated.model_fields))
        return ResolvedSweep(**self.given.layer() | repeated)

    @property
    def _sweeps(self) -> list[str]:
        return list(getattr(self.config, self.listed_under))

    def _changed(self, experiment: Experiment, layer: Layer) -> Experiment:
        try:
            config = parse_config(experiment.config.layer(), layer)
        except UserError as error:
            raise UserError(f"in the sweep {self.name}: {error}") from None
        changed: Experiment = experiment_of(experiment.name, config)
        return changed

    @cached_property
    def values(self) -> dict[str, Any]:
        """By the name that each gives its tasks."""
        return {re.sub(r"[^\w.+-]+", "_", show(value)): value for value in self.given.values}

    @cached_property
    def _members(self) -> dict[str, Experiment]:
        members, first = {}, self.given.setting.partition(".")[0]
        is_from_top = first not in self.base.section_type.model_fields and first in vars(
            self.config
        )
        for name, value in self.values.items():
            layer = nested(self.given.setting, value)
            member = self._changed(
                self.base, layer if is_from_top else self.base.with_settings(layer)
            )
            member.folder = f"{self.name}__{re.sub(r'[.+-]', '_', name)}"
            member.rows_of, member.task_suffix = self.name, f"_{name}"
            members[name] = member
        return members

    @property
    def members(self) -> list[Experiment]:
        return list(self._members.values())

    @property
    def dataset(self) -> Dataset | None:
        return self.base.dataset

    def load_dataset(self) -> Parts:
        return self.base.load_dataset()

    @property
    def inputs(self) -> Dataset | None:
        inputs = self.base.inputs
        # Features are made only for the classes in use, so it cannot share the experiment's.
        return replace(inputs, name=self.name) if inputs and inputs != self.dataset else inputs

    def load_inputs(self) -> Parts:
        return self.base.load_inputs()

    def list_tasks(self) -> list[Swept]:
        return [Swept(t, name) for name, own in self._members.items() for t in own.list_tasks()]

    def only(self, task: Swept) -> Layer:
        fixed = merge(self.given.fixed, self.base.only(task.within))
        return {"values": [self.values[task.value_name]], "fixed": fixed}

    def check(self) -> None:
        setting, members = self.given.setting, self.members
        if len({member.folder for member in members}) < len(self.given.values):
            raise UserError(f"{self.name}.values lists a value twice: remove the repeat")
        for member in members:
            member.check()
        if any((m.tasks, m.methods) != (self.base.tasks, self.base.methods) for m in members):
            raise UserError(f"{self.name} sweeps {setting}, which picks cells: put it under fixed")
        if setting.partition(".")[0] in self.base.describes_data:
            raise UserError(
                f"{self.name} sweeps {setting}, which changes the data: make a data set of each"
            )
        task = self.base.tasks[0]
        effects = {repr([m.trial_settings(task, name) for name in self.methods]) for m in members}
        if len(effects) < len(members):
            raise UserError(
                f"{self.name} sweeps {setting}, but two of its values give every method the same "
                "settings: choose a setting that one of them reads"
            )

    # The rest is the member's.

    def method(self, name: str) -> MethodClass:
        return self.base.method(name)

    def _of(self, task: Swept) -> Experiment:
        return self._members[task.value_name]

    def confidence_task(self, task: Swept) -> Swept:
        return replace(task, within=self._of(task).confidence_task(task.within))

    def model_task(self, task: Swept, method: str) -> Swept:
        return replace(task, within=self._of(task).model_task(task.within, method))

    def split_record(self, task: Swept) -> Recorded:
        return self._of(task).split_record(task.within)

    def balances_test(self, task: Swept) -> bool:
        return self._of(task).balances_test(task.within)

    def confidence_spec(self, task: Swept, trials: Trials) -> Spec:
        return self._of(task).confidence_spec(task.within, trials)

    def method_spec(self, task: Swept, name: str, **more: object) -> MethodSpec:
        return self._of(task).method_spec(task.within, name, **more)

    def train_spec(self, task: Swept, method: str, trials: Trials) -> TrainSpec:
        return self._of(task).train_spec(task.within, method, trials)

    def evaluate_spec(self, task: Swept, method: str, trials: Trials) -> EvaluateSpec:
        return self._of(task).evaluate_spec(task.within, method, trials)

    def trial_settings(self, task_name: str, method: str) -> dict[str, Recorded]:
        task = self.task(task_name)
        return self._of(task).trial_settings(task.within.name, method)

    def training_data(self, task: Swept, trials: Trials, classes: ClassFolder) -> TrainingData:
        return self._of(task).training_data(task.within, trials, classes)

    def rate(self, task: Swept, trials: Trials, classes: ClassFolder, runtime: Runtime) -> Rating:
        return self._of(task).rate(task.within, trials, classes, runtime)

    def test_data(self, task: Swept, trials: Trials, classes: ClassFolder) -> list[Sample]:
        return self._of(task).test_data(task.within, trials, classes)


EXPERIMENTS = {OwnSweep.listed_under: OwnSweep}
