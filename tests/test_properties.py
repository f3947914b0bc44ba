"""What must hold for any input."""

import shutil
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

import auditkit
from auditkit import AuditOptions, Budget, MonitorOptions
from auditkit.jobs.render import FORMATS
from tests.photos import write_photos


@settings(max_examples=15)
@given(
    images=st.integers(1, 7),
    transforms=st.sampled_from([["invert"], ["salt-pepper"], ["greyscale", "box-blur"]]),
    answers=st.lists(st.sampled_from([0.0, 0.3, 0.6, 1.0, None]), min_size=1, max_size=5),
    cap=st.none() | st.integers(0, 30),
    scan=st.booleans(),
)
def test_any_small_audit_adds_up_and_can_be_reported_and_monitored(images, transforms, answers, cap, scan):
    def moderator(image):
        return answers[int(np.asarray(image).sum()) % len(answers)]

    for folder in ".auditkit", "photos":
        shutil.rmtree(folder, ignore_errors=True)

    options = AuditOptions(transforms, [0.9, 0.5], scan)
    report = auditkit.audit(moderator, write_photos(Path("photos"), images, (24, 24)), options, budget=Budget(cap))
    (result,) = report.results
    assert cap is None or result.queries <= cap
    assert result.cell("any", 0.9).flipped <= result.cell("any", 0.5).flipped
    assert all(cell.judged + cell.no_verdict == result.flagged for cell in result.asr if cell.category is None)
    assert all(auditkit.render(report, format) for format in FORMATS)
    if result.flagged_rate.total:
        checks = [auditkit.monitor(providers=moderator), auditkit.accept_baseline(providers=moderator)]
        checks += [auditkit.monitor(None, MonitorOptions(full=full), providers=moderator) for full in (False, True)]
        checks.append(auditkit.compare_runs(report.run, report.run))
        assert [check.direction for check in checks] == ["none"] * 5
        assert auditkit.render(checks[-2], "html")
