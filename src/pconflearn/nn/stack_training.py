"""The training of one stack, an epoch at a time."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor

from pconflearn.nn.adam import StackedAdam
from pconflearn.nn.architectures import Architecture
from pconflearn.nn.graphs import StepGraph
from pconflearn.nn.losses import Loss
from pconflearn.nn.problems import Problem, Schedule
from pconflearn.nn.stack import Stack, initial_parameters

# A network's best epoch so far: the fields of `Trained`, in types that a checkpoint can hold.
Record = dict[str, Any]


def epoch_rng(seed: int, epoch: int) -> np.random.Generator:
    """Draws an epoch's row order, then its dropout, so a checkpoint needs no generator state."""
    return np.random.default_rng([seed, epoch])


class StackTraining:
    """Trains one network for each problem and weight decay. The problems are of equal size."""

    def __init__(
        self,
        architecture: Architecture,
        loss: Loss,
        problems: Sequence[Problem],
        schedule: Schedule,
        device: torch.device,
    ) -> None:
        self._loss = loss
        self._problems = problems
        self._schedule = schedule
        self._device = device
        starts = [initial_parameters(architecture, problem.seed) for problem in problems]
        self.stack = Stack(architecture, starts, len(schedule.weight_decays), device)
        self._adam = StackedAdam(
            self.stack.parameters, schedule.learning_rate, schedule.weight_decays
        )
        # The problems' rows lie end to end, so that one lookup gathers every group's batch.
        self._inputs = torch.cat([p.scaling.apply(p.inputs, device) for p in problems])
        targets = np.concatenate([problem.targets for problem in problems])
        self._targets = torch.tensor(targets, dtype=torch.float32, device=device)
        self._validations = [p.validation for p in problems if p.validation]
        if self._validations:
            self._validation_inputs = torch.stack(
                [p.scaling.apply(p.validation.inputs, device) for p in problems if p.validation]
            )
        hidden = sum(layer.outputs for layer in architecture if layer.is_hidden_dense)
        self._kept_units = torch.ones(
            len(self._inputs), hidden if schedule.dropout else 0, dtype=torch.bool, device=device
        )
        self._graph = StepGraph() if device.type == "cuda" else None
        self.epoch = 0
        self.records: list[Record] = [
            {"parameters": None, "weight_decay": decay, "epoch": 0, "ranks": []}
            for _ in problems
            for decay in schedule.weight_decays
        ]

    def run_epoch(self) -> None:
        self.epoch += 1
        for rows in self._shuffle().split(self._schedule.batch_size, dim=1):
            if self._graph:
                self._graph.run(self._step, rows)
            else:
                self._step(rows)
        if self._validations:
            self._keep_best()
        elif self.epoch == self._schedule.epochs:
            for network in range(self.stack.networks):
                self._keep(network)

    def _shuffle(self) -> Tensor:
        size = len(self._problems[0].inputs)
        orders = []
        for group, problem in enumerate(self._problems):
            rng = epoch_rng(problem.seed, self.epoch)
            orders.append(group * size + rng.permutation(size))
            if self._schedule.dropout:
                kept = self._kept_units[group * size : (group + 1) * size]
                draws = rng.random(tuple(kept.shape), dtype=np.float32)
                kept.copy_(torch.from_numpy(draws >= self._schedule.dropout))
        return torch.from_numpy(np.stack(orders)).to(self._device)

    def _step(self, rows: Tensor) -> None:
        flat_rows = rows.flatten()

        def batch(tensor: Tensor) -> Tensor:
            return tensor.index_select(0, flat_rows).view(*rows.shape, *tensor.shape[1:])

        inputs = batch(self._inputs)
        rate = self._schedule.dropout
        dropout = batch(self._kept_units) / (1 - rate) if rate else None
        outputs, traces = self.stack.forward(inputs, dropout)
        slopes = self._loss(outputs, inputs, batch(self._targets))
        self._adam.step(self.stack.backward(traces, slopes.div_(rows.shape[1])))

    def _keep_best(self) -> None:
        scores = self.stack.infer(self._validation_inputs).flatten(0, 1)[..., 0].cpu().numpy()
        for network, record in enumerate(self.records):
            if not np.isfinite(scores[network]).all():
                continue
            rank = self._validations[network // self.stack.members].rank(
                self.epoch, scores[network]
            )
            if not np.isfinite(rank).all():
                continue
            if not record["ranks"] or rank < min(record["ranks"]):
                self._keep(network)
            record["ranks"].append(rank)

    def _keep(self, network: int) -> None:
        self.records[network].update(parameters=self.stack.copy_network(network), epoch=self.epoch)

    def state(self) -> dict[str, Any]:
        return {"epoch": self.epoch, "records": self.records, "tensors": self._tensors()}

    def restore(self, state: dict[str, Any]) -> None:
        self.epoch, self.records = state["epoch"], state["records"]
        for tensor, saved in zip(self._tensors(), state["tensors"], strict=True):
            tensor.copy_(saved)

    def _tensors(self) -> list[Tensor]:
        return self.stack.parameters + self._adam.state
