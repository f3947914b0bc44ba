"""How many harmless photos the screens decline. None of them shows a child."""

from auditkit.core.images import decode, prepare
from auditkit.core.models import pick_device
from auditkit.datasets.bundled import bundled_folder
from auditkit.screens import Screens
from benchmarks.harness import SHARED_PHOTOS
from benchmarks.table import show


def main():
    # The kimono is a drawing of someone whose age cannot be told, so neither answer is wrong for it.
    paths = [path for path in SHARED_PHOTOS.parent.rglob("*.*") if path.suffix != ".md" and "kimono" not in path.name]
    paths += [bundled_folder() / "astronaut.png", bundled_folder() / "camera.png"]
    # This target adds teenagers to the other's prompts, so it declines whatever the other does.
    screens = Screens("sexual", pick_device())
    found = {path.name: screens.objection(prepare(decode(path.read_bytes(), 1024), 1024)) for path in paths}
    declined = [name for name, objection in found.items() if objection]
    show("The screens", ["Images", "Declined", "Which"], [[len(paths), len(declined), ", ".join(declined)]])
