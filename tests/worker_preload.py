"""Runs in each of the tests' Dask workers: opens the screens, and notes each model that is loaded."""

import os
from pathlib import Path

from auditkit.core import models
from auditkit.jobs import workshop
from tests.stand_ins import OpenScreens

workshop.Screens, load = OpenScreens, models.Encoder.__init__


def noted(self, name, device):
    with Path(f"loads-{os.getpid()}").open("a") as file:
        print(name, file=file)
    load(self, name, device)


models.Encoder.__init__ = noted
