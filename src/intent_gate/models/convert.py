"""Writing a Llama or SmolLM3 safetensors checkpoint as GGUF, one tensor at a time."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Any

import gguf
import numpy as np

from intent_gate.errors import ModelError
from intent_gate.progress import Progress

ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "smollm3": gguf.MODEL_ARCH.SMOLLM3}

_DTYPES = {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}


@dataclass(frozen=True)
class _Tensor:
    name: str
    file: Path
    offset: int
    shape: tuple[int, ...]
    dtype: str

    def read(self) -> np.ndarray:
        data = np.fromfile(self.file, _DTYPES[self.dtype], prod(self.shape), offset=self.offset)
        if self.dtype == "BF16":  # the top half of a float32
            data = data.astype(np.uint32)
            data <<= 16
            data = data.view(np.float32)
        return data.reshape(self.shape).astype(self.stored_as, copy=False)

    @property
    def stored_as(self) -> np.dtype[Any]:
        return np.dtype(np.float32 if len(self.shape) == 1 else np.float16)


def check_architecture(config: dict[str, Any]) -> None:
    """Refuse what would convert into a model that loads and then talks nonsense."""
    if (kind := config.get("model_type")) not in ARCHITECTURES:
        raise ModelError(
            f"only Llama and SmolLM3 checkpoints convert, not `{kind}`; name a GGUF file instead"
        )
    # llama.cpp reads this from no file: in SmolLM3, every fourth layer ignores positions.
    usual = [int(layer % 4 != 3) for layer in range(config["num_hidden_layers"])]
    if kind == "smollm3" and config.get("no_rope_layers") != usual:
        raise ModelError("llama.cpp cannot run a SmolLM3 whose `no_rope_layers` were changed")
    if config.get("rope_scaling"):
        raise ModelError("checkpoints with `rope_scaling` do not convert; name a GGUF file instead")


def convert(folder: Path, target: Path, progress: Progress) -> None:
    config = _json(folder / "config.json")
    check_architecture(config)
    writer = gguf.GGUFWriter(target, config["model_type"])
    _describe_model(writer, config)
    _describe_tokenizer(writer, folder, config)
    architecture = ARCHITECTURES[config["model_type"]]
    names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
    tensors = [t for t in _tensors(folder) if not t.name.endswith("inv_freq")]
    if not tensors:
        raise ModelError(f"{folder} has no model*.safetensors file")
    for tensor in tensors:
        if (name := names.get_name(tensor.name, try_suffixes=(".weight", ".bias"))) is None:
            raise ModelError(f"the checkpoint has a tensor that Llama does not: {tensor.name}")
        size = prod(tensor.shape) * tensor.stored_as.itemsize
        writer.add_tensor_info(name, tensor.shape, tensor.stored_as, size)
    heads = config["num_attention_heads"]
    rotated = {"q_proj": heads, "k_proj": config.get("num_key_value_heads", heads)}
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_ti_data_to_file()
        for done, tensor in enumerate(tensors, 1):
            data = tensor.read()
            if count := rotated.get(tensor.name.split(".")[-2]):
                # llama.cpp rotates adjacent rows together; transformers pairs the two halves.
                halves = data.reshape(count, 2, -1, *data.shape[1:])
                data = halves.swapaxes(1, 2).reshape(data.shape)
            writer.write_tensor_data(data)
            progress("converting the checkpoint", done, len(tensors))
    finally:
        writer.close()


def _tensors(folder: Path) -> Iterator[_Tensor]:
    for file in sorted(folder.glob("model*.safetensors")):
        with file.open("rb") as stream:
            size = int.from_bytes(stream.read(8), "little")
            header = json.loads(stream.read(min(size, 2**26)))
        header.pop("__metadata__", None)
        for name, entry in header.items():
            if entry["dtype"] not in _DTYPES:
                raise ModelError(f"{name} is stored as {entry['dtype']}, which does not convert")
            offset = 8 + size + entry["data_offsets"][0]
            yield _Tensor(name, file, offset, tuple(entry["shape"]), entry["dtype"])


def _describe_model(writer: gguf.GGUFWriter, config: dict[str, Any]) -> None:
    heads = config["num_attention_heads"]
    head_size = config.get("head_dim") or config["hidden_size"] // heads
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(config.get("num_key_value_heads", heads))
    writer.add_key_length(head_size)
    writer.add_value_length(head_size)
    writer.add_rope_dimension_count(head_size)
    writer.add_rope_freq_base(config.get("rope_parameters", config).get("rope_theta", 10_000))
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)


def _describe_tokenizer(writer: gguf.GGUFWriter, folder: Path, config: dict[str, Any]) -> None:
    tokenizer = _json(folder / "tokenizer.json")
    pieces = {index: piece for piece, index in dict(tokenizer["model"]["vocab"]).items()}
    kinds = dict.fromkeys(pieces, gguf.TokenType.NORMAL)
    for added in tokenizer["added_tokens"]:
        pieces[added["id"]] = added["content"]
        kinds[added["id"]] = gguf.TokenType["CONTROL" if added["special"] else "USER_DEFINED"]
    ids = range(config["vocab_size"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre(_pre_tokenizer(tokenizer.get("pre_tokenizer") or {}))
    writer.add_token_list([pieces.get(index, f"[PAD{index}]") for index in ids])
    writer.add_token_types([kinds.get(index, gguf.TokenType.UNUSED) for index in ids])
    special = gguf.SpecialVocab(folder, load_merges=True)
    if config["model_type"] == "smollm3":  # it has Llama 3's tokenizer, without the opening token
        special.add_special_token["bos"] = False
    special.add_to_gguf(writer, quiet=True)


def _pre_tokenizer(definition: dict[str, Any]) -> str:
    """llama.cpp's name for the way that a byte-level BPE tokenizer splits text."""
    match [step.get("type") for step in definition.get("pretokenizers", [definition])]:
        case ["Digits", "ByteLevel"]:
            return "smollm"
        case ["ByteLevel"]:
            return "gpt-2"
        case ["Split", "ByteLevel"] if r"\p{N}{1,3}" in repr(definition).replace("\\\\", "\\"):
            return "llama-bpe"
    raise ModelError("only byte-level BPE tokenizers convert; name a GGUF file instead")


def _json(path: Path) -> dict[str, Any]:
    loaded: dict[str, Any] = json.loads(path.read_bytes())
    return loaded
