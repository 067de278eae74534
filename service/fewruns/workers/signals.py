"""Let a request to stop unwind the stack, as Ctrl-C does."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def exiting_on_signals() -> Iterator[None]:
    """SIGTERM and SIGHUP raise SystemExit, unless the program handles or ignores them itself."""
    wanted = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]
    on_main = threading.current_thread() is threading.main_thread()
    taken = [number for number in wanted if on_main and signal.getsignal(number) == signal.SIG_DFL]

    def leave(number: int, _: object) -> None:
        # A scheduler and a wrapper script may each send one, and the second must not cut the clean-up short.
        for each in taken:
            signal.signal(each, lambda *_: None)
        sys.exit(128 + number)

    for number in taken:
        signal.signal(number, leave)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
