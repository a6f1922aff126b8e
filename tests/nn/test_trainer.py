"""The stacked trainer against one plain PyTorch network at a time."""

from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from benchmarks import plain_networks
from pconflearn.core import risk
from pconflearn.core.logits import to_logit
from pconflearn.core.scaling import Scaling
from pconflearn.experiments.results.trials_table import read_trials
from pconflearn.nn import architectures
from pconflearn.nn.architectures import initial_parameters
from pconflearn.nn.epochs import Checkpoint
from pconflearn.nn.problems import Problem, Schedule, Validation, epoch_rng, scaled
from pconflearn.nn.stacked import dense, losses, pooled, trainer
from pconflearn.nn.stacked.stack import Stack
from pconflearn.nn.stacked.stack_training import StackTraining
from tests.helpers.devices import device, needs_gpu

DECAYS = [1e-7, 1e-4, 1e-1]
SHAPES = {"mlp": (28, 28, 1), "cnn": (32, 32, 3)}
WEIGHTS = {
    "pconf": lambda r: risk.pconf_weights(to_logit(r)),
    "weighted": lambda r: risk.naive_weights(to_logit(r)),
    "supervised": risk.label_weights,
}


__all__ = ["device"]


def make_problem(network, method, seed, rows):
    rng = np.random.default_rng(seed)
    images = rng.integers(0, 256, (rows, *SHAPES[network]), dtype=np.uint8)
    targets = rng.uniform(0.1, 1, rows)
    if method == "supervised":
        targets = targets.round()
    half = np.full(images.shape[-1], 127.5, np.float32)
    weights = np.stack(WEIGHTS.get(method, risk.label_weights)(targets), axis=1)
    return Problem(images, weights, Scaling(half, half), seed), targets


def parts_of(network, method):
    pixels = int(np.prod(SHAPES[network]))
    if method == "autoencoder":
        module = plain_networks.autoencoder(network, pixels)
        return architectures.autoencoder(network, pixels), losses.reconstruction, module
    module = plain_networks.classifier(network, pixels)
    return architectures.classifier(network, pixels), losses.classification, module


def load(module, arrays):
    with torch.no_grad():
        for parameter, array in zip(module.parameters(), arrays, strict=True):
            assert parameter.shape == array.shape
            parameter.copy_(torch.from_numpy(array))


def plain_inputs(images):
    return torch.tensor(images).permute(0, 3, 1, 2).float() / 127.5 - 1


def plain_loss(module, method, inputs, targets):
    if method == "autoencoder":
        return F.mse_loss(module(inputs).view_as(inputs), inputs)
    return plain_networks.row_losses(method, module(inputs), targets).mean()


def train_plainly(network, method, problem, targets, schedule, decay):
    architecture, _, module = parts_of(network, method)
    load(module, initial_parameters(architecture, problem.seed))
    optimiser = torch.optim.Adam(module.parameters(), weight_decay=decay)
    inputs, targets = plain_inputs(problem.inputs), torch.tensor(targets).float()
    for epoch in range(1, schedule.epochs + 1):
        order = epoch_rng(problem.seed, epoch).permutation(len(inputs))
        for rows in torch.tensor(order).split(schedule.batch_size):
            optimiser.zero_grad()
            plain_loss(module, method, inputs[rows], targets[rows]).backward()
            optimiser.step()
    return np.concatenate([p.detach().numpy().ravel() for p in module.parameters()])


def flat(arrays):
    return np.concatenate([np.ravel(array) for array in arrays])


@pytest.mark.parametrize("method", [*WEIGHTS, "autoencoder"])
@pytest.mark.parametrize(("network", "batch"), [("mlp", 100), ("cnn", 6)])
def test_a_stacked_network_follows_the_weights_of_a_plain_one(device, network, batch, method):
    # Two full batches and a short one; on a GPU, enough steps to replay the captured graph.
    problem, targets = make_problem(network, method, seed=1, rows=batch * 5 // 2)
    architecture, loss, _ = parts_of(network, method)
    schedule = Schedule(3 if device.type == "cuda" else 2, batch, 0.001, DECAYS)
    (stacked,) = trainer.train(architecture, loss, [problem], schedule, device)
    start = flat(initial_parameters(architecture, problem.seed))
    for decay, trained in zip(DECAYS, stacked, strict=True):
        plain = train_plainly(network, method, problem, targets, schedule, decay)
        # Adam turns rounding in a gradient near zero into a whole step, so compare the distance
        # apart with the distance travelled, not weight by weight.
        apart = np.linalg.norm(flat(trained.kept["loss"].parameters) - plain)
        assert apart < 0.01 * np.linalg.norm(plain - start)
        assert trained.weight_decay == decay


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="no oneDNN")
@pytest.mark.parametrize("networks", [1, 3])
def test_a_dense_layer_is_the_same_by_onednn(networks, monkeypatch):
    weight, inputs, slopes = (torch.randn(networks, *s) for s in [(5, 7), (7, 4), (5, 4)])
    monkeypatch.setattr(dense, "_PREFERS_ONEDNN", True)
    monkeypatch.setattr(dense, "_ONEDNN_MIN_WORK", 0)
    torch.testing.assert_close(dense.multiply(weight, inputs), weight @ inputs)
    expected = (slopes @ inputs.mT, slopes.sum(2), weight.mT @ slopes)
    torch.testing.assert_close(dense.backward(weight, inputs, slopes, True), expected)


@pytest.mark.skipif(not torch.backends.mkldnn.is_available(), reason="no oneDNN")
@pytest.mark.parametrize("network", ["mlp", "cnn"])
def test_onednn_is_never_given_a_matrix_with_gaps(network, monkeypatch):
    """Its only kernel for one made a step of three CNNs take 22 seconds."""
    linear, given = dense.linear, []

    def recorded(left, right, *rest):
        given.append(right)
        return linear(left, right, *rest)

    monkeypatch.setattr(dense, "linear", recorded)
    monkeypatch.setattr(dense, "_PREFERS_ONEDNN", True)
    monkeypatch.setattr(dense, "_ONEDNN_MIN_WORK", 0)
    monkeypatch.setattr(pooled, "is_compiled", lambda weight: False)
    architecture, loss, _ = parts_of(network, "pconf")
    problem, _ = make_problem(network, "pconf", seed=0, rows=4)
    trainer.train(architecture, loss, [problem], Schedule(1, 4, 0.001, DECAYS), torch.device("cpu"))
    assert given
    assert all(matrix.is_contiguous() or matrix.T.is_contiguous() for matrix in given)


@pytest.mark.parametrize("method", ["pconf", "autoencoder"])
@pytest.mark.parametrize("network", ["mlp", "cnn"])
@pytest.mark.parametrize(("groups", "members"), [(1, 1), (1, 2), (2, 1), (2, 2)])
def test_gradients_of_any_stack_shape_are_autograds(
    device, network, method, groups, members, monkeypatch
):
    # Only a GPU stacks several groups, so those take its way even here.
    monkeypatch.setattr(pooled, "is_compiled", lambda weight: weight.is_cpu and groups == 1)
    architecture, loss, module = parts_of(network, method)
    made = [make_problem(network, method, seed, rows=4) for seed in range(groups)]
    starts = [initial_parameters(architecture, problem.seed) for problem, _ in made]
    stack = Stack(architecture, starts, members, device)
    for parameter in stack.parameters:  # members start equal, which would hide a mix-up
        parameter.view(groups, members, -1)[:, 1:] *= 1.5
    inputs = torch.stack([scaled(problem.inputs, problem.scaling, device) for problem, _ in made])
    weights = torch.tensor(np.stack([problem.targets for problem, _ in made]), device=device)
    outputs, traces = stack.forward(inputs)
    gradients = stack.backward(traces, loss(outputs, inputs, weights.float()) / 4)

    for index in range(groups * members):
        problem, targets = made[index // members]
        load(module, [tensor.cpu().numpy() for tensor in stack.copy_network(index)])
        value = plain_loss(
            module, method, plain_inputs(problem.inputs), torch.tensor(targets).float()
        )
        expected = torch.autograd.grad(value, list(module.parameters()))
        for ours, theirs in zip(gradients, expected, strict=True):
            assert (ours[index].cpu() - theirs).norm() < 1e-4 * theirs.norm()


def test_dropout_masks_act_on_the_hidden_dense_layers_as_in_autograd(device):
    architecture, loss, module = parts_of("mlp", "supervised")
    problem, targets = make_problem("mlp", "supervised", seed=3, rows=8)
    start = initial_parameters(architecture, 3)
    masks = 2.0 * torch.tensor(np.random.default_rng(0).random((8, 300)) > 0.5)
    stack = Stack(architecture, [start], 1, device)
    inputs = scaled(problem.inputs, problem.scaling, device)[None]
    outputs, traces = stack.forward(inputs, masks[None].to(device))
    weights = torch.tensor(problem.targets, device=device).float()[None]
    gradients = stack.backward(traces, loss(outputs, inputs, weights) / 8)

    load(module, start)
    activations = [layer for layer in module if isinstance(layer, torch.nn.ReLU)]
    for layer, mask in zip(activations, masks.split(100, dim=1), strict=True):
        layer.register_forward_hook(lambda _, __, output, mask=mask: output * mask)
    value = plain_loss(
        module, "supervised", plain_inputs(problem.inputs), torch.tensor(targets).float()
    )
    expected = torch.autograd.grad(value, list(module.parameters()))
    for ours, theirs in zip(gradients, expected, strict=True):
        torch.testing.assert_close(ours[0].cpu(), theirs, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("network", ["mlp", "cnn"])
def test_a_diverging_network_leaves_its_neighbours_untouched(device, network):
    architecture, loss, _ = parts_of(network, "pconf")
    problems = [make_problem(network, "pconf", seed, rows=8)[0] for seed in range(2)]

    def parameters_after_training(poisoned):
        training = StackTraining(
            architecture, loss, problems, Schedule(1, 4, 0.001, [0, 0.1]), device
        )
        if poisoned:
            training.stack.parameters[0][1] = torch.nan
        training.run_epoch()
        return [flat([p.cpu() for p in training.stack.copy_network(n)]) for n in range(4)]

    healthy, poisoned = parameters_after_training(False), parameters_after_training(True)
    assert np.isnan(poisoned[1]).any()
    for neighbour in (0, 2, 3):
        np.testing.assert_array_equal(poisoned[neighbour], healthy[neighbour])


def test_a_diverged_network_has_no_parameters(device):
    architecture, loss, _ = parts_of("mlp", "pconf")
    problem, _ = make_problem("mlp", "pconf", seed=0, rows=8)
    problem = replace(problem, targets=np.full_like(problem.targets, np.nan))
    ((trained,),) = trainer.train(architecture, loss, [problem], Schedule(1, 4, 0.001, [0]), device)
    assert not trained.kept


def validated_problem(seed):
    problem, _ = make_problem("mlp", "pconf", seed, rows=20)
    held_out, targets = make_problem("mlp", "pconf", seed + 100, rows=20)
    weights = WEIGHTS["pconf"](targets)
    judges = (
        partial(risk.zero_one_risk, weights=weights),
        partial(risk.logistic_risk, weights=weights),
        partial(risk.logistic_risk, weights=risk.RiskWeights(*problem.targets.T)),
    )
    return replace(problem, validation=Validation(held_out.inputs, *judges))


def test_one_training_keeps_the_network_of_each_rules_best_epoch(device):
    architecture, loss, _ = parts_of("mlp", "pconf")
    problem, errors = validated_problem(0), iter([0.5, 0.2, 0.2, 0.4])
    validation = replace(problem.validation, error=lambda _: np.array([next(errors)]))
    best = {"first": 2, "last": 3, "final_loss": 4}
    schedule = Schedule(4, 10, 0.001, [0], rules=list(best))
    ((history,),) = trainer.train(
        architecture, loss, [replace(problem, validation=validation)], schedule, device
    )
    unvalidated = [replace(problem, validation=None)]
    for rule, epoch in best.items():
        ((stopped,),) = trainer.train(
            architecture, loss, unvalidated, replace(schedule, epochs=epoch), device
        )
        assert history.kept[rule].epoch == epoch
        np.testing.assert_array_equal(*(flat(h.kept[rule].parameters) for h in (history, stopped)))


def test_steps_that_go_through_a_graph_give_the_same_learning_curve():
    architecture, loss, _ = parts_of("mlp", "pconf")
    problems, schedule = [validated_problem(0)], Schedule(1, 8, 0.001, DECAYS)
    direct, graphed = (
        StackTraining(architecture, loss, problems, schedule, torch.device("cpu")) for _ in range(2)
    )
    graphed._graph = SimpleNamespace(run=lambda step, rows: step(rows))
    direct.run_epoch()
    graphed.run_epoch()
    assert [h.measures for h in graphed.histories] == [h.measures for h in direct.histories]


def test_the_learning_curve_is_the_plain_loss_on_the_training_rows(device):
    architecture, loss, module = parts_of("mlp", "pconf")
    problem, (_, targets) = validated_problem(0), make_problem("mlp", "pconf", 0, rows=20)
    # With no step, every batch meets the starting weights.
    ((history,),) = trainer.train(architecture, loss, [problem], Schedule(3, 8, 0.0, [0]), device)
    load(module, initial_parameters(architecture, 0))
    expected = plain_loss(module, "pconf", plain_inputs(problem.inputs), torch.tensor(targets))
    assert [m.training_loss for m in history.measures] == pytest.approx([expected.item()] * 3)


@pytest.mark.parametrize("stop_at_epoch", [2, 3, 5])
def test_training_resumes_from_a_checkpoint_to_the_same_bits(
    device, tmp_path, monkeypatch, stop_at_epoch
):
    architecture, loss, _ = parts_of("mlp", "pconf")
    arguments = (
        architecture,
        loss,
        [validated_problem(0), validated_problem(1)],
        Schedule(6 if device.type == "cuda" else 3, 10, 0.001, [0, 0.1], dropout=0.5),
        device,
    )
    unbroken = trainer.train(*arguments)
    run_epoch, epochs = StackTraining.run_epoch, []

    def counted(training):
        epochs.append(training.epoch)
        if len(epochs) == stop_at_epoch:
            raise KeyboardInterrupt
        run_epoch(training)

    monkeypatch.setattr(StackTraining, "run_epoch", counted)
    checkpoint = Checkpoint(tmp_path / "progress", "key", interval_seconds=0)
    with pytest.raises(KeyboardInterrupt):
        trainer.train(*arguments, checkpoint)
    resumed = trainer.train(*arguments, checkpoint)

    assert len(epochs) == 6 + 1  # only the interrupted epoch is run twice
    for ours, theirs in zip(sum(resumed, []), sum(unbroken, []), strict=True):  # noqa: RUF017
        (epoch, parameters), expected = ours.kept["loss"], theirs.kept["loss"]
        np.testing.assert_array_equal(flat(parameters), flat(expected.parameters))
        assert (epoch, ours.measures) == (expected.epoch, theirs.measures)


def test_a_checkpoint_of_other_work_or_a_damaged_one_is_ignored(tmp_path):
    path = tmp_path / "progress"
    Checkpoint(path, "one", 0).save({"epoch": 3})
    assert Checkpoint(path, "one", 0).load() == {"epoch": 3}
    assert Checkpoint(path, "another", 0).load() is None
    path.write_bytes(path.read_bytes()[:40])
    assert Checkpoint(path, "one", 0).load() is None


@needs_gpu
def test_a_cuda_run_repeats_itself_and_records_its_gpu(run_directly):
    first, second = (
        read_trials(run_directly(name, experiments=["digits"], device="cuda") / "trials.csv")
        for name in ("first", "second")
    )
    assert first["accuracy"].notna().all()
    assert first["accuracy"].equals(second["accuracy"])
    assert set(first["hardware"]) == {torch.cuda.get_device_name()}
