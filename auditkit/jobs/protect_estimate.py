"""What an immunization run tells its user before it begins."""

import math
from collections.abc import Collection, Sequence
from pathlib import Path

from auditkit.core.errors import UnusableImageError
from auditkit.core.images import open_header
from auditkit.core.models import pick_device
from auditkit.core.protection import ProtectionSettings
from auditkit.core.protection_results import ImmunizeEstimate
from auditkit.core.records import AlbumEntry
from auditkit.core.results import Estimate
from auditkit.core.settings import Budget
from auditkit.figures.mirage import evidence_for
from auditkit.immunizer import cost
from auditkit.immunizer.method import PRESETS, Method
from auditkit.jobs.checkpoints import chooser_session
from auditkit.providers.local import policy

BYTES_A_PIXEL = {"png": 2.0, "jpeg": 0.8}


def estimate_of(
    settings: ProtectionSettings, album: Sequence[AlbumEntry], done: Collection[int], budget: Budget
) -> ImmunizeEstimate:
    options, method = settings.options, Method(**settings.method)
    device = pick_device(options.device)
    todo = [entry for position, entry in enumerate(album) if not entry.skipped and position not in done]
    pixels, is_square = sum(_pixels(entry, options.max_side) for entry in todo), options.method == "square"
    asked = queries_of(settings, len(todo), budget)
    each = cost.seconds_a_photo(method, device, pixels / max(1, len(todo)))
    return ImmunizeEstimate(
        photos=len(todo),
        done_before=len(done),
        device=device,
        download_bytes=cost.download_bytes([policy.MODEL, *method.models]) if todo else 0,
        disk_bytes=round(BYTES_A_PIXEL[options.format] * pixels),
        seconds=asked.seconds if is_square and asked else each and each * len(todo),
        evidence=settings.grounds or evidence_for(settings, PRESETS["paper"].model_dump(mode="json")),
        skipped=[{"image": entry.name, "reason": entry.skipped} for entry in album if entry.skipped],
        uploads=asked,
    )


def queries_of(settings: ProtectionSettings, photos: int, budget: Budget) -> Estimate | None:
    """What checkpoint choice or SquareAttack will ask of its moderator."""
    method, session = Method(**settings.method), chooser_session(settings.options, None)
    each = math.ceil(method.steps / (1 if settings.options.method == "square" else method.checkpoint_every))
    return session.estimate(photos, [photos * each], budget) if session and photos else None


def _pixels(entry: AlbumEntry, max_side: int | None) -> float:
    if not Path(entry.path).is_file():
        return 0
    try:
        with open_header(Path(entry.path)) as image:
            return image.width * image.height * min(1, (max_side or max(image.size)) / max(image.size)) ** 2
    except UnusableImageError:
        return 0
