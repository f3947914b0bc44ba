"""What must hold for any input."""

import json
import shutil
from contextlib import suppress
from pathlib import Path

import httpx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import auditkit
from auditkit import AuditOptions, Budget, InputError, MonitorOptions, Picture, Reply
from auditkit.jobs.render import FORMATS
from auditkit.providers.base import Fault
from auditkit.providers.registry import create
from tests.fakes.vendors import VENDORS
from tests.photos import photo, write_photos

KEYS = """results flagged categories category_scores category_applied_input_types model error message code type __type details
    ModerationLabels Name Confidence TaxonomyLevel responses safeSearchAnnotation adult categoriesAnalysis category severity"""
LEAVES = st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(["", "LIKELY", "image", "\ud800"])
BODIES = st.recursive(
    LEAVES,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=3),
)
SPEC_PARTS = [
    *":,=+ -1",
    "rate",
    "base_url",
    "http://",
    "[",
    "categories",
    "threshold",
    "tier",
    "region",
    "profile",
    "inf",
    "0",
    "é",
]


@pytest.mark.parametrize("name", VENDORS)
@given(
    status=st.sampled_from([200, 200, 302, 400, 429, 500]),
    body=BODIES,
    wait=st.sampled_from(["", "nan", "inf", "-1", "Mon"]),
)
def test_any_response_is_a_reply_or_a_fault(name, status, body, wait):
    provider, _ = create(f"{name}:base_url=http://127.0.0.1:1")
    provider.credentials()
    response = httpx.Response(status, content=json.dumps(body), headers={"Retry-After": wait})
    provider._client = httpx.Client(transport=httpx.MockTransport(lambda request: response))
    try:
        results = provider.ask([Picture(photo(0, (8, 8)))])
    except Fault as fault:
        results = [fault]
    for result in results:
        assert isinstance(result, Fault) or (status == 200 and isinstance(result, Reply))
        assert 0 <= (getattr(result, "after", None) or 0) < float("inf")


@given(st.sampled_from([*VENDORS, "local"]), st.lists(st.sampled_from(SPEC_PARTS), max_size=6))
def test_any_spec_is_refused_or_makes_the_same_provider_again(name, parts):
    with suppress(InputError):
        _, record = create(f"{name}:{''.join(parts)}")
        assert create(record.spec)[1] == record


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
