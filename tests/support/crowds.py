"""Many clients at once, and waiting for what they cause."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor


def together(count, action):
    """Call `action(index)` from `count` threads at the same moment."""
    barrier = threading.Barrier(count)

    def act(index):
        barrier.wait()
        return action(index)

    with ThreadPoolExecutor(count) as threads:
        return list(threads.map(act, range(count)))


def eventually(condition, seconds=60):
    """The first truthy value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return value


def metric(client, sample):
    """One sample of a server's /metrics, or 0."""
    lines = client.connection.send("GET", "/metrics").text.splitlines()
    return next((float(line.split()[-1]) for line in lines if line.startswith(sample + " ")), 0)
