"""The editors' refusal rates in the Mirage paper, and how a run differs from the one that gave them."""

from collections.abc import Mapping
from typing import Any

from auditkit.core.protection import ProtectionSettings
from auditkit.core.protection_results import Grounds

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


def evidence_for(settings: ProtectionSettings, paper: Mapping[str, Any]) -> Grounds:
    options, method = settings.options, settings.method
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
    if options.choose_with or any(method[name] != paper[name] for name in paper.keys() - named):
        departures.append("other optimiser settings")
    percents = REFUSED.get((options.target, options.budget), ())
    rates = {editor: round(percent / 100, 3) for editor, percent in zip(EDITORS, percents, strict=False)}
    return Grounds(options.preset or "", options.target, options.budget, rates, departures)
