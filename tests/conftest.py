import os

import pytest
from hypothesis import settings

from memory.long_term.store import FactFile
from memory.models.embeddings import MINILM
from memory.models.local import SMOLLM, LocalResponder
from tests.support.server import Server

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
settings.load_profile("seeded")

SETTINGS = ("OPENAI_API_KEY", "OPENAI_BASE_URL", "MODEL", "SUMMARY_MODEL", "MAX_TURNS", "REFRESH_EVERY")


@pytest.fixture(autouse=True)
def own_world(tmp_path, monkeypatch):
    """No test can see the developer's key, .env file or saved facts."""
    for name in (*SETTINGS, "SESSION_ID", "CONTEXT_LIMIT"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PROVIDER", "quote")
    monkeypatch.setenv("MEMORY_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def store(tmp_path):
    return FactFile(tmp_path / "store" / "memory.json")


@pytest.fixture
def server():
    with Server() as running:
        yield running


def unavailable(reason):
    """A laptop may lack a browser or a network. CI may not."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def downloaded(model):
    if not model.folder.exists() and os.environ.get("CI") != "true":
        pytest.skip(f"{model.name} is not downloaded yet. Set CI=true to fetch it.")
    model.start()
    model.join()
    return model.loaded or unavailable(model.error)


@pytest.fixture(scope="session")
def local():
    downloaded(SMOLLM)
    return LocalResponder()


@pytest.fixture(scope="session")
def embed():
    return downloaded(MINILM).embed
