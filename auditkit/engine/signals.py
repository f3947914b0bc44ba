"""Ctrl-C as a request to stop, so that it cannot land between an answer and its storing."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def on_interrupt(handler: Callable[[], None]) -> Iterator[None]:
    """Call `handler` on SIGINT or SIGTERM. Python delivers signals to the main thread alone."""
    in_main_thread = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if in_main_thread else ()
    previous = {number: signal.signal(number, lambda *_: handler()) for number in numbers}
    try:
        yield
    finally:
        for number, restored in previous.items():
            signal.signal(number, signal.SIG_DFL if restored is None else restored)
