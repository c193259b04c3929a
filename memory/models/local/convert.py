"""Turn the published weights of SmolLM2 or SmolLM3 into a GGUF file, without PyTorch,
and with one matrix in memory at a time.
"""

import json
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (Importing it teaches NumPy the bfloat16 type that the weights use.)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from memory.errors import LabError
from memory.models.download import Progress, Report

Precision = gguf.GGMLQuantizationType
NOT_CONVERTIBLE = (
    "It has no GGUF file, and only SmolLM2 and SmolLM3 models can be converted. Name a "
    "GGUF repository."
)
# For each architecture: the steps by which its tokenizer first splits text, and
# llama.cpp's name for those steps.
SPLITTERS = {
    "llama": (["Digits", "ByteLevel"], "smollm"),
    "smollm3": (["Split", "ByteLevel"], "smaug-bpe"),
}


def check_convertible(source: Path) -> None:
    """Read only the small files, so that a refusal comes before the long download."""
    config = _json(source, "config")
    splitter = _json(source, "tokenizer").get("pre_tokenizer") or {}
    steps = [step["type"] for step in splitter.get("pretokenizers", ())]
    known_steps, _ = SPLITTERS.get(config.get("model_type", ""), (None, ""))
    if steps != known_steps or config.get("rope_scaling"):
        raise LabError(NOT_CONVERTIBLE)


def convert(source: Path, target: Path, bits: int, report: Report) -> None:
    config = _json(source, "config")
    writer = gguf.GGUFWriter(target, config["model_type"])
    _describe_network(writer, config)
    _describe_tokenizer(writer, source, SPLITTERS[config["model_type"]][1])

    # The file lists every tensor's size before it holds any, so this takes two passes.
    shapes, files = {}, {}
    for weights in sorted(source.glob("*.safetensors")):
        with safe_open(weights, "np") as file:  # type: ignore[no-untyped-call, unused-ignore]
            for key in file.keys():  # noqa: SIM118
                shapes[key] = tuple(file.get_slice(key).get_shape())
                files[key] = weights
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for key, shape in shapes.items():
        precision = _precision(key, shape, bits)
        size = int(np.prod(gguf.quant_shape_to_byte_shape(shape, precision)))
        name = str(names.get_name(key, try_suffixes=(".weight",)))
        writer.add_tensor_info(name, shape, np.dtype(np.float32), size, precision)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_ti_data_to_file()

    progress = Progress("Converting", report)
    for done, (key, shape) in enumerate(shapes.items()):
        progress.show(done / len(shapes))
        tensor = _read(files[key], key, config)
        writer.write_tensor_data(gguf.quantize(tensor, _precision(key, shape, bits)))
    writer.close()


def _precision(key: str, shape: tuple[int, ...], bits: int) -> Precision:
    """The table of tokens also picks each word of the answer, so it keeps 8 bits."""
    if len(shape) == 1:
        return Precision.F32
    return Precision.Q4_0 if bits == 4 and ".layers." in key else Precision.Q8_0


def _read(weights: Path, key: str, config: dict[str, Any]) -> NDArray[np.float32]:
    # Opened afresh each time, or every page that was read would stay in memory.
    with safe_open(weights, "np") as file:  # type: ignore[no-untyped-call, unused-ignore]
        tensor: NDArray[np.float32] = file.get_tensor(key).astype(np.float32)
    if not key.endswith(("q_proj.weight", "k_proj.weight")):
        return tensor
    # A head's rows come as two halves, and llama.cpp wants one from each in turn.
    columns = tensor.shape[1]
    halves = tensor.reshape(-1, 2, _head_size(config) // 2, columns)
    return halves.transpose(0, 2, 1, 3).reshape(-1, columns)


def _describe_network(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_dimension_count(_head_size(config))
    writer.add_rope_freq_base(config["rope_theta"])


def _describe_tokenizer(writer: gguf.GGUFWriter, source: Path, splitter: str) -> None:
    tokenizer, kinds = _json(source, "tokenizer"), gguf.TokenType
    ids, types = tokenizer["model"]["vocab"], {}
    for added in tokenizer["added_tokens"]:
        text = added["content"]
        ids[text] = added["id"]
        types[text] = kinds.CONTROL if added["special"] else kinds.USER_DEFINED
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(splitter)
    writer.add_token_list(tokens)
    writer.add_token_types([types.get(token, kinds.NORMAL) for token in tokens])
    writer.add_add_bos_token(False)
    # With the chat template.
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer, quiet=True)


def _head_size(config: dict[str, Any]) -> int:
    return int(config["hidden_size"] // config["num_attention_heads"])


def _json(source: Path, name: str) -> dict[str, Any]:
    return dict(json.loads((source / f"{name}.json").read_bytes()))
