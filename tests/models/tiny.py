"""GGUF files of width 32 with random weights: real architectures that load in milliseconds."""

import gguf
import numpy as np

WIDTH, LAYERS = 32, 4
INNER, STATE, HEADS = 64, 16, 4  # of a state-space layer
CHATML = (
    "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
)
CONTROL = ["<|im_start|>", "<|im_end|>"]
USER_DEFINED = ["<think>", "</think>", "<|channel>", "<channel|>", "    "]

_SQUARE, _ROW = (WIDTH, WIDTH), (WIDTH,)
_ATTENTION = {f"attn_{part}.weight": _SQUARE for part in ("q", "k", "v", "output")}
_QK_NORMS = {"attn_q_norm.weight": _ROW, "attn_k_norm.weight": _ROW}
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
    pair = [convolution | _FEED_FORWARD, _ATTENTION | _QK_NORMS | _FEED_FORWARD]
    return "token_embd_norm", pair * (LAYERS // 2)


def _mamba(writer):
    """Recurrent throughout."""
    layer = _state_space(writer, convolved=INNER) | {
        "ssm_in.weight": (2 * INNER, WIDTH),
        "ssm_conv1d.bias": (INNER,),
        "ssm_x.weight": (HEADS + 2 * STATE, INNER),
        "ssm_dt.weight": (INNER, HEADS),
        "ssm_dt.bias": (INNER,),
        "ssm_a": (INNER, STATE),
        "ssm_d": (INNER,),
    }
    return "output_norm", [layer] * LAYERS


def _granite_hybrid(writer):
    """Mamba 2 alternates with attention."""
    writer.add_head_count_kv([0, 1] * (LAYERS // 2))
    recurrent = _state_space(writer) | {
        "ssm_in.weight": (2 * INNER + 2 * STATE + HEADS, WIDTH),
        "ssm_conv1d.bias": (INNER + 2 * STATE,),
        "ssm_a": (HEADS, 1),
        "ssm_d": (HEADS, 1),
        "ssm_norm.weight": (1, INNER),
    }
    return "output_norm", [recurrent | _FEED_FORWARD, _ATTENTION | _FEED_FORWARD] * (LAYERS // 2)


def _qwen35(writer):
    """Three layers of linear attention come before each one of full attention."""
    writer.add_head_count_kv(1)
    writer.add_rope_dimension_sections([6, 5, 5, 0])
    linear = _state_space(writer) | {
        "attn_qkv.weight": (INNER + 2 * STATE, WIDTH),
        "attn_gate.weight": (INNER, WIDTH),
        "ssm_alpha.weight": (HEADS, WIDTH),
        "ssm_beta.weight": (HEADS, WIDTH),
        "ssm_a": (HEADS,),
        "ssm_norm.weight": (STATE,),
    }
    full = _ATTENTION | _QK_NORMS | {"attn_q.weight": (2 * WIDTH, WIDTH)}
    rest = {name.replace("ffn_norm", "post_attention_norm"): s for name, s in _FEED_FORWARD.items()}
    return "output_norm", [linear | rest] * (LAYERS - 1) + [full | rest]


def _t5_encoder(writer):
    writer.add_relative_attn_buckets_count(1)
    layer = {name.replace("output", "o"): shape for name, shape in _ATTENTION.items()}
    return "enc.output_norm", [layer | _FEED_FORWARD] * LAYERS


def _state_space(writer, convolved=INNER + 2 * STATE):
    writer.add_ssm_conv_kernel(4)
    writer.add_ssm_inner_size(INNER)
    writer.add_ssm_state_size(STATE)
    writer.add_ssm_time_step_rank(HEADS)
    writer.add_ssm_group_count(1)
    return {
        "ssm_conv1d.weight": (convolved, 4),
        "ssm_dt.bias": (HEADS,),
        "ssm_out.weight": (WIDTH, INNER),
    }


ARCHITECTURES = {
    "llama": _llama,
    "lfm2": _lfm2,
    "mamba": _mamba,
    "granitehybrid": _granite_hybrid,
    "qwen35": _qwen35,
}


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
    is_encoder = architecture == "t5encoder"
    describe = _t5_encoder if is_encoder else ARCHITECTURES.get(architecture, _llama)
    last_norm, layers = describe(writer)
    shapes = {"token_embd.weight": (_add_tokenizer(writer), WIDTH), f"{last_norm}.weight": _ROW}
    for index, layer in enumerate(layers):
        for name, shape in (layer | {"attn_norm.weight": _ROW}).items():
            shapes[f"{'enc.' * is_encoder}blk.{index}.{name}"] = shape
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
