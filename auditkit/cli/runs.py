from auditkit.cli import options as shared


def runs(store: shared.Store = None, as_json: shared.Json = False) -> None:
    """List the stored runs."""
    from auditkit.cli.output import answer
    from auditkit.jobs.stored import list_runs
    from auditkit.reports.listings import runs_outline

    found = list_runs(store=store)
    answer({"runs": found}, runs_outline(found), as_json)
