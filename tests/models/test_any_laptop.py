"""The local model fits the computer that it is on, or says why it cannot run."""

import os
import runpy
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest

import run
from memory.cli import serving
from memory.config import load_config
from memory.errors import LabError
from memory.models.local import LocalResponder, catalog, computer, sizes
from memory.models.providers import responder_for
from tests.support import ROOT
from tests.support.workspaces import open_workspace, tell

posix_only = pytest.mark.skipif(os.name == "nt", reason="It needs signals or a script.")


@pytest.fixture
def nothing_loaded(monkeypatch):
    monkeypatch.setattr(catalog, "_downloads", {})
    responder_for.cache_clear()
    yield
    responder_for.cache_clear()


@posix_only
@pytest.mark.parametrize(
    ("trial", "platform", "words"),
    [
        ("import os; os.kill(os.getpid(), 4)", "linux", "such as AVX2"),
        ("import os; os._exit(5)", "win32", r"exit code 5.*Visual C\+\+"),
        ("import no_such_library", "linux", "xllamacpp is not installed"),
    ],
)
def test_a_library_that_would_end_the_server_is_tried_before_the_download(
    nothing_loaded, monkeypatch, trial, platform, words
):
    no_core_file = "import resource; resource.setrlimit(resource.RLIMIT_CORE, (0, 0))"
    monkeypatch.setattr(computer, "TRIAL", f"{no_core_file}; {trial}")
    python = SimpleNamespace(platform=platform, executable=sys.executable)
    monkeypatch.setattr(computer, "sys", python)
    monkeypatch.setattr(catalog, "_build", pytest.fail)
    with pytest.raises(LabError, match=f"cannot run on this computer.*{words}.*Quote"):
        LocalResponder(model="owner/not-downloaded").download.wait()


@pytest.mark.parametrize(
    ("groups", "files"),
    [
        (
            "0::/school/lab",
            {
                "school/memory.max": "3000000000",
                "school/lab/memory.max": "max",
                "school/cpu.max": "max 100000",
                "school/lab/cpu.max": "150000 100000",
            },
        ),
        (
            "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc",
            {
                "memory/memory.limit_in_bytes": "3000000000",
                "cpu/cpu.cfs_quota_us": "100000",
                "cpu/cpu.cfs_period_us": "100000",
            },
        ),
    ],
    ids=["version 2", "version 1"],
)
def test_a_container_counts_only_its_own_memory_and_cores(
    monkeypatch, tmp_path, groups, files
):
    for name, text in (files | {"own": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(f"{text}\n")
    monkeypatch.setattr(computer, "GROUPS", tmp_path)
    monkeypatch.setattr(computer, "OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr("psutil.cpu_count", lambda logical: 64)
    assert (computer.memory(), computer.cores()) == (3e9, 1)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has taskset.")
def test_only_the_cores_that_the_process_may_use_are_counted(monkeypatch):
    monkeypatch.setattr("psutil.cpu_count", lambda logical: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {3})
    assert computer.cores() == 1


@pytest.mark.parametrize("model", [*sizes.SIZES, "owner/another"])
@pytest.mark.parametrize("gigabytes", [4, 8, 16, 64])
def test_a_huge_limit_is_cut_to_the_cache_that_fits(monkeypatch, model, gigabytes):
    monkeypatch.setattr(computer, "memory", lambda: gigabytes * 1e9)
    limit, size = (
        sizes.fitted_limit(model, 131_072),
        sizes.SIZES.get(model, sizes.UNKNOWN),
    )
    assert limit == 2048 or size.needs_bytes(limit) <= gigabytes * 1e9 / 2
    assert sizes.fitted_limit(model, 1000) == 1000


def test_a_limit_that_was_set_for_a_server_is_not_the_local_models(local, server):
    env = server.env | {"CONTEXT_LIMIT": "131072", "PROVIDER": "local"}
    assert responder_for(load_config(env)).context_limit == 2048


def test_a_switch_unloads_the_old_model_and_its_requests_can_still_be_drawn(
    local, tiny, nothing_loaded, monkeypatch
):
    monkeypatch.setattr(LocalResponder, "read_ahead", lambda *_: None)
    workspace = open_workspace(
        load_config({"PROVIDER": "local", "LOCAL_MODEL": tiny.model})
    )
    old = workspace.responder
    old.reply_tokens = 4
    request = (
        tell(workspace, "/use long_term=false", "Hello.")
        .chat.history.exchanges[0]
        .call.context
    )
    tokens, llama = request.tokens, old.download.loaded

    workspace.use_provider("local", "360M")
    assert llama.is_closed.wait(20)
    assert (old.download.loaded, request.tokens) == (None, tokens)
    workspace.use_provider("local", tiny.model)
    assert len(tell(workspace, "Again.").chat.history.transcript) == 2
    old.unload()


@pytest.mark.parametrize("module", [run, serving])
def test_ctrl_c_on_windows_ends_quietly(monkeypatch, module):
    def interrupted_server(command):
        signal.raise_signal(signal.SIGINT)
        return 0

    windows = SimpleNamespace(name="nt", environ={}, chdir=lambda _: None)
    monkeypatch.setattr(module, "os", windows)
    monkeypatch.setattr(subprocess, "call", interrupted_server)
    monkeypatch.setattr(run, "prepare", lambda _: None)
    usual = signal.getsignal(signal.SIGINT)
    try:
        assert (run.main if module is run else serving.run_app)([]) == 0
    except KeyboardInterrupt:
        pytest.fail("It would have ended in a traceback.")
    finally:
        signal.signal(signal.SIGINT, usual)


def test_the_wheels_check_names_a_library_with_no_wheel(monkeypatch, capsys):
    def uv(command, input, **_):
        is_lacking = "xllamacpp" in input
        return SimpleNamespace(returncode=is_lacking, stderr="No solution found")

    monkeypatch.setattr(subprocess, "run", uv)
    monkeypatch.setattr(sys, "argv", ["wheels.py", "3.11"])
    with pytest.raises(SystemExit) as end:
        runpy.run_path(str(ROOT / ".ci" / "wheels.py"), run_name="__main__")
    assert (end.value.code, capsys.readouterr().out.count(": xllamacpp")) == (False, 6)
