"""The PyTorch losses, against closed forms and the NumPy objectives."""

import numpy as np
import pytest
import torch

from pconflearn.core import risk
from pconflearn.core.logits import to_logit
from pconflearn.nn import PconfLoss, PopulationLoss
from tests.helpers.worlds import World


def test_the_loss_is_the_workflows_objective():
    assert PconfLoss()(torch.tensor([2.0]), torch.tensor([0.2])) == pytest.approx(8.635, abs=5e-4)
    rng = np.random.default_rng(0)
    scores, r = rng.normal(0, 5, 50), rng.uniform(0.01, 1, 50)
    expected = risk.logistic_risk(scores, risk.pconf_weights(to_logit(r)))
    arguments = torch.tensor(scores), torch.tensor(r)
    assert PconfLoss()(*arguments).item() == pytest.approx(expected)
    assert PconfLoss(reduction="sum")(*arguments).item() == pytest.approx(50 * expected)
    assert PconfLoss(reduction="none")(*arguments).shape == (50,)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16, torch.float32])
def test_the_loss_and_its_gradient_are_finite_at_extreme_logits(dtype):
    logits = torch.tensor([-6e4, 6e4, -6e4, 6e4], dtype=dtype, requires_grad=True)
    loss = PconfLoss(reduction="sum")(logits, torch.tensor([0.0, 0.0, 1.0, 1.0]))
    loss.backward()
    assert loss.item() == pytest.approx(101 * 6e4, rel=0.01)
    assert logits.grad.tolist() == pytest.approx([-1, 99, -1, 0])


@pytest.mark.parametrize(
    ("logits", "confidence", "message"),
    [
        (torch.zeros(4, 1), torch.full((4,), 0.5), "squeeze"),
        (torch.zeros(4), torch.full((4, 1), 0.5), "same shape"),
        (torch.zeros(4), torch.tensor(0.5), "same shape"),
        (torch.zeros(2), torch.tensor([0, 1]), "like labels"),
        (torch.zeros(2), torch.tensor([0.5, 1.2]), "from 0 to 1"),
        (torch.zeros(2), torch.tensor([0.5, torch.nan]), "from 0 to 1"),
    ],
)
def test_the_loss_refuses_what_would_silently_go_wrong(logits, confidence, message):
    with pytest.raises(ValueError, match=message):
        PconfLoss()(logits, confidence)


@pytest.mark.parametrize(
    ("surrogate", "of_margin"),
    [
        ("logistic", lambda z: np.log(1 + np.exp(-z))),
        ("sigmoid", lambda z: 1 / (1 + np.exp(z))),
        ("squared_hinge", lambda z: max(0, 1 - z) ** 2),
    ],
)
def test_each_surrogate_gives_its_formula_row_by_row(surrogate, of_margin):
    rng = np.random.default_rng(0)
    scores, r = rng.normal(0, 2, 30), np.append(rng.uniform(0.01, 1, 29), 1)
    expected = [of_margin(g) + (1 - c) / c * of_margin(-g) for g, c in zip(scores, r, strict=True)]
    loss = PconfLoss(reduction="none", surrogate=surrogate)
    np.testing.assert_allclose(loss(torch.tensor(scores), torch.tensor(r)), expected)


@pytest.mark.parametrize("surrogate", ["logistic", "sigmoid", "squared_hinge"])
@pytest.mark.parametrize("dtype", [torch.float16, torch.float32, torch.float64])
def test_a_sure_row_that_is_surely_right_costs_nothing(surrogate, dtype):
    logits = torch.tensor([torch.inf, torch.finfo(dtype).max], dtype=dtype, requires_grad=True)
    loss = PconfLoss(surrogate=surrogate)(logits, torch.ones(2))
    loss.backward()
    assert (loss.item(), logits.grad.tolist()) == (0, [0, 0])


def test_an_infinite_logit_that_is_wrong_costs_infinitely_much_and_has_a_slope():
    logits = torch.tensor([-torch.inf, torch.inf, -torch.inf], requires_grad=True)
    losses = PconfLoss(reduction="none")(logits, torch.tensor([1, 0.5, 0.5]))
    losses.sum().backward()
    assert (losses.tolist(), logits.grad.tolist()) == ([np.inf] * 3, [-1, 1, -1])


def test_the_numpy_risk_of_an_infinite_score_is_that_of_its_weighted_side():
    labels = risk.label_weights([True, False])
    assert risk.logistic_risk([np.inf, -np.inf], labels) == 0
    assert risk.logistic_risk([np.inf, np.inf], labels) == np.inf


def test_an_unknown_surrogate_is_refused():
    with pytest.raises(ValueError, match="squared_hinge"):
        PconfLoss(surrogate="hinge")


def test_the_population_loss_is_its_formula():
    rng = np.random.default_rng(0)
    scores, everyone, r = rng.normal(size=6), rng.normal(size=9), rng.random(6)
    f, of_everyone = 1 / (1 + np.exp(-scores)), 1 / (1 + np.exp(-everyone))
    sources = np.log(6 * f / (6 * f + 9 * 0.3)).sum()
    sources += np.log(9 * 0.3 / (6 * of_everyone + 9 * 0.3)).sum()
    agreement = (r * np.log(f) + (1 - r) * np.log(1 - f)).sum()
    loss = PopulationLoss(0.3, 2)(*map(torch.tensor, (scores, r, everyone)))
    assert loss.item() == pytest.approx(-(sources + 2 * agreement) / 15)


def test_the_population_loss_learns_the_bias_of_confidences_and_is_not_misled():
    world = World(prior=0.3, features=2)
    (X, exact), everyone = world.positives(3000), world.population(3000)
    biased = torch.tensor(1.5 * to_logit(exact) + 2).sigmoid()
    line, loss = torch.nn.Linear(2, 1, dtype=torch.float64), PopulationLoss(0.3).double()
    torch.nn.init.zeros_(line.weight)
    torch.nn.init.zeros_(line.bias)
    parameters = [*line.parameters(), *loss.parameters()]
    optimiser = torch.optim.LBFGS(parameters, max_iter=100, line_search_fn="strong_wolfe")

    def step():
        optimiser.zero_grad()
        value = loss(line(torch.tensor(X))[:, 0], biased, line(torch.tensor(everyone)))
        value.backward()
        return value

    optimiser.step(step)
    assert (loss.scale.item(), loss.offset.item()) == pytest.approx((1.5, 2), abs=0.25)
    assert line(torch.tensor(everyone)).sigmoid().mean().item() == pytest.approx(0.3, abs=0.02)


def test_the_population_loss_and_its_gradients_are_finite_at_right_infinite_logits():
    loss = PopulationLoss(0.5)
    logits = torch.tensor([torch.inf, torch.inf, -torch.inf], requires_grad=True)
    value = loss(logits[:1], torch.ones(1), logits[1:])
    value.backward()
    assert value.item() == pytest.approx(2 * np.log(2) / 3)
    assert [*logits.grad.tolist(), loss.scale.grad.item()] == [0] * 4
