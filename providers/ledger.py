"""A run's caps on queries and money."""

import threading
from collections.abc import Callable, Collection, Sequence

from auditkit.providers.base import Stop


class Ledger:
    """Counts every picture before it is sent, retries included, so that a cap is never passed."""

    def __init__(
        self,
        record: Callable[[int, Sequence[int], float], None],
        max_queries: int | None = None,
        max_cost: float | None = None,
        queries: int = 0,
        cost: float = 0.0,
        uncounted: Collection[int] = (),
    ) -> None:
        self._uncounted = uncounted
        self.halted: Stop | None = None
        """Once it is set, no provider sends anything."""
        self._record, self._max_queries, self._max_cost = record, max_queries, max_cost
        self.queries, self.cost = queries, cost
        self._lock = threading.Lock()

    def covers(self, queries: int, cost: float) -> bool:
        return self._cap_passed(queries, cost) is None

    def charge(self, provider: int, items: Sequence[int], price: float) -> int:
        """Book a picture of each item while the caps allow and return how many, or raise Stop if none."""
        if self.halted:
            raise self.halted
        if provider in self._uncounted:
            return len(items)
        with self._lock:
            allowed = next((count for count in range(len(items), 0, -1) if self.covers(count, count * price)), 0)
            if not allowed:
                raise Stop(self._cap_passed(1, price) or "", "cap")
            self._record(provider, items[:allowed], price)
            self.queries += allowed
            self.cost += allowed * price
            return allowed

    def _cap_passed(self, queries: int, cost: float) -> str | None:
        if self._max_queries is not None and self.queries + queries > self._max_queries:
            return f"The cap of {self._max_queries:,} queries is reached. It counts the whole run, so going on takes a higher --max-queries"
        if self._max_cost is not None and cost and round(self.cost + cost, 8) > self._max_cost:
            return f"The cap of ${self._max_cost:g} is reached. It counts the whole run, so going on takes a higher --max-cost"
        return None
