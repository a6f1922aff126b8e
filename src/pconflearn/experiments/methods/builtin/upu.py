"""Unbiased positive-unlabelled learning, of du Plessis, Niu and Sugiyama (ICML 2015)."""

from typing import TYPE_CHECKING

from pconflearn.experiments.methods.autograd import AutogradMethod, Parts

if TYPE_CHECKING:
    from torch import Tensor


class Upu(AutogradMethod):
    needs = frozenset({"unlabelled", "prior"})

    def parts(self) -> Parts:
        return Parts(batch_loss=lambda: self.risk)

    def risk(self, logits: "Tensor", confidence: "Tensor", unlabelled: "Tensor") -> "Tensor":
        from pconflearn.nn.losses import pu_risks

        of_positives, of_negatives = pu_risks(logits, unlabelled, self.prior, "logistic")
        return of_positives + of_negatives
