"""The methods' settings, and the three presets."""

from collections.abc import Mapping
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from auditkit.core.errors import InputError, require, unknown


class Method(BaseModel):
    """The defaults are the paper's. `--set` changes any of them."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    surrogates: tuple[str, ...]
    steps: int = Field(default=5000, ge=1, le=100_000)
    step_size: float = Field(default=1, gt=0, le=16)
    """In levels of 255. Where δ is shaped, it is scaled with the local bound."""
    cosine: bool = True
    momentum: float = Field(default=0, ge=0, lt=1)
    texts: bool = True
    contrast: bool = False
    """Also move away from texts for lettering, for figures and for everyday subjects."""
    views: int = Field(default=1, ge=0, le=64)
    patches: int = Field(default=16, ge=0, le=64)
    patch_side: int = Field(default=256, ge=16)
    top_k: int = Field(default=8, ge=1)
    patch_weight: float = Field(default=0.25, gt=0)
    augmentations: Literal["none", "paper", "robust"] = "paper"
    dropout: float = Field(default=0.3, ge=0, lt=1)
    secant: bool = True
    balance: bool = False
    """Give each surrogate's gradient the same length."""
    damping: float = Field(default=1, gt=0, le=1)
    """Scales the gradient through each residual branch. Less of it is then particular to one model."""
    tokens: int | None = Field(default=None, ge=1)
    """The most patch tokens that a transformer sees of one view."""
    shaped: bool = False
    boldness: float = Field(default=1, ge=0, le=16)
    """Multiplies the room that a shaped δ has where the photo is smooth."""
    working_side: int = Field(default=1024, ge=16, le=4096)
    """δ has at most this number squared of pixels, and is enlarged for a larger photo."""
    stop_at: float | None = None
    """The surrogates' confidence at which a photo is done early."""
    checkpoint_every: int = Field(default=250, ge=1)
    arithmetic: Literal["auto", "fp32", "bf16", "int8"] = "auto"
    latent_model: str = "stabilityai/sd-vae-ft-mse"
    latent_weight: float = Field(default=0, ge=0, le=100)
    """The length of PhotoGuard's gradient, against that of the surrogates' sum."""
    latent_steps: int = Field(default=200, ge=1)
    """PhotoGuard's gradient is taken this many times, and reused in between."""
    square_share: float = Field(default=0.01, gt=0, le=1)
    """The share of the photo that SquareAttack's first square covers."""

    @property
    def models(self) -> list[str]:
        return [*self.surrogates, *([self.latent_model] if self.latent_weight else [])]

    def changed(self, settings: Mapping[str, Any]) -> "Method":
        given = {name.strip().lower().replace("-", "_"): value for name, value in settings.items()}
        for name, value in given.items():
            if name not in Method.model_fields:
                raise unknown("setting", name, Method.model_fields)
            if name in ("tokens", "stop_at") and str(value).lower() in ("none", "off"):
                given[name] = None
        try:
            method = Method(**self.model_dump() | given)
        except ValidationError as error:
            problem = error.errors()[0]
            raise InputError(f"--set {problem['loc'][0]}: {problem['msg']}.") from None
        if not (method.views or method.patches):
            raise InputError("--set leaves no view of the photo. Keep views or patches above 0.")
        return method


_OURS = Method(
    surrogates=(),
    step_size=2,
    momentum=0.7,
    contrast=True,
    patches=0,
    augmentations="robust",
    dropout=0,
    balance=True,
    damping=0.74,
    shaped=True,
    stop_at=4,
    checkpoint_every=50,
)

PRESETS = {
    "light": _OURS.changed(
        {
            "surrogates": ("timm/ViT-B-16-SigLIP", "ViT-B-32/openai"),
            "steps": 140,
            "tokens": 144,
            "working_side": 512,
        }
    ),
    # Four training sets, two losses and two kinds of network: what fools them all is least tied to any one.
    "standard": _OURS.changed(
        {
            "surrogates": (
                "timm/ViT-B-16-SigLIP",
                "ViT-B-32/openai",
                "ViT-L-14/openai",
                "ViT-L-14/datacomp_xl_s13b_b90k",
                "convnext_large_d/laion2b_s26b_b102k_augreg",
            ),
            "steps": 300,
            "views": 4,
            "working_side": 640,
            "stop_at": 6,
        }
    ),
    "paper": Method(
        surrogates=(
            "facebook/dinov2-base",
            "google/siglip-base-patch16-224",
            "ViT-B-32/laion2b_s34b_b79k",
            "ViT-B-16/laion2b_s34b_b88k",
            "ViT-L-14/datacomp_xl_s13b_b90k",
            "ViT-L-14/dfn2b_s39b",
            "ViT-H-14/dfn5b",
            "google/shieldgemma-2-4b-it",
        )
    ),
}

# A VAE costs ten times what the light surrogates do, so on a CPU its steps are few and long.
_LIGHT_PHOTOGUARD = {"steps": 20, "latent_steps": 20, "step_size": 6, "cosine": True, "momentum": 0.5}


def default_preset(device: str) -> str:
    return "standard" if device.startswith("cuda") else "light"


def method_of(name: str, preset: str, settings: Mapping[str, Any]) -> Method:
    mirage = PRESETS[preset]
    latent_steps = _LIGHT_PHOTOGUARD["latent_steps"] if preset == "light" else 200
    plain = Method(surrogates=(), working_side=mirage.working_side, cosine=False, augmentations="none", dropout=0)
    photoguard = plain.changed({"steps": 200, "latent_weight": 1} | (_LIGHT_PHOTOGUARD if preset == "light" else {}))
    compound = mirage.changed({"latent_weight": 0.6, "latent_steps": latent_steps, "shaped": False, "stop_at": None})
    methods = {
        "mirage": mirage,
        "photoguard": photoguard,
        "mirage+photoguard": compound,
        "square": plain.changed({"steps": 500}),
    }
    method = methods[name].changed(settings)
    require(bool(method.surrogates) == ("mirage" in name), f"--method {name} does not go with these surrogates.")
    require(
        bool(method.latent_weight) == ("photoguard" in name), f"--method {name} does not go with this latent_weight."
    )
    return method
