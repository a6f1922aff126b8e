"""The training of one stack, an epoch at a time."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from pconflearn.nn.architectures import Architecture, initial_parameters
from pconflearn.nn.problems import Problem, Schedule, epoch_rng, scaling_tensor
from pconflearn.nn.selection import BestEpoch, History
from pconflearn.nn.stacked.adam import StackedAdam
from pconflearn.nn.stacked.graphs import StepGraph
from pconflearn.nn.stacked.losses import Loss
from pconflearn.nn.stacked.stack import Stack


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
            self.stack.parameters,
            schedule.learning_rate,
            schedule.weight_decays,
            self.stack.compiles,
        )
        # The problems' rows lie end to end, so that one lookup gathers every group's batch.
        # They are scaled a batch at a time, as floats would take four times the memory.
        self._inputs = _joined([problem.inputs for problem in problems]).to(device)
        scalings = [scaling_tensor(p.scaling, p.inputs.shape[1:], device) for p in problems]
        self._offsets, self._scales = torch.stack(scalings, dim=1).unsqueeze(2)
        self._scaled_rows: Callable[[Tensor], Tensor] | None = None
        if self.stack.compiles:
            from pconflearn.nn.stacked.kernels.batches import ScaledRows

            self._scaled_rows = ScaledRows(self._inputs, self._offsets, self._scales)
        targets = np.concatenate([problem.targets for problem in problems])
        self._targets = torch.tensor(targets, dtype=torch.float32, device=device)
        self._validations = [p.validation for p in problems if p.validation]
        if self._validations:
            held_out = _joined([validation.inputs for validation in self._validations])
            self._validation_inputs = held_out.to(device).unflatten(0, (len(problems), -1))
        hidden = sum(layer.outputs for layer in architecture if layer.is_hidden_dense)
        self._kept_units = torch.ones(
            len(self._inputs), hidden if schedule.dropout else 0, dtype=torch.bool, device=device
        )
        self._graph = StepGraph() if device.type == "cuda" else None
        # The first output of each network, on each row of the latest batch.
        self._scores = torch.empty(
            len(problems), self.stack.members, schedule.batch_size, 1, device=device
        )
        self.epoch = 0
        self.histories = [
            History(decay, schedule.epochs, schedule.rules)
            for _ in problems
            for decay in schedule.weight_decays
        ]

    def run_epoch(self) -> None:
        self.epoch += 1
        orders = self._shuffle()
        firsts = len(self._problems[0].inputs) * np.arange(len(orders))[:, None]
        all_rows = torch.from_numpy(firsts + orders).to(self._device)
        seen = []
        for rows in all_rows.split(self._schedule.batch_size, dim=1):
            if self._graph:
                self._graph.run(self.step_and_keep_scores, rows)
                outputs = self._scores[:, :, : rows.shape[1]]
            else:
                outputs = self.step(rows)
            seen.append(outputs.select(3, 0).clone())
        if self._validations:
            self._validate(torch.cat(seen, dim=2), orders)
        elif self.epoch == self._schedule.epochs:
            for network, history in enumerate(self.histories):
                kept = BestEpoch(self.epoch, self.stack.copy_network(network))
                history.kept = dict.fromkeys(history.rules, kept)

    def _shuffle(self) -> NDArray[np.int64]:
        size = len(self._problems[0].inputs)
        orders = []
        for group, problem in enumerate(self._problems):
            rng = epoch_rng(problem.seed, self.epoch)
            orders.append(rng.permutation(size))
            if self._schedule.dropout:
                kept = self._kept_units[group * size : (group + 1) * size]
                draws = rng.random(tuple(kept.shape), dtype=np.float32)
                kept.copy_(torch.from_numpy(draws >= self._schedule.dropout))
        return np.stack(orders)

    def step_and_keep_scores(self, rows: Tensor) -> None:
        """A graph can only write into tensors that stay."""
        self._scores[:, :, : rows.shape[1]] = self.step(rows)[..., :1]

    def step(self, rows: Tensor) -> Tensor:
        """`rows` is [group, row], counted through all the problems. Gives their outputs."""
        flat_rows = rows.flatten()

        def batch(tensor: Tensor) -> Tensor:
            return tensor.flatten(1).index_select(0, flat_rows).view(*rows.shape, *tensor.shape[1:])

        inputs = self._scaled_rows(rows) if self._scaled_rows else self._scaled(batch(self._inputs))
        rate = self._schedule.dropout
        dropout = batch(self._kept_units) / (1 - rate) if rate else None
        outputs, traces = self.stack.forward(inputs, dropout)
        slopes = self._loss(outputs, inputs, batch(self._targets))
        self._adam.step(self.stack.backward(traces, slopes.div_(rows.shape[1])))
        return outputs

    def _scaled(self, inputs: Tensor) -> Tensor:
        return inputs.to(torch.float32, copy=True).sub_(self._offsets).div_(self._scales)

    def _validate(self, seen: Tensor, orders: NDArray[np.int64]) -> None:
        scores = self.stack.infer(self._validation_inputs, self._scaled)[..., 0].cpu().numpy()
        shuffled = seen.cpu().numpy()
        for group, validation in enumerate(self._validations):
            training_scores = np.empty_like(shuffled[group])
            training_scores[:, orders[group]] = shuffled[group]
            measured = validation.measure(scores[group], training_scores)
            for network, measures in enumerate(measured, start=group * self.stack.members):
                self.histories[network].add(measures, partial(self.stack.copy_network, network))

    def state(self) -> list[Tensor]:
        return self.stack.parameters + self._adam.state

    def restore(self, state: list[Tensor]) -> None:
        for tensor, saved in zip(self.state(), state, strict=True):
            tensor.copy_(saved)


def _joined(arrays: Sequence[NDArray[Any]]) -> Tensor:
    """A lone array is not copied."""
    return torch.from_numpy(
        np.concatenate(arrays) if arrays[1:] else np.require(arrays[0], None, ["C", "W"])
    )
