"""How any of the protocol's networks is trained. Apart from `networks`, which imports PyTorch."""

from pconflearn.experiments.datasets.spec import Spec


class NetworkSettings(Spec):
    network: str
    scaling: str = "mixed"
    epochs: int
    batch_size: int
    learning_rate: float
    precision: str
