"""GGUF files of width 32 with random weights: real architectures that load in milliseconds."""

import gguf
import numpy as np

WIDTH, LAYERS = 32, 4
CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
CONTROL = ["<|im_start|>", "<|im_end|>"]
USER_DEFINED = ["<think>", "</think>", "<|channel>", "<channel|>", "    "]

_SQUARE, _ROW = (WIDTH, WIDTH), (WIDTH,)
_ATTENTION = {f"attn_{part}.weight": _SQUARE for part in ("q", "k", "v", "output")}
_FEED_FORWARD = {f"ffn_{part}.weight": _SQUARE for part in ("gate", "up", "down")}
_FEED_FORWARD |= {"ffn_norm.weight": _ROW}


def _llama(writer):
    writer.add_head_count_kv(1)
    return "output_norm", [_ATTENTION | _FEED_FORWARD] * LAYERS


def _lfm2(writer):
    """A hybrid: convolutions, which keep a running state, alternate with attention."""
    writer.add_head_count_kv([0, 1] * (LAYERS // 2))
    writer.add_shortconv_l_cache(3)
    convolution = {
        "shortconv.conv.weight": (WIDTH, 3),
        "shortconv.in_proj.weight": (3 * WIDTH, WIDTH),
        "shortconv.out_proj.weight": _SQUARE,
    }
    attention = _ATTENTION | {"attn_q_norm.weight": _ROW, "attn_k_norm.weight": _ROW}
    pair = [convolution | _FEED_FORWARD, attention | _FEED_FORWARD]
    return "token_embd_norm", pair * (LAYERS // 2)


def _mamba(writer):
    """Recurrent throughout."""
    inner, state, rank = 2 * WIDTH, 16, 4
    writer.add_ssm_conv_kernel(4)
    writer.add_ssm_inner_size(inner)
    writer.add_ssm_state_size(state)
    writer.add_ssm_time_step_rank(rank)
    layer = {
        "ssm_in.weight": (2 * inner, WIDTH),
        "ssm_conv1d.weight": (inner, 4),
        "ssm_conv1d.bias": (inner,),
        "ssm_x.weight": (rank + 2 * state, inner),
        "ssm_dt.weight": (inner, rank),
        "ssm_dt.bias": (inner,),
        "ssm_a": (inner, state),
        "ssm_d": (inner,),
        "ssm_out.weight": (WIDTH, inner),
    }
    return "output_norm", [layer] * LAYERS


ARCHITECTURES = {"llama": _llama, "lfm2": _lfm2, "mamba": _mamba}


def write_model(path, architecture="llama", template=CHATML, edit=None, scale=0.2):
    """`edit` may add keys to the writer. An architecture that is not known gets Llama's layers."""
    writer = gguf.GGUFWriter(path, architecture)
    writer.add_block_count(LAYERS)
    writer.add_context_length(8192)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_chat_template(template)
    last_norm, layers = ARCHITECTURES.get(architecture, _llama)(writer)
    shapes = {"token_embd.weight": (_add_tokenizer(writer), WIDTH), f"{last_norm}.weight": _ROW}
    for index, layer in enumerate(layers):
        for name, shape in (layer | {"attn_norm.weight": _ROW}).items():
            shapes[f"blk.{index}.{name}"] = shape
    random = np.random.default_rng(0)
    for name, shape in shapes.items():
        values = np.ones(shape) if "norm" in name else scale * random.normal(size=shape)
        decays = name.endswith("ssm_a")
        writer.add_tensor(name, (-abs(values) if decays else values).astype(np.float32))
    if edit:
        edit(writer)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path


def _add_tokenizer(writer):
    """A token for each byte. Returns the size of the vocabulary."""
    visible = [*range(33, 127), *range(161, 173), *range(174, 256)]
    ordinary = [*map(chr, visible), *map(chr, range(256, 512 - len(visible))), "zz"]
    kinds = dict.fromkeys(CONTROL, gguf.TokenType.CONTROL)
    kinds |= dict.fromkeys(USER_DEFINED, gguf.TokenType.USER_DEFINED)
    kinds |= dict.fromkeys(ordinary, gguf.TokenType.NORMAL)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("gpt-2")
    writer.add_token_list(list(kinds))
    writer.add_token_types(list(kinds.values()))
    writer.add_token_merges(["z z"])
    writer.add_bos_token_id(0)
    writer.add_eos_token_id(1)
    return len(kinds)
