"""A library with no wheel costs only what it is for, and a room needs no network."""

import sys

import pytest

import run
from memory.cli.main import main
from memory.errors import LabError
from memory.models.download import Download, cache_folder
from memory.models.embeddings import MINILM, MiniLM
from tests.support.fakes import chat_with

NO_WHEEL = "ERROR: No matching distribution found for onnxruntime"


@pytest.mark.parametrize(
    ("problem", "advice", "tries_again"),
    [(NO_WHEEL, "no build", False), (f"Retrying\n{NO_WHEEL}", "network", True)],
)
def test_the_install_goes_on_without_an_optional_library(
    tmp_path, monkeypatch, capsys, problem, advice, tries_again
):
    installed = []

    def pip(wanted):
        if any(each.startswith("onnxruntime") for each in wanted):
            return problem
        return installed.extend(wanted) or ""

    monkeypatch.setattr(run, "pip", pip)
    monkeypatch.setattr(run, "VENV", tmp_path)
    needed, optional = run.requirements()
    run.install("app", needed, optional)
    assert len(installed) == len(needed + optional) - 1
    assert advice in capsys.readouterr().out
    run.install("app", needed, optional)
    assert bool(capsys.readouterr().out) == tries_again


def test_the_app_says_what_is_missing_before_it_downloads_anything(monkeypatch):
    model = Download(
        "Model", pytest.fail, pytest.fail, needs=("nope",), instead="Quote."
    )
    with pytest.raises(LabError, match=r"needs nope.*Quote"):
        model.wait()
    monkeypatch.setitem(sys.modules, "memory.short_term.own.sandbox", None)
    monkeypatch.delattr("memory.short_term.own.sandbox", raising=False)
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
