"""Spaces one provider's requests, and learns the rate that it allows."""

import threading
import time
from collections import deque
from collections.abc import Callable

ROUND_SECONDS = 1.0
ROUND_RESPONSES = 20
ROUNDS_BETWEEN_PROBES = 8
HEADROOM = 0.98
PROBE_GAIN = 1.25
OVERLOAD_SHARE = 0.35
SLOWEST_RATE = 1 / 20


class Pacer:
    """Sends freely until the first throttle, then at the best rate lately accepted, now and then trying a higher one.

    The rate follows what got through and not how often a request was refused, so throttles that
    have nothing to do with the rate do not wear it down.
    """

    def __init__(self, ceiling: float | None, clock: Callable[[], float] = time.monotonic) -> None:
        self._ceiling = ceiling * HEADROOM if ceiling else float("inf")
        self.rate = self._ceiling
        self._clock, self._lock = clock, threading.Lock()
        self._next_slot = self._round_began = clock()
        self._accepted = self._throttled = 0
        self._recent_rates: deque[float] = deque(maxlen=ROUNDS_BETWEEN_PROBES + 2)
        self._rounds_to_probe = 0

    def take_slot(self) -> float:
        """Zero if a request may go now, or else the seconds to wait before asking again."""
        with self._lock:
            now = self._clock()
            if now < self._next_slot:
                return self._next_slot - now
            # Counted from when the slot fell due, so that waking late does not lower the rate.
            self._next_slot = max(self._next_slot, now - 0.25 / self.rate) + 1 / self.rate
            return 0.0

    def record(self, throttled: bool, wait: float | None = None) -> None:
        """Note one response. A long `wait` holds back every worker."""
        with self._lock:
            now = self._clock()
            self._throttled += throttled
            self._accepted += not throttled
            if throttled and wait and wait > ROUND_SECONDS:
                self._next_slot = max(self._next_slot, now + wait)
            seconds, responses = now - self._round_began, self._accepted + self._throttled
            # Too few responses give too rough a rate, but an overload cannot wait for more.
            if seconds >= ROUND_SECONDS and (responses >= ROUND_RESPONSES or self._overloaded or seconds > 10):
                self._end_round(seconds)
                self._round_began, self._accepted, self._throttled = now, 0, 0

    @property
    def _overloaded(self) -> bool:
        return self._throttled > OVERLOAD_SHARE * (self._accepted + self._throttled)

    def _end_round(self, seconds: float) -> None:
        if self._overloaded:
            self._recent_rates.clear()
        self._recent_rates.append(self._accepted / seconds)
        self._rounds_to_probe -= 1
        if self._throttled:
            best = max(self._recent_rates) or min(self.rate, self._throttled / seconds) / 2
            self.rate = min(self.rate, max(best, SLOWEST_RATE))
            if self._rounds_to_probe < 0:
                self._rounds_to_probe = ROUNDS_BETWEEN_PROBES
        if self._rounds_to_probe <= 0:
            self.rate = min(self._ceiling, self.rate * (PROBE_GAIN if self.rate > 1 else 2))
