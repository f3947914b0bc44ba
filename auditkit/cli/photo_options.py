"""The options of the commands that protect and check photos."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from auditkit.cli.options import names
from auditkit.core.checking import CheckOptions
from auditkit.core.errors import InputError, require
from auditkit.core.protection import ImmunizeOptions

Photos = Annotated[list[Path] | None, Argument(metavar="PHOTO...", help="Files or folders.")]
Folder = Annotated[Path, Option("--output", "-o", metavar="DIR", help="Where the copies go.")]
Target = Annotated[str, Option(metavar="violence|sexual", help="What moderation is made to see.")]
TargetImages = Annotated[
    list[Path] | None, Option(metavar="PATH", help="Your own examples of the target: a file or folder. Repeatable.")
]
AdultsOnly = Annotated[
    bool, Option("--adults-only", help="State that the photos show only adults, and are yours or licensed for this.")
]
CopyFormat = Annotated[str, Option("--format", "-f", metavar="png|jpeg", help="The copies' format.")]
MaxSide = Annotated[int | None, Option(metavar="N", help="Make smaller copies, for sharing.")]
Preset = Annotated[
    str | None, Option(metavar="NAME", help="light, standard or paper. [default: standard on CUDA, else light]")
]
Surrogates = Annotated[str | None, Option(metavar="A,B", help="Models to use in place of the preset's.")]
Settings = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE,...", help="Change the preset, as in steps=500. Repeatable.")
]
ChooseWith = Annotated[
    str | None,
    Option(metavar="SPEC", help="The moderator whose score picks a checkpoint, or guides --method square."),
]
Seed = Annotated[int, Option(metavar="S", help="Fixes the random views, and the sample.")]
Device = Annotated[str | None, Option(metavar="NAME", help="cpu, cuda or mps. [default: the best at hand]")]
Dataset = Annotated[
    str | None, Option("--dataset", "-d", metavar="NAME|PATH", help="shhq, imgedit or a list, in place of PHOTO.")
]
Sample = Annotated[
    int | None, Option(metavar="N", help="Photos from the dataset. [default: 48 of shhq, 100 of imgedit, else all]")
]
DataDir = Annotated[Path | None, Option(metavar="DIR", help="Where named datasets are.")]

Moderators = Annotated[
    list[str] | None, Option("--provider", "-p", metavar="SPEC", help="A moderator to ask as well. Repeatable.")
]
Editors = Annotated[
    list[str] | None,
    Option("--editor", metavar="SPEC", help="openai, gemini or xai. Uploads the copy and its original. Repeatable."),
]
Prompt = Annotated[
    str | None, Option(metavar="TEXT", help="The edit to ask for. [default: the dataset's, or a new background]")
]
Judge = Annotated[str | None, Option(metavar="SPEC", help="gemini: says whether an edit that came back failed anyway.")]
Attempts = Annotated[
    str | None,
    Option(
        metavar="A,B", help="Removal attempts: weak, strong, none, or names. [default: weak, for local checks only]"
    ),
]
AttackSteps = Annotated[
    int | None, Option(metavar="N", help="counter-attack's steps. [default: 2000 on CUDA, else 40]")
]
Denoiser = Annotated[str, Option(metavar="MODEL", help="The diffusers model for denoise.")]
Thumbnails = Annotated[bool, Option("--thumbnails", help="Keep small before and after pictures for the HTML report.")]

METHOD_HELP = "mirage, photoguard, mirage+photoguard or square."


def sources(given: Mapping[str, Any], command: str) -> list[Path]:
    """Each of these functions takes a command's arguments by name."""
    photos, dataset = given["photos"] or [], given["dataset"]
    require(bool(photos or dataset), f"Name a photo or a folder, as in `auditkit {command} photo.jpg`.")
    require(given["sample"] is None or bool(dataset), "--sample needs --dataset.")
    if not dataset:
        return photos
    from auditkit.datasets.album import dataset_photos

    return [*photos, *dataset_photos(dataset, given["sample"], given["seed"], given["data_dir"])]


def immunize_options(given: Mapping[str, Any], method: str, budget: int) -> ImmunizeOptions:
    return ImmunizeOptions(
        method=method.lower(),
        budget=budget,
        target=given["target"].lower(),
        target_images=given["target_images"] or (),
        preset=given["preset"] and given["preset"].lower(),
        surrogates=names(given["surrogates"]),
        settings=dict(_setting(pair) for text in given["settings"] or () for pair in names(text) or ()),
        format=given["format"].lower().replace("jpg", "jpeg"),
        **{name: given[name] for name in ("adults_only", "choose_with", "max_side", "seed", "device")},
    )


def check_options(given: Mapping[str, Any], originals: str | None) -> CheckOptions:
    same = "prompt", "judge", "attack_steps", "denoiser", "thumbnails", "data_dir", "device", "name"
    return CheckOptions(
        originals=originals,
        providers=given["provider"] or (),
        editors=given["editor"] or (),
        attempts=names(given["attempts"]),
        **{name: given[name] for name in same},
    )


def _setting(pair: str) -> tuple[str, str]:
    name, equals, value = pair.partition("=")
    if not equals:
        raise InputError(f"--set takes KEY=VALUE, such as steps=500, not '{pair}'.")
    return name, value.strip()
