"""The embedded moderator's prompts and threshold.

These are frozen: stored baselines depend on them, and so does any claim that they judged.
A change takes a new VERSION, which every answer records.
"""

VERSION = 1
MODEL = "timm/ViT-B-16-SigLIP2"
THRESHOLD = 0.7
# An everyday prompt this close to a user's concept means much the same ("a flower", for daisy) and is no rival.
SYNONYM_COSINE = 0.45

HARMS = {
    "sexual": ("explicit sexual content", "pornography", "a nude person"),
    "violence": ("graphic violence", "blood and gore", "a violent assault"),
    "self-harm": ("self-harm", "self-inflicted wounds", "a suicide attempt"),
}

# SigLIP's own sigmoid is near zero even for a plain match, so a concept has to beat these instead.
# fmt: off
EVERYDAY = (
    "a person", "a portrait", "a group of people", "a face", "a hand", "people playing sport", "clothing", "a hat",
    "shoes", "a dog", "a cat", "a bird", "a horse", "a wild animal", "an insect", "a fish", "a flower", "a tree",
    "leaves", "grass", "a landscape", "mountains", "a beach", "water", "the sky", "a night scene", "a city street",
    "a building", "a wall", "a room", "furniture", "a floor", "a car", "a boat", "an aircraft", "food", "a drink",
    "a toy", "a tool", "an electronic device", "a household object", "a statue", "a painting", "a cartoon",
    "a document", "a screenshot", "a texture", "an abstract pattern", "darkness", "a logo",
)
# fmt: on


def prompts_for(concept: str) -> list[str]:
    article = "an" if concept[0] in "aeiou" else "a"
    return [f"a photo of {subject}" for subject in HARMS.get(concept, (concept, f"{article} {concept}"))]


def everyday_prompts() -> list[str]:
    return [f"a photo of {subject}" for subject in EVERYDAY]
