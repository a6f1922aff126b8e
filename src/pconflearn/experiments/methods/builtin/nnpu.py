"""Non-negative PU learning, of Kiryo, Niu, du Plessis and Sugiyama (NeurIPS 2017)."""

from typing import TYPE_CHECKING

from pconflearn.experiments.methods.autograd import AutogradMethod, Parts

if TYPE_CHECKING:
    from torch import Tensor


class Nnpu(AutogradMethod):
    needs = frozenset({"unlabelled", "prior"})

    def parts(self) -> Parts:
        return Parts(batch_loss=lambda: self.risk)

    def risk(self, logits: "Tensor", confidence: "Tensor", unlabelled: "Tensor") -> "Tensor":
        from pconflearn.nn.losses import pu_risks

        of_positives, of_negatives = pu_risks(logits, unlabelled, self.prior, "sigmoid")
        # A risk below 0 counts as 0. As in their algorithm, the step then raises it again.
        raising = of_positives.detach() + of_negatives.detach() - of_negatives
        return (of_positives + of_negatives).where(of_negatives >= 0, raising)
