"""A library with no wheel costs only what it is for, and a room needs no network."""

import sys

import pytest

import run
from memory.cli.main import main
from memory.errors import LabError
from memory.models.download import Download, cache_folder
from memory.models.embeddings import MINILM, MiniLM
from tests.support.fakes import chat_with


def test_the_install_goes_on_without_the_optional_libraries_and_tries_again(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(run, "VENV", tmp_path)
    for works, says in ((False, "Going on"), (True, "Installing"), (False, "")):
        monkeypatch.setattr(run, "pip", lambda _, works=works: works)
        run.install("model", ["onnxruntime"], is_optional=True)
        said = capsys.readouterr().out
        assert (says in said, bool(said)) == (True, bool(says))
    with pytest.raises(SystemExit, match="installation failed"):
        run.install("app", ["streamlit"])


def test_the_settings_say_which_extras_to_install(monkeypatch):
    monkeypatch.setattr(run, "PYTHON", sys.executable)
    monkeypatch.setenv("STORE", "Mem0")
    assert "mem0" in run.extras_in_use()


def test_the_app_says_what_is_missing_before_it_downloads_anything(monkeypatch):
    model = Download(
        "Model", pytest.fail, pytest.fail, needs=("nope",), instead="Quote."
    )
    with pytest.raises(LabError, match=r"needs nope.*Quote"):
        model.wait()
    monkeypatch.setitem(sys.modules, "memory.short_term.own.choosing", None)
    monkeypatch.delattr("memory.short_term.own.choosing", raising=False)
    with pytest.raises(LabError, match="needs pydantic-monty"):
        chat_with(strategy="mine").send("Hi")


def test_packed_models_load_from_their_folder_with_no_download(
    local, embed, tmp_path, monkeypatch
):
    assert main(["pack", "stick"]) == 0
    monkeypatch.setenv("MODELS_FOLDER", "stick")
    assert cache_folder() == tmp_path / "stick"
    packed = Download(MINILM.name, pytest.fail, MiniLM).wait()
    assert (packed.embed("Hi") == embed("Hi")).all()
    assert (local.download.folder / "model.gguf").is_relative_to(tmp_path)
    assert (local.download.folder / "model.gguf").stat().st_size > 10**8
