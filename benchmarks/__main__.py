"""Runs the named benchmarks, or all of them, each in a process of its own."""

import os
import platform
import subprocess
import sys

AUDITING = (
    "similarity",
    "audit",
    "local",
    "startup",
    "survival",
    "scale",
    "commands",
    "drift",
    "defences",
    "signs",
    "cluster",
)
BENCHMARKS = (*AUDITING, "protection", "methods", "checking", "portraits", "screens", "album", "mirage", "gpu")

print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}", flush=True)
for name in sys.argv[1:] or BENCHMARKS:
    if name not in BENCHMARKS:
        sys.exit(f"Choose from: {', '.join(BENCHMARKS)}")
    subprocess.run([sys.executable, "-c", f"from benchmarks.{name} import main; main()"], check=True)
