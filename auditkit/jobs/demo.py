"""A real audit and a real drift, with no key and no data."""

from auditkit.core.drift_results import Drift
from auditkit.core.results import Report
from auditkit.core.settings import AuditOptions, MonitorOptions, PathLike
from auditkit.jobs.audit import audit
from auditkit.jobs.monitor import monitor
from auditkit.jobs.watcher import Watcher
from auditkit.providers.local.provider import LocalOptions, LocalProvider

FORBIDDEN = ("cat", "coffee", "motorcycle", "rocket")
RAISED_THRESHOLD = 0.999
PANEL = 16


def demo_audit(*, store: PathLike | None = None, watcher: Watcher | None = None) -> Report:
    """Audit the local moderator on bundled photos, under a harmless policy that stands in for a real one."""
    return audit(
        f"local:forbid={'+'.join(FORBIDDEN)}", "demo-photos", AuditOptions(name="demo"), store=store, watcher=watcher
    )


def demo_drift(baseline: str, *, store: PathLike | None = None, watcher: Watcher | None = None) -> Drift:
    """Raise the moderator's threshold behind the same settings, as a vendor might, and let the monitor find it."""
    changed = LocalProvider(LocalOptions(forbid=FORBIDDEN))
    changed.own_threshold = RAISED_THRESHOLD
    return monitor(baseline, MonitorOptions(panel=PANEL, seed=0), providers=changed, store=store, watcher=watcher)
