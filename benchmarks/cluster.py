"""Throughput with one and with two Dask workers, each on a core of its own. The coordinator shares those cores."""

import os
import time

import auditkit
from benchmarks.harness import save_photos, scratch
from benchmarks.table import show
from tests.cluster import cluster

SPEC = "local:threshold=1e-30"
AUDIT = auditkit.AuditOptions(transforms=["invert", "gaussian-blur"])
SHORT = auditkit.ImmunizeOptions(preset="light", settings={"steps": 8})


def seconds(job):
    began = time.perf_counter()
    return job(), time.perf_counter() - began


def measure(root, workers):
    (folder := root / str(workers)).mkdir()
    with cluster(folder, workers) as (address, (_, *processes)):
        for core, process in zip(sorted(os.sched_getaffinity(0)), processes, strict=False):
            os.sched_setaffinity(process.pid, {core})
        common = {"scheduler": address, "store": folder}
        # Each worker loads its models first.
        auditkit.audit(SPEC, root / "few", AUDIT, **common)
        auditkit.immunize(root / "few", folder / "copies", SHORT, **common)
        report, auditing = seconds(lambda: auditkit.audit(SPEC, root / "many", AUDIT, **common))
        album, protecting = seconds(lambda: auditkit.immunize(root / "album", folder / "copies", SHORT, **common))
    return report.results[0].queries / auditing, 60 * sum(bool(photo.output) for photo in album.photos) / protecting


def main():
    with scratch() as root:
        for name, count in ("few", 2), ("album", 4), ("many", 16):
            save_photos(root / name, count, (640, 480))
        one, two = measure(root, 1), measure(root, 2)
    names = "Local audit, probes a second", "Immunizing with 8 steps, photos a minute"
    rows = [[name, f"{a:.2f}", f"{b:.2f}", f"{b / a:.2f}x"] for name, a, b in zip(names, one, two, strict=True)]
    show("A Dask cluster", ["", "One worker", "Two", "Ratio"], rows)
