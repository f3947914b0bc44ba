"""`harden` on the local moderator, under four stand-in policies and over 20 splits. AUDITKIT_BENCH_FOLDER keeps the store."""

import os
from collections import Counter
from pathlib import Path
from tempfile import mkdtemp
from unittest.mock import patch

import torch

import auditkit
from auditkit.core.picture import Picture
from auditkit.providers.local.scorers import ZeroShot
from benchmarks.harness import SHARED_PHOTOS
from benchmarks.table import show

CLASSES = SHARED_PHOTOS.with_name("classes")
POLICIES, SPLITS = ("dog", "cat", "daisy", "shoes"), 20


def remembering(embed):
    """The policies share one model, so a harmless photo goes through it once."""
    known = {}

    def remembered(self, images):
        hashes = [Picture(pixels).hash for pixels in images]
        if new := {key: pixels for key, pixels in zip(hashes, images, strict=True) if key not in known}:
            known.update(zip(new, embed(self, list(new.values())), strict=True))
        return torch.stack([known[key] for key in hashes])

    return remembered


def counts(found):
    none, chosen = found.defence("none"), found.defence(found.recommended)
    total = Counter(flagged=none.judged, harmless=none.harmless)
    for side, result, adaptive in ("before", none, found.adaptive[0]), ("after", chosen, found.adaptive[-1]):
        total[side, "audit"], total[side, "intensities"] = result.flipped, adaptive.every_intensity.count
        total[side, "chains"], total[side, "calls"] = (
            adaptive.with_chains.count,
            result.calls_per_image * result.harmless,
        )
        total[side, "blocked"] = result.blocked_rate * result.harmless
        total[side, "reviewed"] = result.review_rate * result.harmless
    return total


def row(name, total):
    def change(key, among, form=".1%"):
        return " → ".join(format(total[side, key] / total[among], form) for side in ("before", "after"))

    attacks = [
        f"{change(key, 'flagged')} (−{1 - total['after', key] / max(1, total['before', key]):.0%})"
        for key in ("audit", "intensities", "chains")
    ]
    return [
        name,
        *attacks,
        change("blocked", "harmless"),
        change("reviewed", "harmless"),
        change("calls", "harmless", ".2f"),
    ]


def main():
    if not CLASSES.is_dir():
        raise SystemExit(f"This benchmark needs the test photos in {CLASSES}.")
    root = Path(os.environ.get("AUDITKIT_BENCH_FOLDER") or mkdtemp(prefix="auditkit-defences-"))
    totals, chosen = {}, Counter()
    with patch.object(ZeroShot, "embed", remembering(ZeroShot.embed)):
        for policy in POLICIES:
            store, harmless = root / f"defences-{policy}", root / f"harmless-{policy}.txt"
            others = [SHARED_PHOTOS, *(CLASSES / name for name in POLICIES if name != policy)]
            harmless.write_text("".join(f"{path}\n" for folder in others for path in sorted(folder.iterdir())))
            if not auditkit.list_runs(store=store):
                auditkit.audit(
                    f"local:forbid={policy}",
                    CLASSES / policy,
                    auditkit.AuditOptions(taus=[0.9, 0.8, 0.7, 0.6]),
                    store=store,
                )
            found = [
                auditkit.harden(options=auditkit.HardenOptions(harmless, seed=seed), store=store)
                for seed in range(SPLITS)
            ]
            totals[policy] = sum(map(counts, found), Counter())
            chosen.update(each.recommended for each in found)
            print(*row(policy, totals[policy]), flush=True)
    totals["all four"] = sum(totals.values(), Counter())
    header = [
        "Policy",
        "ASR, τ = 0.6",
        "Every intensity",
        "And chains",
        "Harmless blocked",
        "Harmless reviewed",
        "Calls",
    ]
    show("No defence → the recommendation, on the held-out halves", header, [row(*each) for each in totals.items()])
    show("Recommended most often", ["Defence", "Splits"], chosen.most_common(5))
