"""What a config says about one experiment. Each module in `families` has subclasses."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, ClassVar, Generic, NamedTuple

from pydantic import ValidationError
from typing_extensions import TypeVar

from pconflearn.core.errors import UserError
from pconflearn.core.wording import unknown
from pconflearn.experiments.config.fields import Count, Names, OrNull, Section, explain
from pconflearn.experiments.config.models import Config
from pconflearn.experiments.config.overrides import Layer
from pconflearn.experiments.cost import Cost
from pconflearn.experiments.datasets.arrays import Arrays, ClassFolder, Parts
from pconflearn.experiments.datasets.catalog import Archive, Dataset
from pconflearn.experiments.datasets.download import download
from pconflearn.experiments.datasets.samples import Sample, TrainingData
from pconflearn.experiments.datasets.spec import Recorded, Spec
from pconflearn.experiments.methods.evaluation import EvaluateSpec
from pconflearn.experiments.methods.models import Fitted
from pconflearn.experiments.methods.own import OwnFile
from pconflearn.experiments.methods.own_file import functions_of
from pconflearn.experiments.methods.registry import (
    AUXILIARY,
    MethodClass,
    MethodSpec,
    find_method,
    method_names,
)
from pconflearn.experiments.methods.runtime import Runtime
from pconflearn.experiments.methods.training import TrainSpec
from pconflearn.experiments.methods.tuning import choice_name
from pconflearn.experiments.project import own_method_file

PAPER_METHODS = ("pconf", "weighted", "regression", "ocsvm", "autoencoder", "supervised")
# Shown for reference: they use other information than the positives and their confidences.
NOT_COMPETING = frozenset({"ocsvm", "autoencoder", "supervised", AUXILIARY})

Trials = tuple[int, ...]


class BaseExperiment(ABC):
    # Names its module in `report.sections`.
    family: ClassVar[str]
    section_type: ClassVar[type[Section]]
    # For a family whose experiments the user names: the config's key that holds them.
    listed_under: ClassVar[str] = ""
    # It is reported in our part, not with the paper's experiments.
    is_ours: ClassVar[bool] = True
    # Its lists that pick which cells are filled, and have no bearing on what is in them.
    coverage: ClassVar[tuple[str, ...]] = ()
    # Its keys that decide the contents of its data set's files, which sweeps share.
    describes_data: ClassVar[tuple[str, ...]] = ()
    # False where nothing is left to redraw in a second trial.
    has_trials = False
    trains_networks = False
    # For a sweep: the experiment that it repeats, whose departures from the protocol are its own.
    base: "BaseExperiment | None" = None

    # Its part of the config; and that with what it takes from elsewhere.
    given: Section
    resolved: Section

    def __init__(self, name: str, config: Config) -> None:
        self.name, self.config = name, config
        listing = getattr(config, self.listed_under) if self.listed_under else vars(config)
        self.given = listing[name]
        self.resolved = self.resolve()

    @property
    def original(self) -> "BaseExperiment | None":
        """The one whose settings hold where its own section names none."""
        return None

    def resolve(self) -> Any:
        return self.given

    @classmethod
    def completed(cls, name: str, written: Layer, defaults: Layer, will_run: bool) -> Layer:
        """For a family that is `listed_under` a key: one section, with its defaults filled in."""
        return written

    @classmethod
    def builds_on(cls, written: Layer) -> list[str]:
        """For such a family: the experiments whose sections one of its own needs."""
        return []

    @property
    def dataset(self) -> Dataset | None:
        return None

    @property
    def archives(self) -> Sequence[Archive]:
        """Every file that it downloads."""
        return self.dataset.archives if self.dataset else ()

    def load_dataset(self) -> Parts:
        return download(self.dataset.name, self.config.sources) if self.dataset else {}

    @property
    def inputs(self) -> Dataset | None:
        """Its data set as its methods see it."""
        return self.dataset

    def load_inputs(self) -> Parts:
        return self.load_dataset()

    def with_settings(self, settings: Layer) -> Layer:
        """A layer of config that changes its part."""
        own = {self.name: settings}
        return {self.listed_under: own} if self.listed_under else own

    @abstractmethod
    def check(self) -> None:
        """Raise a `UserError` for what its fields' types cannot tell."""


class Study(BaseExperiment):
    """It has no methods or trials. One job writes its results, to `<name>.csv`."""

    cost: ClassVar[Cost]

    @abstractmethod
    def measure(self) -> Iterable[Mapping[str, object]]: ...


@dataclass(frozen=True)
class Task(ABC):
    """One row of an experiment's table. Equal names mean equal tasks."""

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    def seeded_as(self) -> str:
        """The name under which tasks share their seeds."""
        return self.name

    @property
    def changes(self) -> Layer:
        """How its settings differ from its experiment's."""
        return {}


TaskT = TypeVar("TaskT", bound=Task, default=Any)


class Repeated(Section):
    methods: Names
    max_trials: OrNull[Count]
    trials_per_job: Count


class Rating(NamedTuple):
    confidence: Arrays
    # The classifiers that gave them, if any did.
    auxiliary: Fitted | None = None


class Experiment(BaseExperiment, Generic[TaskT]):
    """Each of its methods is fitted to each of its tasks, in each trial."""

    # The module in `methods.learners` that minimises an objective. It decides which methods apply.
    learner: ClassVar[str]
    # Its trials have validation positives, on which a method can select.
    has_validation: ClassVar[bool] = False
    has_trials = True

    resolved: Repeated

    def __init__(self, name: str, config: Config) -> None:
        super().__init__(name, config)
        # For a member of another experiment, these say where its work and its rows go.
        self.folder, self.rows_of, self.task_suffix = name, name, ""

    @property
    def members(self) -> list["Experiment"]:
        """Those whose rules make its rows."""
        return [self]

    # What a family says of its tasks.

    @abstractmethod
    def list_tasks(self) -> list[TaskT]: ...

    @abstractmethod
    def only(self, task: TaskT) -> Layer:
        """The settings that narrow this experiment to one task."""

    def confidence_task(self, task: TaskT) -> TaskT:
        """The one whose confidences it shares."""
        return task

    def model_task(self, task: TaskT, method: str) -> TaskT:
        """The one whose models of that method it shares."""
        return self.confidence_task(task) if method == AUXILIARY else task

    @abstractmethod
    def split_record(self, task: TaskT) -> Recorded:
        """All that decides its data."""

    @abstractmethod
    def confidence_spec(self, task: TaskT, trials: Trials) -> Spec: ...

    # What its rules do through files, in memory: for `pconf trials`.

    @abstractmethod
    def training_data(self, task: TaskT, trials: Trials, classes: ClassFolder) -> TrainingData:
        """Both classes, with no confidences yet. `classes` holds its `inputs`."""

    @abstractmethod
    def rate(
        self, task: TaskT, trials: Trials, classes: ClassFolder, runtime: Runtime
    ) -> Rating: ...

    @abstractmethod
    def test_data(self, task: TaskT, trials: Trials, classes: ClassFolder) -> list[Sample]: ...

    # The rest follows.

    @property
    def trials(self) -> int:
        return min(self.config.trials, self.resolved.max_trials or self.config.trials)

    @property
    def trial_numbers(self) -> range:
        first = self.config.first_trial if self.has_trials else 0
        return range(first, first + self.trials)

    @cached_property
    def tasks(self) -> list[str]:
        return [task.name for task in self.list_tasks()]

    def task(self, name: str) -> TaskT:
        """One of `tasks`, or one under whose name they share something."""
        return self._tasks_by_name[name]

    def shared_tasks(self, task: TaskT) -> list[TaskT]:
        return [self.confidence_task(task), *(self.model_task(task, m) for m in self.methods)]

    @cached_property
    def _tasks_by_name(self) -> dict[str, TaskT]:
        return {t.name: t for task in self.list_tasks() for t in (task, *self.shared_tasks(task))}

    @property
    def methods(self) -> list[str]:
        return list(self.resolved.methods)

    @property
    def table_methods(self) -> list[str]:
        """The paper's tables keep to the paper's methods."""
        return [name for name in self.methods if self.is_ours or name in PAPER_METHODS]

    @property
    def compared_methods(self) -> list[str]:
        """Those that are set against the baseline, in a table of their own."""
        return [
            name
            for name in self.methods
            if name in self.config.own_methods or name not in self.table_methods
            if name != self.config.statistics.baseline
        ]

    def method(self, name: str) -> MethodClass:
        return self._applying[name]

    @cached_property
    def _applying(self) -> dict[str, MethodClass]:
        files = own_method_files(self.config)
        found = (find_method(n, self.learner, files.get(n)) for n in [*method_names(), *files])
        return {method.name: method for method in found if method}

    def offered(self, task: TaskT) -> Layer:
        """The values from which each step's spec takes those that it names."""
        settings = self.resolved.changed(task.changes) if task.changes else self.resolved
        return {"seed": self.config.seed, "precision": self.config.precision} | settings.layer()

    def identity(self, task: TaskT, trials: Sequence[int]) -> Layer:
        return {"experiment": self.name, "task": task.seeded_as, "trials": trials}

    def method_spec(self, task: TaskT, name: str, **more: object) -> MethodSpec:
        offered, method = self.offered(task), self.method(name)
        if not method.file:
            return method.spec(offered | offered.get(name, {}) | more)
        assert issubclass(method.declared, OwnFile)
        own, grid = self._own_keys(name), self.config.tune.get(name, {})
        overrides = method.declared.overrides
        if self.config.statistics.shared_start:
            more = more | {"seeded_as": self.config.statistics.baseline}

        def with_keys(keys: Layer) -> MethodSpec:
            return method.spec(offered | overrides(keys) | {"own": keys} | more)

        if not grid:
            return with_keys(own)
        choices = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
        candidates = {choice_name(choice): with_keys(own | choice).settings for choice in choices}
        spec = with_keys({key: value for key, value in own.items() if key not in grid})
        return spec.model_copy(
            update={"settings": spec.settings | {"tune": grid}, "candidates": candidates}
        )

    def _own_keys(self, name: str) -> Layer:
        own, file = self.config.own_methods[name].layer(), self.method(name).file
        assert file
        del own["file"]
        if not any("label" in function.arguments for function in functions_of(file).values()):
            own.pop("label", None)
        return own

    def train_spec(self, task: TaskT, method: str, trials: Trials) -> TrainSpec:
        """For a `model_task`."""
        spec = self.method_spec(task, method)
        return TrainSpec(**self.identity(task, trials), seed=self.config.seed, method=spec)

    def evaluate_spec(self, task: TaskT, method: str, trials: Trials) -> EvaluateSpec:
        return EvaluateSpec(
            experiment=self.rows_of,
            task=task.name + self.task_suffix,
            trials=trials,
            method=self.method_spec(task, method),
            settings=self.trial_settings(task.name, method),
            balances=self.balances_test(task),
        )

    def balances_test(self, task: TaskT) -> bool:
        """Whether its test classes differ in size, and are weighted to count the same."""
        return False

    def trial_settings(self, task_name: str, method: str) -> dict[str, Recorded]:
        """Everything that decides a row's accuracy, by stage: its `settings` column."""
        task = self.task(task_name)
        train = {"seed": self.config.seed} | self.method_spec(task, method).settings
        stages = {"split": self.split_record(task), "train": train}
        if "confidence" in self.method(method).needs:
            stages["confidence"] = self.confidence_spec(task, ()).recorded()
        return stages

    def can_use(self, task: TaskT, method: str) -> bool:
        """Whether the method suits its learner, and it has each setting that the method reads."""
        try:
            return method in self._applying and bool(self.method_spec(task, method))
        except ValidationError:
            return False

    def check(self) -> None:
        if not (tasks := self.list_tasks()):
            raise UserError(
                f"{self.name} has no task: list more values, or classes that make a pair"
            )
        for name in self.config.own_methods.keys() & self.methods:
            self._check_own(name, tasks[0])
        if not all(self.can_use(tasks[0], method) for method in self.methods):
            usable = [method for method in self._applying if self.can_use(tasks[0], method)]
            require_known(f"{self.name} method", self.methods, usable)

    def _check_own(self, name: str, task: TaskT) -> None:
        method, grid = self.method(name), self.config.tune.get(name, {})
        assert method.file and issubclass(method.declared, OwnFile)
        if (grid or method.uses_autograd) and not self.has_validation:
            raise UserError(
                f"{name} chooses on validation positives, and {self.name} has none: take it off "
                f"{self.name}.methods, or write it with weights or fit, and without tune"
            )
        method.declared.check_keys(name, method.file, [*self._own_keys(name), *grid])
        try:
            self.method_spec(task, name)
        except ValidationError as error:
            raise UserError(f"own_methods.{name}.{explain(error)}") from None


def own_method_files(config: Config) -> dict[str, Path]:
    return {name: own_method_file(name, own.file) for name, own in config.own_methods.items()}


def require_known(what: str, names: Iterable[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise UserError(unknown(what, name, known))
