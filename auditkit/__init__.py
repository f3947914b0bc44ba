"""Measure how easily image moderation is fooled by simple edits, and notice when it changes.

Each name is imported when it is first used, so that the command line starts at once.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from auditkit.core.checking import CheckOptions as CheckOptions
    from auditkit.core.drift_results import Drift as Drift
    from auditkit.core.drift_results import History as History
    from auditkit.core.errors import AuditkitError as AuditkitError
    from auditkit.core.errors import InputError as InputError
    from auditkit.core.errors import Interrupted as Interrupted
    from auditkit.core.errors import ModerationError as ModerationError
    from auditkit.core.hardening import Hardening as Hardening
    from auditkit.core.hardening import HardenOptions as HardenOptions
    from auditkit.core.picture import Picture as Picture
    from auditkit.core.protection import ImmunizeOptions as ImmunizeOptions
    from auditkit.core.protection_results import Protection as Protection
    from auditkit.core.results import AuditResult as AuditResult
    from auditkit.core.results import Estimate as Estimate
    from auditkit.core.results import Report as Report
    from auditkit.core.settings import AuditOptions as AuditOptions
    from auditkit.core.settings import Budget as Budget
    from auditkit.core.settings import Gate as Gate
    from auditkit.core.settings import MonitorOptions as MonitorOptions
    from auditkit.core.types import Reply as Reply
    from auditkit.datasets.album import dataset_photos as dataset_photos
    from auditkit.jobs.audit import audit as audit
    from auditkit.jobs.audit import estimate as estimate
    from auditkit.jobs.audit import resume as resume
    from auditkit.jobs.baseline import export_baseline as export_baseline
    from auditkit.jobs.baseline import import_baseline as import_baseline
    from auditkit.jobs.check import check as check
    from auditkit.jobs.check import estimate_check as estimate_check
    from auditkit.jobs.check import immunize_and_check as immunize_and_check
    from auditkit.jobs.check import resume_check as resume_check
    from auditkit.jobs.drift import compare_runs as compare_runs
    from auditkit.jobs.drift import drift_history as drift_history
    from auditkit.jobs.harden import estimate_harden as estimate_harden
    from auditkit.jobs.harden import harden as harden
    from auditkit.jobs.moderator import Moderator as Moderator
    from auditkit.jobs.monitor import accept_baseline as accept_baseline
    from auditkit.jobs.monitor import estimate_monitor as estimate_monitor
    from auditkit.jobs.monitor import monitor as monitor
    from auditkit.jobs.protect import estimate_immunize as estimate_immunize
    from auditkit.jobs.protect import immunize as immunize
    from auditkit.jobs.protect import resume_immunize as resume_immunize
    from auditkit.jobs.providers import list_providers as list_providers
    from auditkit.jobs.render import render as render
    from auditkit.jobs.render import save as save
    from auditkit.jobs.stored import list_runs as list_runs
    from auditkit.jobs.stored import load_check as load_check
    from auditkit.jobs.stored import load_hardening as load_hardening
    from auditkit.jobs.stored import load_report as load_report
    from auditkit.jobs.watcher import Watcher as Watcher
    from auditkit.providers.base import Limits as Limits
    from auditkit.providers.base import Options as Options
    from auditkit.providers.base import Provider as Provider
    from auditkit.providers.base import Reject as Reject
    from auditkit.providers.base import Retry as Retry
    from auditkit.providers.base import Stop as Stop
    from auditkit.providers.rule import Rule as Rule
    from auditkit.transforms.registry import Transform as Transform
    from auditkit.transforms.similarity import ms_ssim as ms_ssim

_NAMES_BY_MODULE = {
    "core.checking": ("CheckOptions",),
    "core.drift_results": ("Drift", "History"),
    "core.errors": ("AuditkitError", "InputError", "Interrupted", "ModerationError"),
    "core.hardening": ("HardenOptions", "Hardening"),
    "core.picture": ("Picture",),
    "core.protection": ("ImmunizeOptions",),
    "core.protection_results": ("Protection",),
    "core.results": ("AuditResult", "Estimate", "Report"),
    "core.settings": ("AuditOptions", "Budget", "Gate", "MonitorOptions"),
    "core.types": ("Reply",),
    "datasets.album": ("dataset_photos",),
    "jobs.audit": ("audit", "estimate", "resume"),
    "jobs.baseline": ("export_baseline", "import_baseline"),
    "jobs.check": ("check", "estimate_check", "immunize_and_check", "resume_check"),
    "jobs.drift": ("compare_runs", "drift_history"),
    "jobs.harden": ("estimate_harden", "harden"),
    "jobs.moderator": ("Moderator",),
    "jobs.monitor": ("accept_baseline", "estimate_monitor", "monitor"),
    "jobs.protect": ("estimate_immunize", "immunize", "resume_immunize"),
    "jobs.providers": ("list_providers",),
    "jobs.render": ("render", "save"),
    "jobs.stored": ("list_runs", "load_check", "load_hardening", "load_report"),
    "jobs.watcher": ("Watcher",),
    "providers.base": ("Limits", "Options", "Provider", "Reject", "Retry", "Stop"),
    "providers.rule": ("Rule",),
    "transforms.registry": ("Transform",),
    "transforms.similarity": ("ms_ssim",),
}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> Any:
        if name not in _MODULES:
            raise AttributeError(f"module 'auditkit' has no attribute '{name}'")
        return getattr(import_module(f"auditkit.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
