"""Model dropout: which surrogates run at a step, and a prediction of the gradients of those that do not."""

from collections.abc import Sequence
from random import Random

from torch import Tensor

FEWEST_RUNNING = 3


class GradientCache:
    """One surrogate's last two gradients, each with the δ at which it was taken."""

    def __init__(self) -> None:
        self.known: list[tuple[Tensor, Tensor]] = []

    def add(self, delta: Tensor, gradient: Tensor) -> None:
        self.known = [(delta, gradient), *self.known[:1]]

    def predict(self, delta: Tensor) -> Tensor:
        """The secant through the two, followed as far as δ has moved along it."""
        (newer_delta, newer), (older_delta, older) = self.known[0], self.known[-1]
        stride = newer_delta - older_delta
        along = (stride * (delta - newer_delta)).sum() / stride.square().sum().clamp(min=1e-30)
        return newer + (newer - older) * along


def running(may_rest: Sequence[bool], dropout: float, random: Random) -> list[bool]:
    resting = [index for index, may in enumerate(may_rest) if may and random.random() < dropout]
    random.shuffle(resting)
    del resting[max(0, len(may_rest) - FEWEST_RUNNING) :]
    return [index not in resting for index in range(len(may_rest))]
