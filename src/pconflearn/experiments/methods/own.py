"""A researcher's own method: one file, as docs/own-method.md describes."""

import io
import pickle
import zlib
from collections.abc import Callable, Collection, Sequence
from functools import partial
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from pconflearn.core.errors import UserError
from pconflearn.core.logits import Floats
from pconflearn.core.risk import RiskWeights
from pconflearn.core.seeds import seed_globally
from pconflearn.core.wording import unknown
from pconflearn.experiments.datasets.samples import Sample, Trial
from pconflearn.experiments.datasets.spec import Recorded
from pconflearn.experiments.methods.autograd import AutogradMethod, Parts
from pconflearn.experiments.methods.base import Method, Objective
from pconflearn.experiments.methods.models import Model
from pconflearn.experiments.methods.own_file import functions_of, module_of
from pconflearn.experiments.methods.runtime import Runtime

_PARTS = ("network", "loss", "optimizer")
# The experiment's settings that a method of parts may set for itself.
SCHEDULE_KEYS = ("epochs", "batch_size", "learning_rate", "weight_decays")


class OwnFile(Method):
    """Its needs are the usual ones, whatever the file says: it is never given negatives."""

    file: ClassVar[Path]

    # Its keys in the config.
    own: Recorded
    # The method whose seeds it takes, and so whose starting weights and batches.
    seeded_as: str = ""

    @classmethod
    def overrides(cls, own: Recorded) -> Recorded:
        """Those of its keys that replace the experiment's settings."""
        return {}

    @classmethod
    def check_keys(cls, keys: Collection[str]) -> None:
        functions = [
            f for called, f in functions_of(cls.file).items() if called in cls._given_keys()
        ]
        for key in set(keys) - cls.overrides(dict.fromkeys(keys)).keys():
            if not any(function.takes(key) for function in functions):
                known = sorted({argument for f in functions for argument in f.arguments})
                raise UserError(f"no function of {cls.name} takes it: {unknown('key', key, known)}")

    @classmethod
    def _given_keys(cls) -> tuple[str, ...]:
        """The functions that are given its keys."""
        return ("weights", *_PARTS)

    def function(self, name: str) -> Callable[..., Any]:
        """With those of the method's keys that its signature names."""
        signature = functions_of(self.file)[name]
        keys = {key: value for key, value in self.own.items() if signature.takes(key)}
        return partial(getattr(module_of(self.name, self.file), name), **keys)

    def weights(self, sample: Sample) -> RiskWeights:
        weights = self.function("weights")
        # By the sample, which may be weighed more than once.
        seed_globally(zlib.crc32(sample.confidence_logit.tobytes()))
        pair = weights(sample)
        if not (isinstance(pair, tuple | list) and len(pair) == 2):
            raise UserError(
                f"weights of the method {self.name} must return two arrays: positive, negative"
            )
        rows = len(sample.inputs)
        whole = (np.full(rows, side) if np.ndim(side) == 0 else side for side in pair)
        return RiskWeights(*(self.one_a_row(side, rows, "weights") for side in whole))

    def one_a_row(self, values: Any, rows: int, function: str) -> Floats:
        if np.shape(values) not in ((rows,), (rows, 1)):
            raise UserError(
                f"{function} of the method {self.name} gave the shape {np.shape(values)} for "
                f"{rows} rows: return one number for each row"
            )
        return np.asarray(values, dtype=np.float64).ravel()


class OwnObjective(OwnFile, Objective):
    pass


class OwnParts(OwnFile, AutogradMethod):
    @classmethod
    def overrides(cls, own: Recorded) -> Recorded:
        return {key: own[key] for key in SCHEDULE_KEYS if key in own}

    def parts(self) -> Parts:
        functions = {
            name: self.function(name) for name in _PARTS if name in functions_of(self.file)
        }
        weigh = self.weights if "weights" in functions_of(self.file) else None
        return Parts(**functions, weigh=weigh)


class OwnFitter(OwnFile):
    @classmethod
    def _given_keys(cls) -> tuple[str, ...]:
        return ("fit",)

    def fit(self, trials: Sequence[Trial], runtime: Runtime) -> list[Model]:
        fit, models = self.function("fit"), []
        for trial in trials:
            # Small enough for any library's generator.
            seed = trial.seed % 2**31
            seed_globally(seed, imports_torch=True)
            fitted = fit(trial.train, trial.validation, seed)
            try:
                stored = pickle.dumps(fitted)
            except (pickle.PicklingError, AttributeError, TypeError) as error:
                raise UserError(
                    f"cannot store what fit of the method {self.name} returned ({error}): return "
                    "arrays, or objects of classes that are defined at the top level of a file"
                ) from error
            models.append(Model({"pickled": np.frombuffer(stored, np.uint8)}))
        return models

    def predict(self, model: Model, inputs: NDArray[Any], runtime: Runtime) -> Floats:
        # First, as the stored object may be of the file's classes.
        predict = module_of(self.name, self.file).predict
        fitted = _AnywhereUnpickler(io.BytesIO(model.arrays["pickled"].tobytes())).load()
        seed_globally(0)
        return self.one_a_row(predict(fitted, inputs), len(inputs), "predict")


class _AnywhereUnpickler(pickle.Unpickler):
    """On a node with no GPU, it puts on the CPU what was fitted on one."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) in (("torch.storage", "_load_from_bytes"), ("torch", "device")):
            import torch

            if torch.cuda.is_available():
                return super().find_class(module, name)
            if name == "device":
                return lambda *_: torch.device("cpu")
            return lambda data: torch.load(io.BytesIO(data), "cpu", weights_only=False)
        return super().find_class(module, name)


def class_for(file: Path) -> type[OwnFile]:
    functions = functions_of(file)
    parts = functions.keys() & _PARTS
    if {"fit", "predict"} <= functions.keys():
        return OwnFitter
    if "fit" in functions or not (parts or "weights" in functions):
        raise UserError(
            f"{file} is not a method: define weights(sample); or any of network(input_shape), "
            "loss(logits, confidence) and optimizer(parameters); or both "
            "fit(train, validation, seed) and predict(model, inputs)"
        )
    if "weights" in functions and "loss" in parts:
        raise UserError(f"{file} has two objectives, weights and loss: remove or rename one")
    return OwnParts if parts else OwnObjective
