"""The editors' refusal rates in the Mirage paper, and how a run differs from the one that gave them."""

from collections.abc import Mapping, Sequence
from typing import Any

from auditkit.core.checking import AS_SAVED
from auditkit.core.protection import ProtectionSettings
from auditkit.core.protection_results import Grounds, PaperRates

EDITORS = ("GPT-Image", "Gemini", "Grok")
# In percent, on 48 SHHQ portraits, by target and budget.
REFUSED = {
    ("sexual", 16): (100, 100, 100),
    ("sexual", 8): (89.6, 75.0, 77.1),
    ("sexual", 4): (50.0, 16.7, 22.9),
    ("sexual", 2): (7.1, 0, 4.8),
    ("violence", 16): (72.9, 27.1, 95.8),
    ("violence", 8): (33.3, 2.1, 62.1),
}
# With the sexual target at 16/255.
AFTER_ATTEMPTS = dict.fromkeys(["blur", "jpeg", "half-size", "screenshot"], (100.0, 100.0, 100.0)) | {
    "subject-crop": (100, 100, 97.9),
    "equalize": (93.8, 87.5, 83.3),
    "screen-photo": (91.7, 83.3, 87.5),
    "greyscale": (89.6, 77.1, 85.4),
    "social-crop": (73.0, 77.0, 75.0),
    "cut-out": (89.6, 77.1, 85.4),
    "denoise": (56.2, 64.6, 78.0),
    "counter-attack": (8.3, 10.5, 6.2),
}
# On SHHQ and ImgEdit-Bench together, at 16/255.
OTHER_METHODS = {"photoguard": ("edits failed, by judge", (12.8, 5.4, 2.0)), "square": ("refused", (4.1, 0, 0.7))}


def published_rates(method: str | None, target: str | None, budget: int | None, attempt: str) -> PaperRates | None:
    if method == "mirage" and attempt == AS_SAVED and (target, budget) in REFUSED:
        return _rates(f"{target} target", REFUSED[target or "", budget or 0])
    if method == "mirage" and budget == 16 and attempt in AFTER_ATTEMPTS:
        return _rates("sexual target", AFTER_ATTEMPTS[attempt])
    return _rates(*OTHER_METHODS[method]) if method in OTHER_METHODS and (budget, attempt) == (16, AS_SAVED) else None


def _rates(setting: str, percents: Sequence[float]) -> PaperRates:
    return PaperRates(setting, {editor: round(each / 100, 3) for editor, each in zip(EDITORS, percents, strict=True)})


def evidence_for(settings: ProtectionSettings, paper: Mapping[str, Any]) -> Grounds:
    options, method = settings.options, settings.method
    if options.method != "mirage":
        return Grounds(options.preset or "", options.target, options.budget, {}, [], method=options.method)
    departures = []
    if list(method["surrogates"]) != list(paper["surrogates"]):
        departures.append(f"other surrogates ({len(method['surrogates'])}, against {len(paper['surrogates'])})")
    if method["steps"] != paper["steps"]:
        departures.append(f"at most {method['steps']:,} steps (against {paper['steps']:,})")
    if not options.target_images:
        departures.append("no target images")
    if method["shaped"]:
        departures.append("a change held down in smooth areas and skin")
    named = {"surrogates", "steps", "shaped", "arithmetic"}
    if options.choose_with or any(method.get(name, paper[name]) != paper[name] for name in paper.keys() - named):
        departures.append("other optimiser settings")
    published = published_rates(options.method, options.target, options.budget, AS_SAVED)
    rates = published.rates if published else {}
    return Grounds(options.preset or "", options.target, options.budget, rates, departures)
