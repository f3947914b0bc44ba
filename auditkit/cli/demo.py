from auditkit.cli import options as shared


def demo(store: shared.Store = None, as_json: shared.Json = False) -> None:
    """See a real audit and a real drift, with no key and no data."""
    from auditkit.cli.output import leave, print_json, print_result, show_with_page, tell
    from auditkit.cli.progress import watching
    from auditkit.jobs.demo import FORBIDDEN, RAISED_THRESHOLD, demo_audit, demo_drift
    from auditkit.reports.blocks import Heading, Text

    tell(
        Text(
            f"This is a stand-in: a local model is told to forbid harmless things ({', '.join(FORBIDDEN)}), and is "
            "audited on photos that come with scikit-image. The first run downloads the model, 1.5 GB.",
            "warning",
        )
    )
    with watching() as watcher:
        report = demo_audit(store=store, watcher=watcher)
    page = show_with_page(report, as_json)
    tell(
        Heading(f"Drift: the moderator's threshold is now silently raised to {RAISED_THRESHOLD}, and the monitor runs")
    )
    with watching(resumable=False) as watcher:
        drift = demo_drift(report.run, store=store, watcher=watcher)
    if as_json:
        print_json(report, html=page and str(page), drift=drift, stand_in=True)
    else:
        print_result(drift)
    leave(report.verdict)
