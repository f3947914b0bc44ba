"""SquareAttack (Andriushchenko et al., 2020): a random search that needs a score and no gradient."""

from collections.abc import Callable, Iterator, Sequence

from torch import Tensor

from auditkit.immunizer.method import Method
from auditkit.immunizer.optimiser import Work

# The authors halve a square's area at each of these shares of the queries.
HALVINGS = (0.001, 0.005, 0.02, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8)


class SquareSearch:
    """Starts from vertical stripes, then keeps each random square that raises the score. A step is one query."""

    photos_at_once = 1

    def __init__(self, score: Callable[[Work, Tensor], float | None], method: Method) -> None:
        self._score, self._method = score, method

    def run(self, batch: Sequence[Work]) -> Iterator[Work]:
        for work in batch:
            best = None
            while not work.done:
                candidate = self._stripes(work) if best is None else self._with_square(work)
                score = self._score(work, candidate)
                if score is not None and (best is None or score > best):
                    best, work.perturbation.delta = score, candidate
                work.steps += 1
                yield work

    def _stripes(self, work: Work) -> Tensor:
        delta = work.perturbation.delta
        signs = work.random("stripes").choices((-1, 1), k=3 * delta.shape[3])
        return work.perturbation.corner(delta.new_tensor(signs).view(1, 3, 1, -1))

    def _with_square(self, work: Work) -> Tensor:
        random, delta = work.random("square"), work.perturbation.delta
        height, width = delta.shape[2:]
        share = self._method.square_share / 2 ** sum(work.steps > each * self._method.steps for each in HALVINGS)
        side = min(max(1, round((share * height * width) ** 0.5)), height, width)
        top, left = random.randint(0, height - side), random.randint(0, width - side)
        square = ..., slice(top, top + side), slice(left, left + side)
        candidate = delta.clone()
        while candidate.equal(delta):
            signs = delta.new_tensor(random.choices((-1, 1), k=3)).view(1, 3, 1, 1)
            candidate[square] = work.perturbation.corner(signs)[square]
        return candidate
