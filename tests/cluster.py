"""A real Dask scheduler and workers, each a process bound to 127.0.0.1, with no dashboard."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from distributed import Client

DASK = Path(sys.executable).with_name("dask")
LOOPBACK = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"


@contextmanager
def cluster(folder, workers, *worker_options, environment=None, protocol="tcp"):
    """The address, and the workers' processes. Each has one thread."""
    processes, file = [], folder / "scheduler.json"

    def start(*arguments):
        variables = os.environ | {"OMP_NUM_THREADS": "1"} | (environment or {})
        processes.append(subprocess.Popen([DASK, *arguments], cwd=folder, env=variables, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", *LOOPBACK, "--port", "0", "--protocol", protocol, "--scheduler-file", file)
        while not (file.exists() and file.read_text().endswith("}")):
            assert processes[0].poll() is None
            time.sleep(0.05)
        address = json.loads(file.read_text())["address"]
        for _ in range(workers):
            start("worker", address, *LOOPBACK, "--nthreads", "1", "--no-nanny", *worker_options)
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(workers, 60)
        yield address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()
