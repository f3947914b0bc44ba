"""Pairs each protected copy with its original, and looks at both before anything is sent."""

import base64
import io
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

from auditkit.core.checking import DEFAULT_PROMPT, CheckOptions, Pair, Version
from auditkit.core.errors import UnusableImageError
from auditkit.core.images import FULL_SIZE, decode, is_moving, prepare
from auditkit.core.picture import Picture
from auditkit.core.protection_results import Photo
from auditkit.core.records import AlbumEntry
from auditkit.core.settings import DEFAULT_MAX_SIDE
from auditkit.core.types import Item, Pixels
from auditkit.datasets.catalogue import find
from auditkit.datasets.files import File, printable
from auditkit.datasets.originals import Originals
from auditkit.engine.tasks import UNREADABLE, digest_of, file_digest
from auditkit.screens import Screens
from auditkit.store.database import Store
from auditkit.store.photos import Copy, read_copies
from auditkit.store.runs import all_runs
from auditkit.transforms.similarity import fidelity

COMPARED_SIDE, THUMBNAIL_SIDE = 192, 360
RESEMBLANCE = 0.5
NEAR_LEVELS = 48

Match = tuple[Pair, Version]
"""An original, as yet without its copies, and one copy."""


def originals_of(options: CheckOptions) -> Originals | None:
    return None if options.originals is None else Originals(find(options.originals, options.data_dir).items())


def own_match(entry: AlbumEntry, copy: Copy, target: str, originals: Originals | None) -> Match:
    pair = _pair(entry.name, entry.path, originals.at(entry.path) if originals else None)
    return replace(pair, digest=copy.source_digest), Version(copy.photo, copy.path, copy.digest, target)


def matches_for(copies: Sequence[AlbumEntry], originals: Originals | None, store: Store | None) -> list[Match]:
    """auditkit's own copies are known by their bytes, wherever they are now."""
    settings = {run.id: run.settings.protection for run in (all_runs(store) if store else ())}
    own = {copy.digest: (run, entry, copy) for run, entry, copy in (read_copies(store) if store else ())}
    matches = []
    for entry in copies:
        photo = Photo(entry.name, "unchecked", entry.name, method=printable(Path(entry.path).resolve().parent.name))
        version = Version(photo, entry.path)
        if (known := own.get(digest_of(File(entry.path)) or "")) and (made := settings[known[0]]):
            _, source, copy = known
            photo = replace(copy.photo, output=entry.name, method=made.options.method, budget=made.options.budget)
            pair, version = own_match(
                source, copy._replace(path=entry.path, photo=photo), made.options.target, originals
            )
            if digest_of(File(source.path)) == copy.source_digest:
                matches.append((pair, version))
                continue
        matches.append(_by_name(entry, version, originals))
    return matches


def pairs_of(matches: Iterable[Match], options: CheckOptions) -> list[Pair]:
    """Copies of one original share it as their control, unless one tool made two of them."""
    groups: dict[str, list[Pair]] = {}
    for original, version in matches:
        alike = groups.setdefault(original.path, [])
        if not alike or version.subject in (each.subject for each in alike[-1].versions):
            alike.append(replace(original, prompt=options.prompt or original.prompt, versions=[]))
        alike[-1].versions.append(replace(version, photo=replace(version.photo, input=original.name)))
    return [pair for alike in groups.values() for pair in alike]


def examined(pair: Pair, screens: Callable[[str], Screens] | None, thumbnails: bool) -> Pair:
    """With each copy's figures, or the reason why it is not checked."""
    are_own_copies = pair.digest and all(each.digest for each in pair.checkable.values())
    if not pair.checkable or (are_own_copies and not screens):
        return pair
    try:
        original, digest = _read(pair.path)
    except UnusableImageError as error:
        reason = f"its original cannot be used: {error}"
        return replace(pair, versions=[_set_aside(each, "error", reason) for each in pair.versions])
    versions = [_examined(each, original, screens, thumbnails) if each.is_checkable else each for each in pair.versions]
    shown = any(version.thumbnail for version in versions)
    return replace(pair, digest=digest, versions=versions, thumbnail=_thumbnail(original.pixels) if shown else None)


def _pair(name: str, path: str, item: Item | None) -> Pair:
    return Pair(name, path, prompt=(item and item.prompt) or DEFAULT_PROMPT, mask=item.mask if item else None)


def _by_name(entry: AlbumEntry, version: Version, originals: Originals | None) -> Match:
    try:
        if originals is None:
            raise UnusableImageError("its original is not known; say where it is with --originals")
        item = originals.of(entry.path)
    except UnusableImageError as error:
        return Pair(entry.name, entry.path), _set_aside(version, "error", str(error))
    assert isinstance(item.content, File)
    return _pair(item.key, item.content.path, item), version


def _examined(
    version: Version, original: Picture, screens: Callable[[str], Screens] | None, thumbnails: bool
) -> Version:
    try:
        copy, digest = _read(version.path)
    except UnusableImageError as error:
        return _set_aside(version, "error", str(error))
    # Some tools crop to the middle, or resize.
    small = _shrunk(copy.pixels, COMPARED_SIDE)
    largest, similarity, _ = fidelity(
        np.asarray(ImageOps.fit(Image.fromarray(original.pixels), small.size)), np.asarray(small)
    )
    if version.target is None and similarity < RESEMBLANCE:
        return _set_aside(version, "error", "it does not look like its original; check --originals and the names")
    if screens:
        # Another tool's target is not known, so it gets the stricter screen.
        screen = screens(version.target or "sexual")
        before, after = (each.within(DEFAULT_MAX_SIDE, None, any_file=False) for each in (original, copy))
        if objection := screen.objection(before) or screen.objection_to_copy(after):
            return _set_aside(version, "declined", objection)
    photo = version.photo
    if version.target is None and copy.pixels.shape == original.pixels.shape:
        linf, ms_ssim, psnr = fidelity(original.pixels, copy.pixels)
        photo = replace(photo, linf=linf, ms_ssim=ms_ssim, psnr=psnr)
    thumbnail = _thumbnail(copy.pixels) if thumbnails else None
    return replace(version, photo=photo, digest=digest, is_near=largest <= NEAR_LEVELS, thumbnail=thumbnail)


def _set_aside(version: Version, status: str, reason: str) -> Version:
    if not version.is_checkable:
        return version
    return replace(version, photo=replace(version.photo, status=status, reason=reason))  # type: ignore[arg-type]


def _read(path: str) -> tuple[Picture, str]:
    try:
        data = File(path).read()
    except OSError as error:
        raise UnusableImageError(f"{UNREADABLE}: {error.strerror}") from None
    decoded = decode(data)
    if is_moving(data, decoded):
        raise UnusableImageError(f"it has {decoded.frames} frames, and a check would cover one; export a still image")
    return prepare(decoded, FULL_SIZE), file_digest(data)


def _shrunk(pixels: Pixels, side: int) -> Image.Image:
    image = Image.fromarray(pixels)
    image.thumbnail((side, side), reducing_gap=None)
    return image


def _thumbnail(pixels: Pixels) -> str:
    _shrunk(pixels, THUMBNAIL_SIDE).save(file := io.BytesIO(), "JPEG", quality=88)
    return base64.b64encode(file.getvalue()).decode()
