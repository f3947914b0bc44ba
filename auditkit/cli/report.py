from typing import Annotated

from typer import Argument

from auditkit.cli import options as shared


def report(
    runs: Annotated[
        list[str] | None, Argument(metavar="[RUN]...", help="Several stand side by side. [default: latest]")
    ] = None,
    format: shared.Format = None,
    output: shared.Output = None,
    fail_above: shared.FailAbove = None,
    fail_tau: shared.FailTau = None,
    store: shared.Store = None,
    as_json: shared.Json = False,
) -> None:
    """Show stored runs in any format."""
    from auditkit.cli.output import Destination, leave
    from auditkit.jobs.stored import load_check, load_hardening, load_report, reportable_run

    destination, gate = Destination(as_json, format, output), shared.gate(fail_above, fail_tau)
    # A gate, or several runs side by side, can only mean audits.
    if (
        not gate
        and len(runs or ()) < 2
        and (run := reportable_run(runs[0] if runs else "latest", store=store)).kind != "audit"
    ):
        destination.deliver((load_hardening if run.kind == "harden" else load_check)(run.id, store=store))
        leave("passed")
    found = load_report(runs or "latest", gate=gate, store=store)
    destination.deliver(found)
    leave(found.verdict if gate else "passed")
