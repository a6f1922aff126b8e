"""The trainer for any module, held to the stacked one and to plain PyTorch."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch
from sklearn.linear_model import LogisticRegression
from torch import nn
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from pconflearn.core import risk
from pconflearn.core.errors import UserError
from pconflearn.core.logits import to_logit
from pconflearn.core.scaling import Scaling
from pconflearn.nn import PconfLoss, architectures
from pconflearn.nn import train as general
from pconflearn.nn.epochs import Checkpoint
from pconflearn.nn.modules import keep_gradients_channels_last, module_of
from pconflearn.nn.problems import Problem, Schedule, Validation
from pconflearn.nn.selection import choose
from pconflearn.nn.stacked import losses, trainer
from pconflearn.nn.stacked.stack_training import StackTraining
from pconflearn.nn.train import adam
from tests.helpers.devices import device

PCONF = PconfLoss().row_losses


__all__ = ["device"]


def problem_of(shape, rows):
    rng = np.random.default_rng(0)
    inputs, confidence = rng.normal(size=(2, rows, *shape)), rng.uniform(0.1, 1, (2, rows))
    training, held_out = (risk.pconf_weights(to_logit(r)) for r in confidence)
    validation = Validation(
        inputs[1],
        partial(risk.zero_one_risk, weights=held_out),
        partial(risk.logistic_risk, weights=held_out),
        partial(risk.logistic_risk, weights=training),
    )
    scaling = Scaling(*np.float32([[0.5], [2]]))
    return Problem(inputs[0], confidence[0], scaling, 7, validation), np.stack(training, axis=1)


def normed(shape, seed):
    layers = nn.LazyLinear(8), nn.BatchNorm1d(8), nn.Dropout(0.5), nn.Linear(8, 1)
    return nn.Sequential(nn.Flatten(), *layers)


@pytest.mark.parametrize(("network", "shape"), [("mlp", (4, 4, 3)), ("cnn", (32, 32, 3))])
def test_both_trainers_learn_and_select_the_same_network(device, network, shape):
    architecture = architectures.classifier(network, np.prod(shape))
    problem, weights = problem_of(shape, rows=10)
    schedule = Schedule(3, 4, 0.001, [1e-4, 1e-1])
    recipe = general.Recipe(lambda _, seed: module_of(architecture, seed), PCONF, adam)
    (ours,) = general.train(recipe, [problem], schedule, device)
    (stacked,) = trainer.train(
        architecture, losses.classification, [replace(problem, targets=weights)], schedule, device
    )
    np.testing.assert_allclose(*([h.measures for h in side] for side in (ours, stacked)), rtol=5e-3)
    chosen, expected = choose("loss", ours), choose("loss", stacked)
    assert chosen.epoch == expected.epoch
    assert chosen.history.weight_decay == expected.history.weight_decay
    rest = (chosen.parameters, problem.scaling, problem.inputs, device)
    np.testing.assert_allclose(
        general.infer(recipe.network, *rest), trainer.infer(architecture, *rest)[:, 0], atol=1e-5
    )


def test_an_optimiser_that_needs_a_closure_finds_logistic_regressions_answer(device):
    problem, weights = problem_of((3,), rows=200)
    recipe = general.Recipe(
        lambda shape, _: nn.Linear(*shape, 1), PCONF, lambda given, _: torch.optim.LBFGS(given)
    )
    unvalidated = replace(problem, validation=None)
    ((history,),) = general.train(recipe, [unvalidated], Schedule(3, 200, 0, [0]), device)
    inputs = (problem.inputs - 0.5) / 2
    expected = LogisticRegression(C=np.inf, tol=1e-8).fit(
        np.tile(inputs, (2, 1)), np.repeat([1, 0], 200), sample_weight=weights.T.ravel()
    )
    np.testing.assert_allclose(history.kept["loss"].parameters[0], expected.coef_, atol=1e-3)


def test_batch_norm_and_dropout_resume_to_the_same_bits_and_predict_as_selected(
    device, tmp_path, monkeypatch
):
    problem, _ = problem_of((2, 2, 1), rows=21)  # the last batch has one row
    arguments = (general.Recipe(normed, PCONF, adam), [problem], Schedule(4, 10, 0, [0]), device)
    ((unbroken,),) = general.train(*arguments)
    run_epoch, epochs = general.ModuleTraining.run_epoch, []

    def interrupted(training):
        epochs.append(torch.rand(1))  # other code draws in between
        if len(epochs) == 3:
            raise KeyboardInterrupt
        run_epoch(training)

    monkeypatch.setattr(general.ModuleTraining, "run_epoch", interrupted)
    checkpoint = Checkpoint(tmp_path / "progress", "key", interval_seconds=0)
    with pytest.raises(KeyboardInterrupt):
        general.train(*arguments, checkpoint)
    ((resumed,),) = general.train(*arguments, checkpoint)
    assert len(epochs) == 4 + 1
    assert resumed.measures == unbroken.measures

    epoch, parameters = resumed.kept["loss"]
    scores = general.infer(normed, parameters, problem.scaling, problem.validation.inputs, device)
    assert problem.validation.loss(scores) == pytest.approx(resumed.measures[epoch - 1].loss)


class Viewing(nn.Conv2d):
    def forward(self, inputs):
        return super().forward(inputs).view(len(inputs), -1)[:, 0]


def test_a_module_that_views_its_activations_learns_as_one_that_reshapes_them(device):
    class Reshaping(nn.Conv2d):
        def forward(self, inputs):
            return super().forward(inputs).flatten(1)[:, 0]

    def measures(kind):
        recipe = general.Recipe(lambda shape, _: kind(shape[0], 4, 2), PCONF, adam)
        problem, _ = problem_of((4, 5, 3), rows=10)
        return general.train(recipe, [problem], Schedule(2, 4, 0, [0]), device)[0][0].measures

    np.testing.assert_allclose(measures(Viewing), measures(Reshaping), rtol=1e-4)


@pytest.mark.parametrize("order", [torch.channels_last, torch.contiguous_format])
def test_a_flattened_images_gradient_keeps_its_values_and_takes_the_images_order(order):
    images = torch.randn(2, 3, 4, 5).contiguous(memory_format=order).requires_grad_()
    module, slopes = nn.Sequential(nn.Flatten(), nn.Flatten()), torch.randn(2, 60)
    keep_gradients_channels_last(module)
    (gradient,) = torch.autograd.grad(module(images), images, slopes)
    assert gradient.equal(slopes.view(images.shape))
    assert gradient.stride() == images.stride()


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"network": lambda *_: nn.Linear(3, 2)}, r"shape \(2, 2\).*one output a row"),
        ({"network": lambda *_: None}, "network returned a NoneType"),
        ({"loss": PconfLoss()}, "take no mean"),
        ({"optimizer": lambda *_: torch.optim.SGD}, "return an optimiser"),
    ],
)
def test_a_faulty_part_is_named(fault, message):
    recipe = replace(general.Recipe(normed, PCONF, adam), **fault)
    with pytest.raises(UserError, match=message):
        general.train(recipe, [problem_of((3,), 8)[0]], Schedule(1, 4, 0, [0]), torch.device("cpu"))


class OnTheDeviceAlone(TorchDispatchMode):
    """On the meta device a value cannot be read, so a wait for the device fails by itself."""

    operations = 0

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        tensors = [leaf for leaf in tree_leaves((args, kwargs)) if isinstance(leaf, torch.Tensor)]
        assert all(tensor.is_meta for tensor in tensors), f"{operation} has a tensor on the host"
        self.operations += 1
        return operation(*args, **kwargs or {})


def traced(step, rows):
    rows = torch.empty(rows, dtype=torch.int64, device="meta")
    with OnTheDeviceAlone() as trace:
        for _ in range(3):
            step(rows)
    return trace.operations


@pytest.mark.parametrize("kind", ["classifier", "autoencoder"])
@pytest.mark.parametrize(("network", "shape"), [("mlp", (4, 4, 1)), ("cnn", (32, 32, 3))])
def test_a_stacked_step_stays_on_its_device(network, shape, kind):
    problem, weights = problem_of(shape, rows=4)
    is_classifier = kind == "classifier"
    training = StackTraining(
        getattr(architectures, kind)(network, np.prod(shape)),
        losses.classification if is_classifier else losses.reconstruction,
        [replace(problem, targets=weights)] * 2,
        Schedule(1, 4, 0.001, [0, 0.1], dropout=0.5 * is_classifier),
        torch.device("meta"),
    )
    assert traced(training.step_and_keep_scores, (2, 4)) > 100


def general_step(loss):
    recipe = general.Recipe(normed, loss, lambda given, _: torch.optim.SGD(given, momentum=0.9))
    problem, _ = problem_of((3,), rows=4)
    return general.ModuleTraining(recipe, problem, Schedule(1, 4, 0, [0]), 0, torch.device("meta"))


def test_a_general_step_stays_on_its_device():
    assert traced(general_step(PCONF).step, 4) > 100


@pytest.mark.parametrize(
    ("loss", "message"),
    [
        (lambda logits, _: logits * torch.ones(4), "on the host"),
        (lambda logits, _: logits * logits.sum().item(), "meta tensors"),
    ],
)
def test_the_trace_catches_a_host_tensor_and_a_wait(loss, message):
    with pytest.raises((AssertionError, RuntimeError), match=message):
        traced(general_step(loss).step, 4)
