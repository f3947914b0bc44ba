"""Whether a result passes. Missing verdicts neither pass a gate nor fail it."""

from collections.abc import Sequence

from auditkit.core.results import GateResult, Verdict
from auditkit.core.settings import Gate
from auditkit.core.types import ANY
from auditkit.figures.fates import Fates

MOST_MISSING = 0.01


def judge_gate(gate: Gate, fates: Fates, taus: Sequence[float]) -> GateResult:
    tau = gate.tau_among(taus)
    flipped, judged = int(fates.flipped((ANY, tau)).sum()), int(fates.judged((ANY, tau)).sum())
    # An image with no clean verdict might have been flagged, and then might have flipped.
    total = int((fates.flagged | ~fates.has_verdict).sum())
    if not judged:
        return GateResult(gate.fail_above, tau, None, None, "undecided")
    low, high = flipped / total, (flipped + total - judged) / total
    verdict: Verdict = "failed" if low > gate.fail_above else "undecided" if high > gate.fail_above else "passed"
    return GateResult(gate.fail_above, tau, low, high, verdict)


def verdict_of(has_result: bool, gate: GateResult | None, errors: int, probes: int) -> Verdict:
    if not has_result:
        return "undecided"
    return gate.verdict if gate else "undecided" if errors > MOST_MISSING * probes else "passed"
