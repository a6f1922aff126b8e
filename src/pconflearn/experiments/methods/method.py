"""What a method is."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Protocol

from numpy.typing import NDArray

from pconflearn.experiments.datasets.samples import Need, Trial
from pconflearn.experiments.datasets.spec import Spec
from pconflearn.experiments.methods.models import Model
from pconflearn.experiments.methods.runtime import Runtime


class Method(Protocol):
    @property
    def needs(self) -> frozenset[Need]: ...

    def fit(self, trials: Sequence[Trial], runtime: Runtime) -> list[Model]: ...

    def predict(self, model: Model, inputs: NDArray[Any], runtime: Runtime) -> NDArray[Any]:
        """A score for each row, above 0 for a positive."""


class Declared(Spec):
    """A class in a method's file. Its fields name the experiment's settings that it reads.

    Planning imports these files, so they import heavy libraries inside functions.
    """

    needs: ClassVar[frozenset[Need]] = frozenset({"confidence"})
    # It applies to the experiments that have one of these learners; if none is named, to all.
    learners: ClassVar[tuple[str, ...]] = ()

    # It is trained by `nn.train`, and selected on validation positives.
    uses_autograd: ClassVar[bool] = False

    @classmethod
    def helpers(cls, learner: str) -> tuple[type[Spec], ...]:
        """What else it is made of, each with settings of its own."""
        return ()

    @abstractmethod
    def assembled(self, *helpers: Any) -> Method: ...


class Fitter(Declared):
    """A method that does its own fitting."""

    def assembled(self, *helpers: Any) -> Method:
        return self

    @abstractmethod
    def fit(self, trials: Sequence[Trial], runtime: Runtime) -> list[Model]: ...

    @abstractmethod
    def predict(self, model: Model, inputs: NDArray[Any], runtime: Runtime) -> NDArray[Any]: ...
