"""What a method is: a class whose fields name the experiment's settings that it reads.

Planning imports each method's file, so those import heavy libraries inside functions.
"""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

from numpy.typing import NDArray

from pconflearn.experiments.datasets.samples import Need, Trial
from pconflearn.experiments.datasets.spec import Spec
from pconflearn.experiments.methods.models import Model
from pconflearn.experiments.methods.runtime import Runtime


class BaseMethod(Spec):
    """Enough to be tested. Only the auxiliary classifier is no more than this."""

    needs: ClassVar[frozenset[Need]] = frozenset({"confidence"})
    # It applies to the experiments that have one of these learners; if none is named, to all.
    learners: ClassVar[tuple[str, ...]] = ()
    # It is trained by `nn.train`, and selected on validation positives.
    uses_autograd: ClassVar[bool] = False

    # `registry` sets these. Only a researcher's own method has a file.
    name: ClassVar[str]
    file: ClassVar[Path | None]

    @classmethod
    def mixins(cls, learner: str) -> tuple[type["BaseMethod"], ...]:
        """What it takes from the experiment, such as a model and an optimiser."""
        return ()

    @abstractmethod
    def predict(self, model: Model, inputs: NDArray[Any], runtime: Runtime) -> NDArray[Any]:
        """A score for each row, above 0 for a positive."""


class Method(BaseMethod):
    # The share of positives that it is told of the unlabelled rows, if it needs one.
    prior: float = 0.5

    @property
    def told_prior(self) -> float:
        return self.prior

    @abstractmethod
    def fit(self, trials: Sequence[Trial], runtime: Runtime) -> list[Model]: ...


class NetworkSettings(Spec):
    """How any of the protocol's networks is trained."""

    network: str
    scaling: str = "mixed"
    epochs: int
    batch_size: int
    learning_rate: float
    precision: str
