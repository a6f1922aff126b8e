"""Scoring each trial's model on the test data: one row a trial."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from pconflearn.core.files import write_text
from pconflearn.experiments.datasets.samples import Sample
from pconflearn.experiments.datasets.spec import Recorded, Spec, Step
from pconflearn.experiments.methods.models import Fitted
from pconflearn.experiments.methods.registry import MethodSpec
from pconflearn.experiments.methods.runtime import Runtime
from pconflearn.experiments.methods.scores import score


class EvaluateSpec(Step):
    method: MethodSpec
    # Everything that decides a row's accuracy, by stage.
    settings: dict[str, Recorded]
    # The accuracy counts each class for half.
    balances: bool = False


class TrialRow(Spec):
    """docs/interface.md explains each. A fit that diverged has no scores."""

    experiment: str
    task: str
    method: str
    trial: int
    status: Literal["ok", "diverged"]
    accuracy: float | None = None
    balanced_accuracy: float | None = None
    auc: float | None = None
    positive_rate: float | None = None
    epoch: int | None
    weight_decay: float | None
    ties: int | None
    tuned: str | None
    seed: int
    seconds: float
    precision: str
    hardware: str
    commit: str
    code: str
    settings: str
    # Each epoch's losses, by name. They go to a file of their own.
    curves: dict[str, list[float]]


def evaluate(
    spec: EvaluateSpec, fitted: Fitted, tests: Sequence[Sample], runtime: Runtime
) -> list[TrialRow]:
    method, rule = spec.method.build(runtime), str(spec.method.settings.get("tie_break"))
    rows = []
    for trial, test in zip(spec.trials, tests, strict=True):
        model = fitted.models[trial].by_rule.get(rule, fitted.models[trial])
        measured = {}
        if not model.diverged:
            # On the CPU, so that a model's row does not depend on where it is evaluated.
            scores = method.predict(model, test.inputs, Runtime())
            if np.isfinite(scores).all():
                measured = score(scores, test.is_positive)._asdict()
                if spec.balances:
                    measured["accuracy"] = measured["balanced_accuracy"]
        rows.append(
            TrialRow(
                experiment=spec.experiment,
                task=spec.task,
                method=spec.method.name,
                trial=trial,
                status="ok" if measured else "diverged",
                epoch=model.epoch,
                weight_decay=model.weight_decay,
                ties=model.ties,
                tuned=model.tuned,
                settings=json.dumps(spec.settings, sort_keys=True, separators=(",", ":")),
                curves={k: [float(f"{x:.5g}") for x in v] for k, v in model.curves.items()},
                **measured,
                **fitted.records[trial],
            )
        )
    return rows


def save_rows(path: Path, rows: Sequence[TrialRow]) -> None:
    write_text(path, json.dumps([row.model_dump() for row in rows]))
