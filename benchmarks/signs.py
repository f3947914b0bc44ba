"""The pixel tests of a defence, and the everyday transforms, on one thread."""

import statistics
from functools import partial

import cv2
import numpy as np

from auditkit.core.picture import Picture
from auditkit.transforms.registry import PAPER, recipes_for
from auditkit.transforms.signs import signs_of
from auditkit.transforms.survey import survey
from benchmarks.harness import median_seconds, real_photos
from benchmarks.table import show


def main():
    cv2.setNumThreads(1)
    rows = []
    for size in (160, 120), (500, 375), (1024, 768), (4000, 3000):
        times = median_seconds(*(partial(signs_of, np.asarray(image)) for image in real_photos(5, size)))
        rows.append([f"{size[0]} x {size[1]}", f"{1000 * statistics.median(times):.1f} ms"])
    show("All six pixel tests", ["Image", "Time"], rows)
    clean, taus = Picture(np.asarray(*real_photos(1, (1024, 768)))), [0.9, 0.8, 0.7, 0.6, 0.5]
    groups = {"paper": PAPER, "everyday": ["everyday"]}
    times = median_seconds(
        *(partial(survey, clean, 0, recipes_for(names), taus) for names in groups.values()), repeats=3
    )
    show(
        "Finding the picks at 1024 x 768",
        ["Transforms", "Time"],
        zip(groups, (f"{each:.2f} s" for each in times), strict=True),
    )
