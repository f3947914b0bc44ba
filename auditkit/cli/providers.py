from auditkit.cli import options as shared


def providers(as_json: shared.Json = False) -> None:
    """List the providers, and whether their credentials are set."""
    from auditkit.cli.output import answer
    from auditkit.jobs.providers import list_providers
    from auditkit.reports.listings import providers_outline

    found = list_providers()
    answer({"providers": found}, providers_outline(found), as_json)
