"""Training any module, with any loss and optimiser, under autograd.

It takes the stacked trainer's problems, draws the same batches, and selects in the same way.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from pconflearn.core.errors import UserError
from pconflearn.core.scaling import Scaling
from pconflearn.core.seeds import seed_globally
from pconflearn.nn.epochs import Checkpoint, train_in_turn
from pconflearn.nn.modules import loaded
from pconflearn.nn.problems import Problem, Schedule, epoch_rng, scaled
from pconflearn.nn.selection import BestEpoch, History
from pconflearn.nn.torch_internals import BatchNorm

_ROWS_PER_PASS = 250

# From the shape of one input, channels first, and the trial's seed.
Network = Callable[[tuple[int, ...], int], nn.Module]


@dataclass(frozen=True)
class Recipe:
    network: Network
    # From the logits and the rows' targets, to one loss a row.
    loss: Callable[[Tensor, Tensor], Tensor]
    # From the parameters and the weight decay.
    optimizer: Callable[[Iterator[nn.Parameter], float], torch.optim.Optimizer]
    # A step descends the sum of the batch's losses, not their mean.
    is_summed: bool = False


def adam(
    parameters: Iterator[nn.Parameter], weight_decay: float, learning_rate: float = 0.001
) -> torch.optim.Optimizer:
    """The protocol's optimiser for networks."""
    return torch.optim.Adam(parameters, learning_rate, weight_decay=weight_decay, fused=True)


def train(
    recipe: Recipe,
    problems: Sequence[Problem],
    schedule: Schedule,
    device: torch.device,
    checkpoint: Checkpoint | None = None,
) -> list[list[History]]:
    """For each problem, its networks in the order of the weight decays."""
    starts = [
        partial(ModuleTraining, recipe, problem, schedule, decay, device)
        for problem in problems
        for decay in schedule.weight_decays
    ]
    if checkpoint:
        checkpoint = replace(checkpoint, key=f"{checkpoint.key} {device.type}")
    return train_in_turn(starts, len(schedule.weight_decays), checkpoint)


def infer(
    network: Network,
    parameters: Sequence[NDArray[Any]],
    scaling: Scaling,
    inputs: NDArray[Any],
    device: torch.device,
) -> NDArray[np.float32]:
    """One logit a row."""
    module, keeps_order = _built(network, inputs, seed=0)
    rows = _channels_first(inputs, scaling, device, keeps_order)
    return _scores(loaded(module, parameters).to(device), rows).cpu().numpy()


class ModuleTraining:
    def __init__(
        self,
        recipe: Recipe,
        problem: Problem,
        schedule: Schedule,
        weight_decay: float,
        device: torch.device,
    ) -> None:
        self._recipe, self._problem, self._batch_size = recipe, problem, schedule.batch_size
        module, keeps_order = _built(recipe.network, problem.inputs, problem.seed)
        self._module = module.to(device)
        self._inputs = _channels_first(problem.inputs, problem.scaling, device, keeps_order)
        self._targets = torch.tensor(problem.targets, dtype=torch.float32, device=device)
        if problem.validation:
            held_out = problem.validation.inputs
            self._held_out = _channels_first(held_out, problem.scaling, device, keeps_order)
        self._optimizer = recipe.optimizer(self._module.parameters(), weight_decay)
        if not isinstance(self._optimizer, torch.optim.Optimizer):
            raise UserError(
                f"optimizer returned a {type(self._optimizer).__name__}: return an optimiser, "
                "such as torch.optim.SGD(parameters, lr=0.01)"
            )
        self.epoch = 0
        self.histories = [History(weight_decay, schedule.epochs, schedule.rules)]

    def run_epoch(self) -> None:
        self.epoch += 1
        rng, (history,) = epoch_rng(self._problem.seed, self.epoch), self.histories
        order = rng.permutation(len(self._inputs))
        # For dropout, so that a checkpoint needs no generator's state.
        seed_globally(int(rng.integers(2**32)))
        self._module.train()
        seen = torch.cat([self.step(rows) for rows in self._batches(order)])
        if validation := self._problem.validation:
            training_scores = np.empty(len(order), np.float32)
            training_scores[order] = seen.cpu().numpy()
            scores = _scores(self._module, self._held_out).cpu().numpy()
            history.add(validation.measure(scores[None], training_scores[None])[0], self._copy)
        elif self.epoch == history.epochs:
            history.kept = dict.fromkeys(history.rules, BestEpoch(self.epoch, self._copy()))

    def step(self, rows: Tensor) -> Tensor:
        """Gives the rows' logits."""
        inputs, targets = _rows_of(self._inputs, rows), self._targets.index_select(0, rows)
        seen = []

        # A closure, as L-BFGS needs.
        def objective() -> Any:
            self._optimizer.zero_grad()
            logits = _logits(self._module, inputs)
            losses = self._recipe.loss(logits, targets)
            if not isinstance(losses, Tensor) or losses.shape != logits.shape:
                raise UserError(
                    f"loss gave {_described(losses)} for {len(rows)} rows: return a tensor with "
                    "one value a row, and take no mean"
                )
            value = losses.sum() if self._recipe.is_summed else losses.mean()
            value.backward()
            seen.append(logits.detach())
            return value

        self._optimizer.step(objective)
        return seen[0].float()

    def state(self) -> Any:
        return self._module.state_dict(), self._optimizer.state_dict()

    def restore(self, state: Any) -> None:
        self._module.load_state_dict(state[0])
        self._optimizer.load_state_dict(state[1])

    def _batches(self, order: NDArray[np.int64]) -> list[Tensor]:
        batches = list(torch.from_numpy(order).to(self._inputs.device).split(self._batch_size))
        if len(batches[-1]) == 1 and any(isinstance(m, BatchNorm) for m in self._module.modules()):
            batches[-2:] = [torch.cat(batches[-2:])]  # one row has no variance
        return batches

    def _copy(self) -> list[Tensor]:
        return [tensor.clone() for tensor in self._module.state_dict().values()]


def _built(network: Network, inputs: NDArray[Any], seed: int) -> tuple[nn.Module, bool]:
    """On the CPU, so that every device starts alike. Also, whether it runs channels-last."""
    seed_globally(seed)
    example = torch.zeros(2, *inputs.shape[1:]).movedim(-1, 1)
    module = network(tuple(example.shape[1:]), seed)
    if not isinstance(module, nn.Module):
        raise UserError(f"network returned a {type(module).__name__}: return a torch.nn.Module")
    _scores(module.cpu(), example.contiguous())  # gives lazy layers their weights
    # That order in memory makes convolutions much quicker, but a module that calls `view` on
    # its activations fails on it.
    try:
        _scores(module, example)
    except RuntimeError:
        return module, False
    return module, True


def _channels_first(
    inputs: NDArray[Any], scaling: Scaling, device: torch.device, keeps_order: bool
) -> Tensor:
    """With `keeps_order`, the channels stay last in memory."""
    rows = scaled(inputs, scaling, device).movedim(-1, 1)
    return rows if keeps_order else rows.contiguous()


def _rows_of(inputs: Tensor, rows: Tensor) -> Tensor:
    """In the same order in memory, which `index_select` alone would not keep."""
    flat = inputs.as_strided((len(inputs), inputs[0].numel()), (inputs[0].numel(), 1))
    return flat.index_select(0, rows).as_strided((len(rows), *inputs.shape[1:]), inputs.stride())


@torch.no_grad()
def _scores(module: nn.Module, inputs: Tensor) -> Tensor:
    module.eval()
    return torch.cat([_logits(module, rows) for rows in inputs.split(_ROWS_PER_PASS)]).float()


def _logits(module: nn.Module, inputs: Tensor) -> Tensor:
    outputs = module(inputs)
    if not isinstance(outputs, Tensor) or outputs.numel() != len(inputs):
        raise UserError(
            f"the network gave {_described(outputs)} for {len(inputs)} rows: end it with one "
            "output a row, as torch.nn.Linear(width, 1) does"
        )
    return outputs.reshape(-1)


def _described(value: Any) -> str:
    is_tensor = isinstance(value, Tensor)
    return f"the shape {tuple(value.shape)}" if is_tensor else f"a {type(value).__name__}"
