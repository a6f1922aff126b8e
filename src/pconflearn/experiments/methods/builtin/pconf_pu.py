"""Confidences and unlabelled rows together, by the objective of the estimator's population."""

from functools import partial

from pconflearn.experiments.methods.autograd import AutogradMethod, Parts


class PconfPu(AutogradMethod):
    needs = frozenset({"confidence", "unlabelled", "prior"})

    def parts(self) -> Parts:
        from pconflearn.nn import PopulationLoss

        return Parts(batch_loss=partial(PopulationLoss, self.prior))
