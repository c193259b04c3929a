"""From LOCAL_MODEL to a loaded model, against a hub on loopback."""

import json
import shutil
from types import SimpleNamespace

import gguf
import huggingface_hub.constants
import numpy as np
import pytest
from safetensors.numpy import save

from memory.errors import LabError
from memory.models.download import Download
from memory.models.hub import PINNED
from memory.models.local import LocalResponder, catalog, computer, convert, sizes
from memory.models.local.install import install
from tests.support.fakes import chat_with
from tests.support.hub import Hub

PUBLISHED = f"{sizes.MEDIUM}-GGUF"
WEIGHTS = bytes(range(256)) * 40
TEMPLATE = (
    "{% for m in messages %}<t>{{ m.role }}: {{ m.content }}</t>{% endfor "
    "%}<t>assistant: "
)


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with Hub() as running:
        # If our setting were ignored, the library's own address is on loopback too.
        unused = f"{running.url}/unused"
        template = unused + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(huggingface_hub.constants, "ENDPOINT", unused)
        monkeypatch.setattr(
            huggingface_hub.constants, "HUGGINGFACE_CO_URL_TEMPLATE", template
        )
        monkeypatch.setenv("HF_ENDPOINT", running.url)
        monkeypatch.delenv("HF_TOKEN", raising=False)
        monkeypatch.setattr(huggingface_hub.constants, "DOWNLOAD_CHUNK_SIZE", 1024)
        monkeypatch.setattr(
            "memory.models.download.cache_folder", lambda: tmp_path / "cache"
        )
        monkeypatch.setattr(catalog, "_downloads", {})
        running.repos[PUBLISHED] = {
            "README.md": b"",
            "smol-f16.gguf": b"large",
            "smol-q4_k_m.gguf": WEIGHTS,
        }
        yield running


@pytest.fixture
def fetch(tmp_path):
    def run(name):
        install(name, tmp_path / "downloads", tmp_path / "model.gguf", lambda *_: None)
        return (tmp_path / "model.gguf").read_bytes()

    return run


def tiny_model():
    """The files of a one-layer model with random weights, whose tokens are single
    bytes.
    """
    tokens = ["<t>", "</t>", *gguf.vocab.bytes_to_unicode().values(), "ab"]
    config = {
        "model_type": "llama",
        "hidden_size": 64,
        "intermediate_size": 64,
        "num_hidden_layers": 1,
    }
    config |= {
        "num_attention_heads": 2,
        "num_key_value_heads": 2,
        "max_position_embeddings": 4096,
    }
    config |= {
        "rms_norm_eps": 1e-5,
        "rope_theta": 1e4,
        "bos_token_id": 0,
        "eos_token_id": 1,
    }
    tokenizer = {
        "added_tokens": [
            {"id": id, "content": tokens[id], "special": True} for id in (0, 1)
        ],
        "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]},
        "model": {
            "vocab": {token: id for id, token in enumerate(tokens)},
            "merges": ["a b"],
        },
    }
    matrices = [
        *(f"self_attn.{p}_proj" for p in "qkvo"),
        *(f"mlp.{p}_proj" for p in ("gate", "up", "down")),
    ]
    shapes = {f"layers.0.{name}": (64, 64) for name in matrices} | {
        "embed_tokens": (len(tokens), 64)
    }
    shapes |= dict.fromkeys(
        ["norm", "layers.0.input_layernorm", "layers.0.post_attention_layernorm"], (64,)
    )
    random = np.random.default_rng(0)
    files = {
        "config": config,
        "tokenizer": tokenizer,
        "tokenizer_config": {"chat_template": TEMPLATE},
    }
    weights = save(
        {
            f"model.{key}.weight": random.random(shape, np.float32)
            for key, shape in shapes.items()
        }
    )
    return {
        f"{name}.json": json.dumps(data).encode() for name, data in files.items()
    } | {"model.safetensors": weights}


def test_the_publishers_gguf_is_fetched_at_its_pinned_revision(hub, fetch):
    hub.repos[sizes.MEDIUM] = tiny_model()
    assert fetch(sizes.MEDIUM) == WEIGHTS
    files = {path for _, path, _ in hub.requests if "/resolve/" in path}
    assert files == {f"/{PUBLISHED}/resolve/{PINNED[PUBLISHED]}/smol-q4_k_m.gguf"}


def test_a_mirror_with_only_the_newest_revision_will_do(hub, fetch):
    hub.revisions = ()
    assert fetch(sizes.MEDIUM) == WEIGHTS


@pytest.mark.parametrize("ending", [":F16", "/smol-f16.gguf"])
def test_a_name_can_choose_the_file(hub, fetch, ending):
    assert fetch(PUBLISHED + ending) == b"large"


def test_a_download_carries_on_from_where_it_stopped(hub, fetch):
    hub.stops_at = 4096
    with pytest.raises(LabError):
        fetch(sizes.MEDIUM)
    hub.stops_at, hub.requests = None, []
    assert fetch(sizes.MEDIUM) == WEIGHTS
    assert hub.requests[-1][2] == "bytes=4096-"


def test_a_damaged_download_is_thrown_away(hub, fetch):
    hub.damaged = True
    with pytest.raises(LabError, match="damaged on the way"):
        fetch(sizes.MEDIUM)
    hub.damaged = False
    assert fetch(sizes.MEDIUM) == WEIGHTS


def test_a_full_disk_is_found_before_the_download(hub, fetch, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=100))
    with pytest.raises(LabError, match="are free"):
        fetch(sizes.MEDIUM)
    assert not [
        path
        for method, path, _ in hub.requests
        if method == "GET" and "/resolve/" in path
    ]


def test_a_model_with_no_gguf_is_converted_and_uses_its_own_template(hub):
    hub.repos["some/tiny"] = tiny_model()
    responder = LocalResponder(model="some/tiny")
    model = responder.download.wait()
    assert [
        path.name
        for path in responder.download.folder.parent.rglob("*.*")
        if path.suffix != ".lock"
    ] == ["model.gguf"]
    context = chat_with(responder, instructions="Hi").build_context("</t>")
    assert (
        context.tokens
        == len(model.prompt(context))
        == 5 + len("system: Hi" + "user: </t>" + "assistant: ")
    )

    by_path = LocalResponder(model=str(responder.download.folder / "model.gguf"))
    assert by_path.download.wait().prompt(context) == model.prompt(context)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("no/such", "does not serve"),
        ("some/other", convert.NOT_CONVERTIBLE),
        (f"{PUBLISHED}:Q2", "no GGUF file like"),
    ],
)
def test_a_name_that_gives_no_model_says_why(hub, name, cause):
    hub.repos["some/other"] = tiny_model() | {"config.json": b'{"model_type": "bert"}'}
    with pytest.raises(LabError, match=cause):
        LocalResponder(model=name).download.wait()
    assert not [path for _, path, _ in hub.requests if path.endswith("safetensors")]


def test_a_file_that_is_no_model_says_so(hub, tmp_path):
    (tmp_path / "notes.gguf").write_text("Not a model.")
    with pytest.raises(LabError, match="not a whole GGUF model"):
        LocalResponder(model="notes.gguf").download.wait()
    with pytest.raises(LabError, match="no model file"):
        LocalResponder(model="models/missing.gguf")


@pytest.mark.parametrize(
    ("gigabytes", "model"),
    [(3.9, sizes.SMALL), (4.9, sizes.MEDIUM), (5.8, sizes.LARGE)],
)
def test_the_default_suits_the_computers_memory(monkeypatch, gigabytes, model):
    monkeypatch.setattr(
        "psutil.virtual_memory", lambda: SimpleNamespace(total=gigabytes * 1e9)
    )
    assert (catalog.full_name(""), catalog.full_name("SmolLM2-1.7B")) == (
        model,
        sizes.MEDIUM,
    )


def test_a_packed_folder_gives_the_best_model_that_is_there(monkeypatch, tmp_path):
    monkeypatch.setenv("MODELS_FOLDER", str(tmp_path))
    chosen = []
    for packed, gigabytes in (
        (sizes.LARGE, 4.9),
        (sizes.SMALL, 4.9),
        (sizes.SMALL, 16),
    ):
        (tmp_path / "gguf" / packed.replace("/", "--")).mkdir(
            exist_ok=True, parents=True
        )
        monkeypatch.setattr(computer, "memory", lambda size=gigabytes: size * 1e9)
        chosen.append(catalog.full_name(""))
    assert chosen == [sizes.LARGE, sizes.SMALL, sizes.LARGE]


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_hub_is_tried_again_and_then_named(hub, fetch, monkeypatch, status):
    monkeypatch.setattr("memory.models.hub.WAITS", (0, 0))
    hub.refusals += [status] * 3
    with pytest.raises(LabError, match=f"The hub is busy .HTTP {status}"):
        fetch(sizes.MEDIUM)
    hub.refusals += [status] * 2
    assert fetch(sizes.MEDIUM) == WEIGHTS


@pytest.mark.parametrize("blocked", ["/", "/resolve/"])
def test_a_filter_is_named(hub, fetch, blocked):
    hub.blocked = blocked
    with pytest.raises(LabError, match=r"127\.0\.0\.1 refused it.*web filter"):
        fetch(sizes.MEDIUM)


def test_the_default_model_is_pinned_by_revision_and_checksum(hub, fetch):
    name = "ggml-org/SmolLM3-3B-GGUF"
    hub.repos[name] = {"SmolLM3-Q4_K_M.gguf": WEIGHTS}
    with pytest.raises(LabError, match="than the one that we pin"):
        fetch(sizes.LARGE)
    method, path, _ = hub.requests[-1]
    assert (method, PINNED[name] in path) == ("HEAD", True)


def test_an_old_token_does_not_stop_a_public_model(hub, fetch, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_revoked")
    assert fetch(sizes.MEDIUM) == WEIGHTS


def test_a_gated_model_asks_for_a_token_and_takes_it_from_the_env_file(
    hub, fetch, monkeypatch, tmp_path
):
    hub.gated.add(PUBLISHED)
    with pytest.raises(LabError, match=r"is gated.*HF_TOKEN"):
        fetch(sizes.MEDIUM)
    monkeypatch.delenv("HF_ENDPOINT")
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".env").write_text(f"HF_ENDPOINT={hub.url}/\nHF_TOKEN={hub.token}\n")
    assert fetch(sizes.MEDIUM) == WEIGHTS


def test_a_library_that_cannot_load_is_reported_before_any_download(
    monkeypatch, tmp_path
):
    (tmp_path / "native.py").write_text("raise ImportError('DLL load failed')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr("memory.models.download.sys", SimpleNamespace(platform="win32"))
    download = Download("Model", pytest.fail, pytest.fail, needs=("native",))
    with pytest.raises(LabError, match=r"DLL load failed.*Visual C\+\+"):
        download.wait()
