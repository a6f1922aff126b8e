"""The selection rules against a plain search of every candidate."""

import numpy as np
import pytest

from pconflearn.nn.selection import RULES, EpochMetrics, History, choose


def histories_of(errors, losses):
    histories = [History(decay, errors.shape[1], RULES) for decay in range(len(errors))]
    for decay, epoch in np.ndindex(errors.shape):
        measures = EpochMetrics(errors[decay, epoch], losses[decay, epoch], 0.0)
        histories[decay].add(measures, lambda where=(decay, epoch + 1): where)
    return histories


@pytest.mark.parametrize("rule", RULES)
def test_a_rule_chooses_what_a_search_of_all_candidates_does(rule):
    rng = np.random.default_rng(0)
    for _ in range(50):
        errors, losses = rng.choice([0, 1, np.nan], (3, 4), p=[0.3, 0.6, 0.1]), rng.random((3, 4))
        allowed = errors.copy()
        if rule.startswith("final"):
            allowed[:, :-1] = np.nan
        tied = [(d, e + 1) for d, e in np.argwhere(allowed == np.nanmin(allowed))]
        expected = {
            "loss": min(tied, key=lambda c: losses[c[0], c[1] - 1]),
            "first": min(tied, key=lambda c: c[1]),
            "last": tied[-1] if rule == "final_last" else max(tied, key=lambda c: c[1]),
        }[rule.removeprefix("final_")]
        choice = choose(rule, histories_of(errors, losses))
        assert choice.parameters == (choice.history.weight_decay, choice.epoch) == expected
        assert choice.ties == len(tied)


def test_nothing_is_chosen_when_every_network_diverged():
    assert choose("loss", histories_of(*np.full((2, 3, 4), np.nan))) is None
