"""Choosing the epoch and the weight decay, on validation data alone.

A rule prefers the lowest validation error. It breaks a tie by the lowest validation `loss`, or for
the `first` or `last` candidate. A rule that begins with `final_` considers only the final epoch.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import isfinite
from typing import Any, NamedTuple

RULES = ("loss", "first", "last", "final_loss", "final_first", "final_last")


class EpochMetrics(NamedTuple):
    """Of one epoch. The training loss is over the scores that its steps saw."""

    error: float
    loss: float
    training_loss: float


class BestEpoch(NamedTuple):
    epoch: int
    parameters: Any


@dataclass
class History:
    """One network's epochs, and its parameters at each rule's best epoch.

    A network that diverged has nothing kept.
    """

    weight_decay: float
    epochs: int
    rules: Sequence[str]
    measures: list[EpochMetrics] = field(default_factory=list)
    kept: dict[str, BestEpoch] = field(default_factory=dict)

    def add(self, measures: EpochMetrics, copy_parameters: Callable[[], Any]) -> None:
        self.measures.append(measures)
        epoch = len(self.measures)
        improved = [
            rule
            for rule in self.rules
            if self.is_candidate(rule, epoch)
            if rule not in self.kept or self.rank(rule, epoch) < self.best_rank(rule)
        ]
        if improved:
            self.kept |= dict.fromkeys(improved, BestEpoch(epoch, copy_parameters()))

    def is_candidate(self, rule: str, epoch: int) -> bool:
        error, loss, _ = self.measures[epoch - 1]
        may_stop = epoch == self.epochs or not rule.startswith("final_")
        return may_stop and isfinite(error) and isfinite(loss)

    def rank(self, rule: str, epoch: int) -> tuple[float, float]:
        error, loss, _ = self.measures[epoch - 1]
        return error, {"loss": loss, "first": epoch, "last": -epoch}[rule.removeprefix("final_")]

    def best_rank(self, rule: str) -> tuple[float, float]:
        return self.rank(rule, self.kept[rule].epoch)

    def state(self) -> dict[str, Any]:
        """In types that a checkpoint can hold."""
        measures = [tuple(measures) for measures in self.measures]
        kept = {rule: tuple(kept) for rule, kept in self.kept.items()}
        return vars(self) | {"rules": list(self.rules), "measures": measures, "kept": kept}

    @classmethod
    def restored(cls, state: dict[str, Any]) -> "History":
        measures = [EpochMetrics(*measures) for measures in state["measures"]]
        kept = {rule: BestEpoch(*kept) for rule, kept in state["kept"].items()}
        return cls(state["weight_decay"], state["epochs"], state["rules"], measures, kept)


class Choice(NamedTuple):
    history: History
    epoch: int
    parameters: Any
    # The candidates, of any weight decay, with the lowest error; the chosen one included.
    ties: int


def choose(rule: str, histories: Sequence[History]) -> Choice | None:
    """The best of each weight decay's best epoch; None if all diverged."""
    usable = [history for history in histories if rule in history.kept]
    if not usable:
        return None
    # Of equals, `min` takes the first.
    best = min(usable[:: -1 if rule == "final_last" else 1], key=lambda h: h.best_rank(rule))
    lowest_error, _ = best.best_rank(rule)
    ties = sum(
        history.is_candidate(rule, epoch) and measures.error == lowest_error
        for history in histories
        for epoch, measures in enumerate(history.measures, start=1)
    )
    return Choice(best, *best.kept[rule], ties)
