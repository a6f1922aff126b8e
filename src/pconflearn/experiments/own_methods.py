"""A researcher's own method: one file, as docs/own-method.md describes."""

import ast
import pickle
import sys
from collections.abc import Sequence
from functools import cache
from importlib import util
from pathlib import Path
from types import ModuleType
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from pconflearn.errors import UserError
from pconflearn.experiments.job import Settings
from pconflearn.experiments.models import Model
from pconflearn.experiments.planning.project import PROJECT
from pconflearn.experiments.runtime import Runtime
from pconflearn.experiments.samples import Sample, Trial
from pconflearn.logits import Floats
from pconflearn.risk import RiskWeights

# Within a run's copy of the code.
COPY = "own_methods/{name}.py"


class OwnMethod:
    # Whatever the file says: it is never given negatives.
    NEEDS: ClassVar = {"confidence"}

    def __init__(self, name: str, file: str) -> None:
        self._name, self._file = name, file
        copy = PROJECT / COPY.format(name=name)
        self.path = copy if copy.exists() else Path(file).expanduser().absolute()
        # Read, not imported: planning must not need the packages that it uses.
        functions = _function_names(self.path)
        self.is_objective = "fit" not in functions
        if not ({"weights"} if self.is_objective else {"fit", "predict"}) <= functions:
            raise UserError(
                f"{file} is not a method: define weights(sample), or both "
                "fit(train, validation, seed) and predict(model, inputs)"
            )

    def weights(self, sample: Sample, settings: Settings) -> RiskWeights:
        pair = self._module().weights(sample, **settings["own"])
        if not (isinstance(pair, tuple | list) and len(pair) == 2):
            raise UserError(f"weights in {self._file} must return two arrays: positive, negative")
        rows = len(sample.inputs)
        whole = (np.full(rows, side) if np.ndim(side) == 0 else side for side in pair)
        return RiskWeights(*(self._one_a_row(side, rows, "weights") for side in whole))

    def fit(self, trials: Sequence[Trial], settings: Settings, runtime: Runtime) -> list[Model]:
        models = []
        for trial in trials:
            # Small enough for any library's generator.
            seed = trial.seed % 2**31
            fitted = self._module().fit(trial.train, trial.validation, seed, **settings["own"])
            try:
                stored = pickle.dumps(fitted)
            except (pickle.PicklingError, AttributeError, TypeError) as error:
                raise UserError(
                    f"cannot store what fit in {self._file} returned ({error}): return arrays, or "
                    "objects of classes that are defined at the top level of a file"
                ) from error
            models.append(Model({"pickled": np.frombuffer(stored, np.uint8)}))
        return models

    def predict(
        self, model: Model, inputs: NDArray[Any], settings: Settings, runtime: Runtime
    ) -> Floats:
        predict = self._module().predict  # first, as the stored object may be of its classes
        scores = predict(pickle.loads(model.arrays["pickled"].tobytes()), inputs)
        return self._one_a_row(scores, len(inputs), "predict")

    def _one_a_row(self, values: Any, rows: int, function: str) -> Floats:
        if np.shape(values) not in ((rows,), (rows, 1)):
            raise UserError(
                f"{function} in {self._file} gave the shape {np.shape(values)} for {rows} rows: "
                "return one number for each row"
            )
        return np.asarray(values, dtype=np.float64).ravel()

    def _module(self) -> ModuleType:
        name = f"pconf_own_method_{self._name}"
        if getattr(sys.modules.get(name), "__file__", None) != str(self.path):
            spec = util.spec_from_file_location(name, self.path)
            assert spec and spec.loader
            sys.modules[name] = util.module_from_spec(spec)
            # From the source itself, so that no stale bytecode is read, and none is written.
            exec(compile(self.path.read_bytes(), self.path, "exec"), vars(sys.modules[name]))
        return sys.modules[name]


@cache
def _function_names(path: Path) -> set[str]:
    try:
        tree = ast.parse(path.read_bytes(), filename=path.name)
    except (OSError, SyntaxError, ValueError) as error:
        reason = error.strerror if isinstance(error, OSError) else error
        raise UserError(
            f"cannot read the method {path} ({reason}): mend it, or its path"
        ) from error
    return {node.name for node in tree.body if isinstance(node, ast.FunctionDef)}
