import csv
import io
import socket
from pathlib import Path

import dask
import pytest
import torch
from distributed import Security

import auditkit
from tests.cluster import cluster
from tests.photos import write_photos
from tests.test_docs import blocks

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    """One cluster for the whole file, whose last tests take it apart."""
    folder = tmp_path_factory.mktemp("cluster")
    environment = {"PYTHONPATH": str(ROOT), "AUDITKIT_CACHE": str(folder)}
    with cluster(folder, 2, "--preload", "tests.worker_preload", environment=environment) as (address, processes):
        yield address, processes, folder


@pytest.fixture
def local(tiny_clips, tmp_path, monkeypatch):
    monkeypatch.setenv("AUDITKIT_CACHE", str(tmp_path / ".cache"))
    return f"local:model={list(tiny_clips)[1]},threshold=1e-9"


class Killer(auditkit.Watcher):
    def __init__(self, process):
        self.process = process

    def progress(self, done, total, queries):
        if queries > 20:
            self.process.kill()


def probes(report):
    rows = list(csv.reader(io.StringIO(auditkit.render(report, "csv"))))[1:]
    return [row[1:-1] for row in rows], pytest.approx([float(row[-1]) for row in rows], rel=1e-3)


def scores(report):
    rows, values = probes(report)
    return rows, values.expected


def test_an_album_gets_the_same_files(running, immunize, tmp_path):
    write_photos(tmp_path / "album", 4)
    Path("album/bad.jpg").write_text("no")
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        here = immunize("album", "-o", "here", "--json")
    finally:
        torch.set_num_threads(threads)
    there = immunize("album", "-o", "there", "--scheduler", running[0], "--json")
    files = [{path.name: path.read_bytes() for path in Path(each).rglob("*.png")} for each in ("here", "there")]
    assert files[0] == files[1] and len(files[0]) == 4
    assert [each["status"] for each in here.json["photos"]] == [each["status"] for each in there.json["photos"]]
    assert f"go to the cluster at {running[0]}, unencrypted" in there.err


def test_hosted_calls_stay_here_under_their_cap(running, cli, openai, photos):
    ran = cli("run", "-p", openai.spec(), "-d", photos, "--scheduler", running[0], "--max-queries", 30)
    assert (ran.code, openai.requests) == (3, 30)
    finished = cli("resume", "--scheduler", running[0], "--max-queries", 999, "--json").result
    assert finished["asr"] == cli("run", "-p", openai.spec(), "-d", photos, "--json").result["asr"]


def test_an_audit_gives_the_same_answers_even_if_a_worker_dies(running, local, photos):
    address, (_, worker, _), folder = running
    (photos / "cats/bad.jpg").write_text("no")
    expected = probes(auditkit.audit(local, photos))
    assert scores(auditkit.audit(local, photos, scheduler=address)) == expected
    assert scores(auditkit.audit(local, photos, scheduler=address, watcher=Killer(worker))) == expected
    loads = [path.read_text().split() for path in folder.glob("loads-*")]
    assert worker.poll() is not None and len(loads) == 2 and all(len(each) == len(set(each)) for each in loads)


def test_a_lost_scheduler_ends_in_a_message_and_a_run_to_resume(running, local, photos, monkeypatch):
    monkeypatch.setattr("auditkit.core.workers.CONNECT_SECONDS", 1)
    address, (scheduler, *_), _ = running
    with pytest.raises(auditkit.AuditkitError, match="auditkit resume"):
        auditkit.audit(local, photos, scheduler=address, watcher=Killer(scheduler))
    assert auditkit.resume().complete


def test_tls_as_the_docs_set_it_up(cli, openai, photos, tmp_path, monkeypatch):
    made = Security.temporary()
    Path("ca.pem").write_text(made.tls_ca_file)
    Path("cert-and-key.pem").write_text(made.tls_client_cert + made.tls_client_key)
    variables = dict(line.split("=") for line in blocks("cluster.md", "ini")[0].split())
    with (
        dask.config.set({name[5:].lower().replace("__", "."): value for name, value in variables.items()}),
        cluster(tmp_path, 1, environment=variables, protocol="tls") as (address, _),
    ):
        ran = cli("run", "-p", openai.spec(), "-d", photos, "--transforms", "invert", "--scheduler", address)
    assert (ran.code, f"cluster at {address}. " in ran.err, address[:4]) == (0, True, "tls:")


def test_no_scheduler(cli, photos, monkeypatch):
    monkeypatch.setattr("auditkit.core.workers.CONNECT_SECONDS", 0.3)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for address in f"tcp://127.0.0.1:{unused.getsockname()[1]}", "", "odd://127.0.0.1":
            ran = cli("run", "-d", photos, "--scheduler", address)
            assert (ran.code, "scheduler" in ran.err, auditkit.list_runs()) == (2, True, [])
