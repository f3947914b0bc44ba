"""Results for programs: JSON, CSV and JUnit."""

import csv
import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import is_dataclass
from typing import Any, TextIO
from xml.etree import ElementTree

from auditkit.core.drift_results import Drift, History
from auditkit.core.protection_results import Protection
from auditkit.core.records import ProbeRow
from auditkit.core.results import Report, Verdict
from auditkit.reports.audit_outline import gate_sentence, result_names
from auditkit.reports.blocks import visible
from auditkit.reports.check_outline import photo_name, sentences
from auditkit.reports.drift_outline import sentence

SCHEMA = 1
FORMULA_STARTS = ("=", "+", "-", "@")


def to_json(result: Any, **extra: Any) -> str:
    """One document. `result` is a result object, or a dict of them."""
    if isinstance(result, Report):
        runs = [{key: value for key, value in vars(run).items() if key != "recipes"} for run in result.runs]
        fields = {
            "run": result.run,
            **{key: value for key, value in vars(result).items() if key != "runs"},
            "runs": runs,
        }
    elif isinstance(result, History):
        latest = next((vars(check) for check in reversed(result.checks) if check.kind == "check"), {})
        unknown = {"baseline": None, "run": None, "drift": None, "direction": "unknown", "queries": 0}
        changes = [{"date": each.date, "run": each.run, "direction": each.direction} for each in result.changes]
        fields = unknown | latest | {"history": result.checks, "changes": changes}
    elif isinstance(result, Protection):
        fields = {key: value for key, value in vars(result).items() if key != "thumbnails"}
    else:
        fields = vars(result) if is_dataclass(result) else result
    return json.dumps({"schema": SCHEMA, **fields, **extra}, default=vars, allow_nan=False) + "\n"


def write_csv(rows: Iterable[ProbeRow], file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(ProbeRow._fields)
    names: tuple[str | None, ...] = ()
    for row in rows:
        if row[:5] != names:
            names, safe = row[:5], [_spreadsheet_text(name) for name in row[:5]]
        similarity = None if row.ms_ssim is None else round(row.ms_ssim, 6)
        writer.writerow([*safe, row.transform, row.intensity, similarity, row.verdict, row.score])


def report_junit(report: Report) -> str:
    cases = zip(report.results, result_names(report), strict=True)
    return _junit("auditkit.audit", [(name, result.verdict, gate_sentence(result)) for result, name in cases])


def protection_junit(protection: Protection) -> str:
    verdicts: dict[str, Verdict] = {
        "not-protected": "failed",
        "declined": "failed",
        "error": "undecided",
        "unchecked": "undecided",
    }
    cases = [
        (photo_name(photo), verdicts.get(photo.status, "passed"), " ".join(sentences(photo)))
        for photo in protection.photos
    ]
    return _junit("auditkit.check", cases)


def drift_junit(drift: Drift, fail_on: Collection[str]) -> str:
    return _junit(
        "auditkit.drift", [(each.provider, each.verdict(fail_on), sentence(each)) for each in drift.providers]
    )


def _junit(suite_name: str, cases: Sequence[tuple[str, Verdict, str]]) -> str:
    verdicts = [verdict for _, verdict, _ in cases]
    counts = {
        "tests": str(len(cases)),
        "failures": str(verdicts.count("failed")),
        "errors": str(verdicts.count("undecided")),
    }
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, name=suite_name)
    for name, verdict, message in cases:
        case = ElementTree.SubElement(suite, "testcase", classname=suite_name, name=visible(name))
        if verdict != "passed":
            ElementTree.SubElement(case, "failure" if verdict == "failed" else "error", message=visible(message))
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True).decode() + "\n"


def _spreadsheet_text(name: str | None) -> str:
    """A leading apostrophe keeps a name from running as a formula, also where ; is taken for the separator."""
    parts = visible(name or "").split(";")
    return ";".join(f"'{part}" if part.lstrip(' "').startswith(FORMULA_STARTS) else part for part in parts)
