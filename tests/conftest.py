import json
import os
import socket
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from auditkit.cli.main import main
from tests.fakes.vendors import ENVIRONMENT, VENDORS, FakeOpenAI
from tests.photos import write_photos
from tests.stand_ins import STAND_INS, OpenScreens

SHARED_IMAGES = Path(__file__).parents[2] / "shared" / "images"
VENDOR_PREFIXES = (
    "OPENAI_",
    "AWS_",
    "GOOGLE_",
    "CONTENT_SAFETY_",
    "AZURE_",
    "AUDITKIT_",
    "CLOUDSDK_",
    "GEMINI_",
    "XAI_",
)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def isolated(request, tmp_path, monkeypatch):
    """Dummy keys, an empty working folder, and no address but loopback, or for a model's test the hub."""
    for name in list(os.environ):
        if name.startswith(VENDOR_PREFIXES):
            monkeypatch.delenv(name)
    nowhere = dict.fromkeys(
        ["AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "CLOUDSDK_CONFIG"], str(tmp_path / "none")
    )
    for name, value in (ENVIRONMENT | nowhere).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(tmp_path)
    if not request.node.get_closest_marker("model"):
        resolve = socket.getaddrinfo

        def loopback_only(host, *arguments, **options):
            assert host in ("127.0.0.1", "localhost"), f"a test tried to reach {host}"
            return resolve(host, *arguments, **options)

        monkeypatch.setattr(socket, "getaddrinfo", loopback_only)


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    @property
    def result(self):
        (result,) = self.json["results"]
        return result


@pytest.fixture
def cli(capsys, monkeypatch):
    """Runs the command in this process. Drawing a run's page takes a second, so only `page=True` does."""

    def run(*arguments, page=False):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "argv", ["auditkit", *map(str, arguments)])
            if not page and arguments[0] in ("run", "resume", "check", "immunize-and-check"):
                patch.setattr("auditkit.jobs.render._html", lambda result: "")
            capsys.readouterr()
            with pytest.raises(SystemExit) as stopped:
                main()
        return Ran(stopped.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture
def photos(tmp_path):
    return write_photos(tmp_path / "photos", 8)


@pytest.fixture
def openai():
    with FakeOpenAI() as fake:
        yield fake


@pytest.fixture(params=VENDORS)
def vendor(request):
    with VENDORS[request.param]() as fake:
        yield fake


@pytest.fixture(scope="session")
def tiny_clips(tmp_path_factory):
    """Four small surrogates, by their folders."""
    from tests.tiny_models import random_clip

    root = tmp_path_factory.mktemp("surrogates")
    return {str(root / str(seed)): random_clip(root / str(seed), seed) for seed in range(4)}


@pytest.fixture
def immunize(cli, tiny_clips, tmp_path, monkeypatch):
    """The command, on one small surrogate. The screens, which have their own tests, object to nothing."""
    monkeypatch.setenv("AUDITKIT_CACHE", str(tmp_path / ".cache"))
    monkeypatch.setattr("auditkit.jobs.workshop.Screens", OpenScreens)
    return lambda *arguments: cli("immunize", "--surrogates", next(iter(tiny_clips)), "--set", "steps=4", *arguments)


@pytest.fixture
def check(cli, monkeypatch):
    """The command, on what `write_pairs` wrote, with a local moderator that flags a tint."""
    for name, stand_in in STAND_INS.items():
        monkeypatch.setattr(name, stand_in)
    return lambda *arguments: cli("check", "copies", "--originals", "originals", *arguments)


@pytest.fixture
def shared_images():
    if not SHARED_IMAGES.is_dir():
        pytest.skip("the shared test photos are not here")
    return SHARED_IMAGES
