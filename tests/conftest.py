import os
import shutil

import pytest
from hypothesis import settings
from playwright.sync_api import Error, sync_playwright
from streamlit.elements.lib.mutable_popover_container import PopoverContainer

from memory.config import load_config
from memory.long_term.file.fact_file import FactFile
from memory.models.embeddings import MINILM
from memory.models.local import LocalResponder, catalog, kept_answers, sizes
from memory.saving.storage.choice import storage_for
from tests.support.browser import WATCH_THE_SOCKET, running_app
from tests.support.redis_server import RedisServer
from tests.support.server import Server

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150
)
settings.load_profile("seeded")

# The other cores run other tests, and llama.cpp's threads spin while they wait.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ["OMP_THREAD_LIMIT"] = "1"

# The first needs a quarter less of the processor.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")

NOT_INHERITED = """
    OPENAI_API_KEY OPENAI_BASE_URL MODEL SUMMARY_MODEL MAX_TURNS REFRESH_EVERY SESSION_ID
    CONTEXT_LIMIT REDIS_URL CLASS_MODE JOIN_CODE IDLE_MINUTES RETENTION_HOURS
    STUDENT_TOKENS CLASS_TOKENS OPENAI_API MAX_OUTPUT_TOKENS STORE QDRANT_URL PUBLIC_URL
    PYTHONDONTWRITEBYTECODE
""".split()  # noqa: SIM905


@pytest.fixture(autouse=True)
def own_world(tmp_path, monkeypatch):
    """No test can see the developer's key, .env file or saved facts."""
    for name in NOT_INHERITED:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("PROVIDER", "quote")
    monkeypatch.setenv("LOCAL_MODEL", "360M")  # No test may download the large one.
    monkeypatch.setenv("MEMORY_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    # Or an answer that one test has kept would be reused in another.
    monkeypatch.setattr(kept_answers, "_folders", lambda: [tmp_path / "answers"])
    # Or retrieving would start a download.
    if not MINILM.folder.exists() and os.environ.get("CI") != "true":
        monkeypatch.setattr(MINILM, "start", lambda retry=False: None)


@pytest.fixture(autouse=True)
def our_strategies_may_not_hide_a_fault(monkeypatch):
    """Explained like a student's, a fault in one of ours could pass for a refusal."""
    monkeypatch.setattr("memory.short_term.strategy_errors.EXPLAINED", ())


@pytest.fixture(autouse=True)
def menus_are_open(monkeypatch):
    """AppTest has no way to open one."""
    monkeypatch.setattr(
        PopoverContainer, "open", PopoverContainer.open.getter(lambda _: True)
    )


@pytest.fixture
def store(tmp_path):
    return FactFile(tmp_path / "store" / "memory.json")


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def redis_server(tmp_path):
    if not shutil.which("redis-server"):
        unavailable("redis-server is not installed.")
    with RedisServer(tmp_path / "redis") as running:
        yield running


@pytest.fixture(params=["sqlite", "redis"])
def backend(request, monkeypatch):
    """The settings of an installation on each kind of storage."""
    if request.param == "redis":
        monkeypatch.setenv("REDIS_URL", request.getfixturevalue("redis_server").url)
    return load_config()


@pytest.fixture
def storage(backend):
    return storage_for(backend)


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
    downloaded(catalog.download_of(sizes.SMALL))
    return LocalResponder(model="360M")


@pytest.fixture(scope="session")
def tiny():
    """For a long run in which the quality of the answers does not matter."""
    name = "HuggingFaceTB/SmolLM2-135M-Instruct"
    downloaded(catalog.download_of(name))
    responder = LocalResponder(model=name)
    responder.reply_tokens = 60  # It rambles on to any limit.
    return responder


@pytest.fixture(scope="session")
def embed():
    return downloaded(MINILM).embed


@pytest.fixture(scope="session")
def url(tmp_path_factory):
    """One app on Quote, for tests that need no restart. Each browser is a new user."""
    home = tmp_path_factory.mktemp("app")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(home)
        for name in NOT_INHERITED:
            patch.delenv(name, raising=False)
        with running_app(PROVIDER="quote", MEMORY_HOME=str(home)) as address:
            patch.undo()
            yield address


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, BROWSERS)), None)
    flags = ["--disable-background-networking"]
    # A test's page is closed before optimizing its JavaScript could pay for itself.
    flags.append("--js-flags=--no-turbofan --no-maglev")
    with sync_playwright() as playwright:
        try:
            chromium = playwright.chromium.launch(executable_path=path, args=flags)
        except Error:
            unavailable("Chromium is not installed.")
        yield chromium
        chromium.close()


@pytest.fixture
def new_student(browser):
    def open_page():
        context = browser.new_context(
            viewport={"width": 1280, "height": 720}, reduced_motion="reduce"
        )
        context.add_init_script(WATCH_THE_SOCKET)
        return context.new_page()

    yield open_page
    for context in browser.contexts:
        context.close()


@pytest.fixture
def page(new_student):
    return new_student()
