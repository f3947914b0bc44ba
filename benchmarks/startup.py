"""What a newcomer waits for. Needs the model."""

import os
from statistics import median
from unittest.mock import patch

from benchmarks.harness import command, scratch
from benchmarks.table import show


def main():
    with scratch() as root:
        rows = [["`auditkit --help`", f"{median(command('--help', cwd=root)[0] for _ in range(9)):.2f} s", ""]]
        with patch.dict(os.environ, AUDITKIT_CACHE=str(root / "texts"), NUMBA_CACHE_DIR=str(root / "kernels")):
            for name in "first run after the download", "later runs":
                seconds, megabytes, _ = command("demo", cwd=root)
                rows.append([f"`auditkit demo`, {name}", f"{seconds:.0f} s", f"{megabytes:.0f} MB"])
    show("Starting", ["Command", "Time", "Peak memory"], rows)
