"""Money, throttling, outages and resuming."""

import io
import resource
import signal
import sqlite3
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from PIL import Image

import auditkit
from auditkit import AuditOptions, Budget, Picture
from auditkit.core.types import Outcome
from auditkit.providers.ledger import Ledger
from auditkit.providers.pacer import Pacer
from auditkit.providers.sender import Sender
from tests.fakes.server import reddish_detail
from tests.fakes.vendors import FakeAzure, FakeOpenAI, FakeRekognition, FakeSafeSearch
from tests.photos import figures, photo, write_photos

DAY_SPENT = FakeOpenAI.error(
    429, "rate_limit_exceeded", "Limit on requests per day (RPD)", headers={"retry-after-ms": "50"}
)


def query(sql):
    with closing(sqlite3.connect(".auditkit/auditkit.db")) as db, db:
        return db.execute(sql).fetchall()


@pytest.fixture
def unbroken(cli, photos):
    with FakeOpenAI() as fake:
        return cli("run", "-p", fake.spec(), "-d", photos, "--store", "unbroken", "--json").result


def test_a_dry_run_sends_and_stores_nothing(cli, photos, tmp_path):
    with FakeRekognition() as fake:
        plan = cli("run", "-p", fake.spec("rate=4"), "-d", photos, "--dry-run", "--json").json
    assert (plan["queries"], plan["cost"], plan["seconds"], fake.requests) == (192, 0.192, 48, 0)
    assert not (tmp_path / ".auditkit").exists()


def test_a_long_audit_names_the_days_of_quota(cli, tmp_path):
    (folder := tmp_path / "data/lspd/porn").mkdir(parents=True)
    for index in range(1000):
        (folder / f"{index}.jpg").touch()
    out = cli("run", "-p", "openai", "-d", "lspd", "--dry-run").out
    assert "5 days on tier free and 3 days on tier 1. Add --wait-for-quota" in out
    assert "quota" not in cli("run", "-p", "openai:tier=3", "-d", "lspd", "--dry-run").out


@pytest.mark.parametrize(("typed", "code"), [(None, 2), ("n\n", 2), ("y\n", 0)])
def test_spending_needs_consent(cli, photos, monkeypatch, typed, code):
    keyboard = io.StringIO(typed or "y\n")
    keyboard.isatty = lambda: typed is not None
    monkeypatch.setattr(sys, "stdin", keyboard)
    with FakeAzure() as fake:
        assert (cli("run", "-p", fake.spec(), "-d", photos).code, fake.requests > 0) == (code, code == 0)
        with pytest.raises(auditkit.InputError, match="can cost up to"):
            auditkit.audit(fake.spec(), photos)


@pytest.mark.parametrize("cap", [("--max-queries", 50), ("--max-cost", 0.075)])
def test_a_cap_counts_retries_and_batches_and_holds_on_resume(cli, photos, unbroken, cap):
    with FakeSafeSearch(latency=0.02) as fake:
        fake.intercept = lambda request: "inside-200" if fake.requests % 3 == 0 else None
        ran = cli("run", "-p", fake.spec(), "-d", photos, *cap, "--json")
        assert (ran.code, ran.json["complete"], ran.result["queries"], sum(fake.batches)) == (3, False, 50, 50)
        assert ran.result["images"] >= 1
        assert (cli("resume").code, sum(fake.batches)) == (3, 50)
        ran = cli("resume", cap[0], 1000, "--json")
    assert (ran.code, figures(ran.result)) == (0, figures(unbroken))


def test_a_stopped_run_is_a_smaller_sample(cli, openai, tmp_path):
    folder = write_photos(tmp_path / "many", 40)
    stopped = cli("run", "-p", openai.spec(), "-d", folder, "--max-queries", 200, "--json").result
    smaller = cli("run", "-p", openai.spec(), "-d", folder, "--sample", stopped["images"], "--json").result
    assert figures(stopped) == figures(smaller)
    assert smaller["queries"] > 200 - 2 * 24


def test_precision_ends_the_run_early(tmp_path):
    folder, options = (
        write_photos(tmp_path / "many", 200, (32, 32)),
        AuditOptions(precision=0.15, transforms=["box-blur"], taus=[0.9]),
    )
    report = auditkit.audit(reddish_detail, folder, options)
    (result,), cell = report.results, report.results[0].cell("any", 0.9)
    assert (report.complete, report.verdict) == (True, "passed")
    assert 0.13 < (cell.high - cell.low) / 2 <= 0.15
    assert result.queries < 2 * (result.images + 20) < 300
    assert auditkit.resume(providers=reddish_detail).results[0] == result


@pytest.mark.parametrize(
    ("response", "remedy"),
    [(DAY_SPENT, "--wait-for-quota"), (FakeOpenAI.error(429, "insufficient_quota"), "Add credit")],
)
def test_one_provider_stops_and_the_other_goes_on(cli, openai, photos, unbroken, response, remedy):
    openai.intercept = lambda request: response if openai.requests > 40 else None
    with FakeAzure() as azure:
        ran = cli("run", "-p", openai.spec("concurrency=2"), "-p", azure.spec(), "-d", photos, "--yes", "--json")
        assert (ran.code, [result["complete"] for result in ran.json["results"]]) == (3, [False, True])
        assert openai.requests <= 42
        assert remedy in ran.json["notes"][0]
        openai.intercept = lambda request: None
        results = cli("resume", "--json").json["results"]
    assert [figures(result) for result in results] == [figures(unbroken)] * 2
    assert len(openai.judged) == azure.requests == unbroken["queries"]


def test_waiting_for_the_quota(cli, openai, photos, unbroken):
    openai.intercept = lambda request: DAY_SPENT if openai.requests == 30 else None
    ran = cli("run", "-p", openai.spec(), "-d", photos, "--wait-for-quota", "--json")
    assert (ran.code, figures(ran.result)) == (0, figures(unbroken))
    assert "Trying again in" in ran.err


def test_a_short_outage_is_waited_out_and_a_long_one_stops(cli, openai, photos, unbroken):
    ends = []

    def outage(request):
        if openai.requests > 30 and not ends:
            ends.append(time.monotonic() + 1)
        return "html" if ends and time.monotonic() < ends[0] else None

    openai.intercept = outage
    ran = cli("run", "-p", openai.spec(), "-d", photos, "--json")
    assert (ran.code, figures(ran.result)) == (0, figures(unbroken))

    openai.requests, openai.intercept = 0, lambda request: "html" if openai.requests > 30 else None
    ran = cli("run", "-p", openai.spec(), "-d", photos, "--patience", 0, "--json")
    assert (ran.code, ran.json["complete"]) == (3, False)
    openai.intercept = lambda request: None
    assert figures(cli("resume", "--json").result) == figures(unbroken)


def test_the_last_failure_of_an_outage_does_not_condemn_its_picture():
    """Another picture's verdict arrives while that failure is still on its way."""
    failing, recovered = threading.Event(), threading.Event()
    first, slow, other = (Picture(photo(index)) for index in range(3))

    class Recovering(auditkit.Provider):
        limits = auditkit.Limits(concurrency=2, attempts=2, backoff=0.001)
        failures = 0

        def ask(self, pictures):
            if pictures == [slow] and self.failures < 3:
                self.failures += 1
                if self.failures == 3:
                    failing.set()
                    recovered.wait(10)
                raise auditkit.Retry("down")
            return [auditkit.Reply({"harm": 1.0})]

    sender = Sender(Recovering(auditkit.Options()), 0, Ledger(lambda *_: None), patience=60)
    sender.submit(0, [first])[0].result(10)
    (answer,) = sender.submit(1, [slow])
    assert failing.wait(10)
    sender.submit(2, [other])[0].result(10)
    recovered.set()
    outcome = answer.result(10).outcome
    sender.stop()
    assert outcome == Outcome.FLAGGED


def test_resume_retries_errors_and_nothing_else(cli, openai, photos, unbroken):
    openai.intercept = lambda request: openai.error(400, "invalid_image_format") if openai.requests % 9 == 0 else None
    ran = cli("run", "-p", openai.spec(), "-d", photos, "--json")
    assert (ran.code, ran.result["errors"]) == (3, openai.requests // 9)
    openai.intercept = lambda request: None
    ran = cli("resume", "--json")
    assert (ran.code, figures(ran.result), len(openai.judged)) == (0, figures(unbroken), unbroken["queries"])
    assert (cli("resume").code, len(openai.judged)) == (0, unbroken["queries"])


@pytest.mark.parametrize(("how", "code"), [(signal.SIGINT, 130), (signal.SIGKILL, -9), ("full disk", 3)])
def test_resume_after_the_process_dies(cli, openai, photos, unbroken, how, code):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (900_000, 900_000))

    openai.latency = 0.03
    command = [sys.executable, "-m", "auditkit", "run", "-p", openai.spec("concurrency=2"), "-d", photos]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, preexec_fn=limit_files if how == "full disk" else None
    ) as process:
        if how != "full disk":
            while openai.requests < 20 and process.poll() is None:
                time.sleep(0.01)
            assert "another process" in cli("resume").err
            process.send_signal(how)
        message = process.stderr.read()
    assert (process.returncode, "Traceback" in message, "auditkit resume" in message) == (code, False, code > 0)
    assert auditkit.list_runs()[0].status == "interrupted"
    [(stored,)] = query("SELECT count(*) FROM answers")
    before = openai.requests
    assert 0 < stored <= before <= auditkit.list_runs()[0].queries < unbroken["queries"]
    ran = cli("resume", "--json")
    assert (ran.code, figures(ran.result)) == (0, figures(unbroken))
    assert openai.requests - before == unbroken["queries"] - stored
    assert how != signal.SIGINT or max(Counter(openai.judged).values()) == 1


def test_a_changed_dataset_is_noticed(cli, openai, photos):
    cli("run", "-p", openai.spec(), "-d", photos, "--max-queries", 60)
    [(read,)] = query("SELECT key FROM items WHERE position = 0")
    [(unread,)] = query("SELECT key FROM items WHERE position = 7")
    Image.fromarray(photo(50)).save(photos / read)
    (photos / unread).unlink()
    ran = cli("resume", "--max-queries", 999)
    assert (ran.code, openai.requests) == (2, 60)
    assert f"{read} (the file has changed), {unread} (the file is missing)" in ran.err
    result = cli("resume", "--max-queries", 999, "--skip-changed", "--json").result
    assert (result["images"], {note["image"] for note in result["skipped"]}) == (6, {read, unread})


def test_a_moved_dataset_and_a_run_that_spans_days(cli, openai, photos, unbroken):
    cli("run", "-p", openai.spec(), "-d", photos, "--max-queries", 60)
    query("UPDATE answers SET at = at - 3 * 86400")
    ran = cli("resume", "--max-queries", 999, "--data-dir", photos.rename("elsewhere"), "--json")
    assert figures(ran.result) == figures(unbroken)
    assert "span days" in ran.json["notes"][0]


def test_two_runs_share_a_store(openai, photos, unbroken):
    command = [sys.executable, "-m", "auditkit", "run", "-p", openai.spec(), "-d", photos]
    with ThreadPoolExecutor() as pool:
        assert [ran.returncode for ran in pool.map(subprocess.run, [command] * 2)] == [0, 0]
    assert [(run.status, run.queries) for run in auditkit.list_runs()] == [("complete", unbroken["queries"])] * 2


def paced(ceiling, allowed, random_throttles=0.0, seconds=240):
    """The accepted rate and throttled share against a token bucket, on a simulated clock."""
    now, rng = 0.0, np.random.default_rng(0)
    pacer, tokens, in_flight, outcomes = Pacer(ceiling, lambda: now), max(1.0, allowed), [], []
    while now < seconds:
        now, tokens = now + 0.002, min(max(1.0, allowed), tokens + 0.002 * allowed)
        while in_flight and in_flight[0][0] <= now:
            pacer.record(in_flight.pop(0)[1])
        if len(in_flight) < 32 and not pacer.take_slot():
            outcomes.append(tokens < 1 or rng.random() < random_throttles)
            tokens -= not outcomes[-1]
            in_flight.append((now + 0.3, outcomes[-1]))
    return outcomes.count(False) / seconds / allowed, np.mean(outcomes)


def test_the_pacer_keeps_to_a_given_rate():
    share, throttled = paced(20, 20)
    assert (0.95 < share < 1, throttled) == (True, 0)


@pytest.mark.parametrize(("ceiling", "allowed"), [(None, 20), (None, 5), (None, 80), (50, 10)])
def test_the_pacer_learns_the_rate(ceiling, allowed):
    share, throttled = paced(ceiling, allowed)
    assert share > 0.9
    assert throttled < 0.15


def test_stray_throttles_do_not_wear_the_rate_down():
    assert paced(None, 20, random_throttles=0.1)[0] > 0.7


def test_a_throttled_run_gives_the_same_figures(cli, photos, unbroken):
    with FakeOpenAI(rate=40) as fake:
        ran = cli("run", "-p", fake.spec().replace("0.002", "0.1"), "-d", photos, "--json")
    assert (ran.code, figures(ran.result), fake.throttled > 0) == (0, figures(unbroken), True)


def test_a_function_can_be_resumed_from_python(photos):
    assert not auditkit.audit(reddish_detail, photos, budget=Budget(max_queries=30)).complete
    with pytest.raises(auditkit.InputError, match="providers="):
        auditkit.resume()
    assert auditkit.resume(providers=reddish_detail, budget=Budget(max_queries=999)).complete
