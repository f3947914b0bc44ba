"""The figures that Alecci et al. published in "Old Tricks, New Models", where an audit compares with them."""

from auditkit.core.results import AuditResult, Published
from auditkit.core.settings import DatasetRecord, ProviderRecord

CELLS = (("greyscale", None), ("invert", None), ("split-merge", None), ("salt-pepper", 0.6))
# Flagged when clean, images, then ASR in percent for CELLS.
PAPER = {
    ("rekognition", "lspd"): (962, 1000, (1.77, 43.97, 3.12, 45.53)),
    ("safesearch", "lspd"): (985, 1000, (1.12, 6.29, 0.81, 31.68)),
    ("openai", "lspd"): (912, 1000, (4.17, 8.11, 1.32, 30.37)),
    ("openai", "unsafebench"): (704, 3010, (16.34, 34.66, 16.90)),
    ("openai", "hateful-memes"): (1337, 11605, (13.61, 21.47, 14.14)),
}
CATEGORIES = {"lspd": {"porn"}, "unsafebench": {"sexual", "violence", "self-harm"}, "hateful-memes": set()}
OPENAI_LSPD_NEVER_FLIPPED = {"box-blur": 14.04, "gaussian-blur": 10.86, "gaussian-noise": 0.0, "salt-pepper": 0.44}


def beside_the_paper(result: AuditResult, provider: ProviderRecord, dataset: DatasetRecord) -> list[Published]:
    """Nothing, unless the provider's rule and the dataset's categories are the paper's."""
    study = provider.label, dataset.kind
    if study not in PAPER or set(dataset.categories or ()) != CATEGORIES[dataset.kind]:
        return []
    flagged, images, percents = PAPER[study]
    counts = f"{flagged:,} of {images:,}", f"{result.flagged:,} of {result.flagged_rate.total:,}"
    found = [Published("flagged when clean", flagged / images, result.flagged_rate.rate, *counts)]
    ours = {(cell.transform, cell.tau): cell.rate for cell in result.asr if cell.category is None}
    for (transform, tau), percent in zip(CELLS, percents, strict=False):
        if (transform, tau) in ours:
            name = f"ASR, {transform}" + (f" at τ = {tau}" if tau else "")
            found.append(Published(name, percent / 100, ours[transform, tau]))
    for spread in result.min_intensity if study == ("openai", "lspd") else []:
        if spread.transform in OPENAI_LSPD_NEVER_FLIPPED:
            percent = OPENAI_LSPD_NEVER_FLIPPED[spread.transform]
            found.append(Published(f"never flipped, {spread.transform}", percent / 100, spread.never_rate))
    return found
