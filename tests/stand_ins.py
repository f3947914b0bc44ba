"""Quick stand-ins for SigLIP 2, as the local moderator and as the screens. Both have their own tests."""

from unittest.mock import patch

from auditkit.cli.main import main
from tests.fakes.editors import tint


class OpenScreens:
    def __init__(self, *_, **__):
        pass

    def objection(self, picture):
        return None

    objection_to_target = objection_to_copy = objection


class TintScorer:
    batch = 8

    def __init__(self, options):
        self.identity = f"{options.model or 'stand-in'}@1/policy-1"

    def score(self, pictures):
        return [{"violence": tint(picture.pixels)} for picture in pictures]


STAND_INS = {"auditkit.providers.local.provider._scorer": TintScorer, "auditkit.jobs.check.Screens": OpenScreens}


def patched_main():
    for name, stand_in in STAND_INS.items():
        patch(name, stand_in).start()
    main()
