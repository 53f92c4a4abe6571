"""From a checkpoint to a GGUF file, on a tiny Llama that is made up here."""

import json
import shutil
import subprocess
import sys

import gguf
import numpy as np
import pytest

from intent_gate import ModelError
from intent_gate.config import Config
from intent_gate.models import hub
from intent_gate.models.prepare import prepare, prepared
from intent_gate.progress import silent

pytestmark = pytest.mark.model

REPO = "HuggingFaceTB/SmolLM2-135M-Instruct"
SHAPES = {"model.embed_tokens.weight": (49152, 64), "model.norm.weight": (64,)}
for _name in "input_layernorm", "post_attention_layernorm":
    SHAPES[f"model.layers.0.{_name}.weight"] = (64,)
for _name in (*(f"self_attn.{x}" for x in "qkvo"), "mlp.gate", "mlp.up", "mlp.down"):
    SHAPES[f"model.layers.0.{_name}_proj.weight"] = (64, 64)
TINY = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1}
TINY |= {"num_attention_heads": 2, "num_key_value_heads": 2}


@pytest.fixture
def checkpoint(tmp_path):
    """Each matrix holds its row numbers, which bfloat16 keeps exactly."""
    folder = tmp_path / "tiny"
    folder.mkdir()
    for name in "config.json", "tokenizer.json", "tokenizer_config.json":
        shutil.copy(hub.fetch(REPO, name, downloads=True, progress=silent), folder)
    edit(folder / "config.json", **TINY)
    header, data = {}, b""
    for name, shape in SHAPES.items():
        rows = (np.indices(shape)[0] % 64).astype("<f4")
        blob = (rows.view("<u4") >> 16).astype("<u2").tobytes()
        offsets = [len(data), len(data) + len(blob)]
        header[name] = {"dtype": "BF16", "shape": shape, "data_offsets": offsets}
        data += blob
    head = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(len(head).to_bytes(8, "little") + head + data)
    return folder


def edit(path, **keys):
    path.write_text(json.dumps(json.loads(path.read_text()) | keys))


def config(tmp_path, **model):
    return Config.load(model=model, cache={"dir": tmp_path / "cache"}, downloads=False)


def leftovers(tmp_path):
    return sorted(p.suffix for p in (tmp_path / "cache/models").iterdir() if p.suffix != ".lock")


def test_rows_of_q_and_k_are_interleaved_and_the_rest_kept(checkpoint, tmp_path):
    file = prepare(config(tmp_path, path=checkpoint, quantization="F16"))
    rows = {t.name: t.data[..., 0].tolist() for t in gguf.GGUFReader(file).tensors}
    assert rows["blk.0.attn_v.weight"] == list(range(64))
    assert rows["blk.0.attn_q.weight"][:4] == [0, 16, 1, 17]
    assert rows["blk.0.attn_k.weight"][32:36] == [32, 48, 33, 49]


def test_smollm3_keeps_its_architecture_and_gets_no_opening_token(checkpoint, tmp_path):
    edit(checkpoint / "config.json", model_type="smollm3", no_rope_layers=[1])
    settings = config(tmp_path, path=checkpoint, quantization="F16", threads=1)
    fields = gguf.GGUFReader(prepare(settings)).fields
    assert fields["general.architecture"].contents() == "smollm3"
    assert fields["tokenizer.ggml.add_bos_token"].contents() is False


def test_an_interrupted_conversion_leaves_nothing_and_the_next_one_works(checkpoint, tmp_path):
    def interrupt(task, done, total):
        if done == 3:
            raise KeyboardInterrupt

    settings = config(tmp_path, path=checkpoint)
    with pytest.raises(KeyboardInterrupt):
        prepare(settings, interrupt)
    assert (prepared(settings), leftovers(tmp_path)) == (None, [])
    assert prepare(settings) == prepared(settings)


def test_two_processes_convert_once(checkpoint, tmp_path, write):
    file = write("gate.yaml", "model: ./tiny\nscreen: off\ncache: {dir: cache}")
    command = [sys.executable, "-m", "intent_gate", "model", "pull", "--config", file]
    racers = [subprocess.Popen(command, stderr=subprocess.PIPE, text=True) for _ in range(2)]
    logs = [racer.communicate()[1] for racer in racers]
    assert [racer.returncode for racer in racers] == [0, 0]
    assert sorted("quantizing" in log for log in logs) == [False, True]
    assert leftovers(tmp_path) == [".gguf"]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"model_type": "qwen2"}, "only Llama"),
        ({"rope_scaling": {"factor": 8}}, "rope_scaling"),
        ({"model_type": "smollm3", "no_rope_layers": [0]}, "no_rope_layers"),
    ],
)
def test_a_checkpoint_that_would_convert_wrongly_is_refused(checkpoint, tmp_path, keys, cause):
    edit(checkpoint / "config.json", **keys)
    with pytest.raises(ModelError, match=cause):
        prepare(config(tmp_path, path=checkpoint))


def test_a_truncated_checkpoint_is_refused(checkpoint, tmp_path):
    weights = checkpoint / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(ModelError, match="cannot convert"):
        prepare(config(tmp_path, path=checkpoint))
    assert leftovers(tmp_path) == []


@pytest.mark.parametrize("model", [{"repo": "a/b"}, {"repo": "a/b", "file": "c.gguf"}])
def test_downloads_can_be_forbidden(tmp_path, model):
    with pytest.raises(ModelError, match="downloads: false"):
        prepare(config(tmp_path, **model))


def test_a_file_that_is_no_model_is_named(make_gate, write):
    with pytest.raises(ModelError, match=r"notes\.gguf is not a GGUF model"):
        make_gate(model=write("notes.gguf", "hello")).warm()
