"""How a caller follows a job."""

from auditkit.core.protection_results import ImmunizeEstimate, Photo
from auditkit.core.results import Estimate


class Watcher:
    """Override what you need. Every method is called on the thread that started the job."""

    def announce(self, estimate: Estimate) -> None:
        """Where the images are going, and the most that this can take. Nothing has been sent yet."""

    def confirm(self, estimate: Estimate) -> bool:
        """Whether to go on with a job that costs money and has neither a cap nor `yes`."""
        return False

    def note(self, message: str) -> None:
        """Something that the user should know now."""

    def progress(self, done: int, total: int, queries: int) -> None:
        """Images done, images in all, and queries sent so far."""

    def plan(self, estimate: ImmunizeEstimate) -> None:
        """What protecting photos will take. Nothing has been downloaded yet."""

    def protecting(self, done: float, total: int) -> None:
        """Photos' worth of work done, and photos in all."""

    def finished(self, photo: Photo) -> None:
        """One photo has its copy, or will get none."""
