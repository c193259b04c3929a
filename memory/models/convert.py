"""Turn SmolLM2's published weights into an 8-bit CTranslate2 model, without PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (Importing it teaches NumPy the bfloat16 type that the weights use.)
import numpy as np
from ctranslate2.specs import Activation, TransformerDecoderModelSpec
from numpy.typing import NDArray
from safetensors import safe_open

from memory.models.download import Report, fetch

REPO = "HuggingFaceTB/SmolLM2-360M-Instruct"


def build(downloads: Path, target: Path, report: Report) -> None:
    config = json.loads(fetch(REPO, "config.json", downloads, report).read_text("utf-8"))
    tokenizer = fetch(REPO, "tokenizer.json", downloads, report)
    weights = fetch(REPO, "model.safetensors", downloads, report)

    spec = TransformerDecoderModelSpec.from_config(
        config["num_hidden_layers"],
        config["num_attention_heads"],
        num_heads_kv=config["num_key_value_heads"],
        activation=Activation.SWISH,
        ffn_glu=True,
        pre_norm=True,
        rms_norm=True,
        rotary_dim=0,
        rotary_interleave=False,
        rotary_base=config["rope_theta"],
    )
    _fill(spec.decoder, weights, report)
    vocabulary = json.loads(tokenizer.read_text("utf-8"))["model"]["vocab"]
    spec.register_vocabulary(sorted(vocabulary, key=vocabulary.get))
    spec.config.bos_token, spec.config.eos_token = "<|im_start|>", "<|im_end|>"
    spec.config.unk_token = "<|endoftext|>"
    spec.config.layer_norm_epsilon = config["rms_norm_eps"]
    spec.validate()
    spec.optimize()
    spec.save(str(target))
    shutil.copy(tokenizer, target)


def _fill(decoder: Any, weights: Path, report: Report) -> None:
    def read(*names: str) -> NDArray[np.float32]:
        with safe_open(weights, "np") as file:  # type: ignore[no-untyped-call, unused-ignore]
            return np.concatenate([file.get_tensor(f"model.{n}.weight") for n in names], dtype=np.float32)

    decoder.scale_embeddings = False
    decoder.layer_norm.gamma = read("norm")
    for tied in (decoder.embeddings, decoder.projection):
        _quantize(tied, read("embed_tokens"))
    for i, layer in enumerate(decoder.layer):
        report("Converting", i / len(decoder.layer))
        at = f"layers.{i}"
        layer.self_attention.layer_norm.gamma = read(f"{at}.input_layernorm")
        layer.ffn.layer_norm.gamma = read(f"{at}.post_attention_layernorm")
        _quantize(layer.self_attention.linear[0], read(*(f"{at}.self_attn.{p}_proj" for p in "qkv")))
        _quantize(layer.self_attention.linear[1], read(f"{at}.self_attn.o_proj"))
        _quantize(layer.ffn.linear_0, read(f"{at}.mlp.gate_proj"))
        _quantize(layer.ffn.linear_0_noact, read(f"{at}.mlp.up_proj"))
        _quantize(layer.ffn.linear_1, read(f"{at}.mlp.down_proj"))


def _quantize(part: Any, matrix: NDArray[np.float32]) -> None:
    """Scale each row to fill 8 bits. Doing it a matrix at a time keeps the whole model out of float32."""
    largest = np.abs(matrix).max(axis=1)
    part.weight_scale = (127 / np.where(largest == 0, 127, largest)).astype(np.float32)
    matrix *= part.weight_scale[:, None]
    part.weight = np.rint(matrix, out=matrix).astype(np.int8)
