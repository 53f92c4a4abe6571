import pytest

from intent_gate.bench.cells import expand
from intent_gate.bench.matrix import MatrixFile
from intent_gate.config import Config, Document
from intent_gate.errors import ConfigError
from intent_gate.paths import BUNDLED


def cells(text):
    document = Document.from_bytes(text.encode(), "m.yaml")
    return {cell.label: cell for cell in expand(document.parse(MatrixFile), document)}


def test_cells_are_the_cross_product_less_exclusions_plus_inclusions():
    found = cells("""
        models: [{preset: smollm2-360m, threads: 1, quantization: F16}, ./own.gguf]
        quantizations: [Q4_0, Q8_0]
        pipelines: [raw, gate]
        suites: [curated, copy, decisions]
        exclude: [{quantization: Q8_0, pipeline: raw}, {model: ./own.gguf, suites: [copy]}]
        include: [{model: smollm2-360m, decoding: {temperature: 1, repeats: 2}, suites: [copy]}]
    """)
    assert {label: cell.suites for label, cell in found.items()} == {
        "smollm2-360m Q4_0 greedy raw": ("curated", "copy", "decisions"),
        "smollm2-360m Q4_0 greedy gate": ("curated", "copy"),
        "smollm2-360m Q8_0 greedy gate": ("curated", "copy", "decisions"),
        "own.gguf greedy raw": ("curated", "decisions"),
        "own.gguf greedy gate": ("curated",),
        "smollm2-360m F16 t=1,seed=0,x2 gate": ("copy",),
    }
    assert found["smollm2-360m F16 t=1,seed=0,x2 gate"].model.threads == 1


def test_a_decision_model_is_run_as_the_gate_alone():
    found = cells("""
        models: [{url: "http://a.test/v1", name: judge, scores: systemone}]
        suites: [curated, vision]
    """)
    assert {label: cell.suites for label, cell in found.items()} == {
        "judge greedy gate": ("curated", "vision")
    }


def test_plain_pipelines_have_no_screen_or_retries_and_the_gate_has_the_defaults():
    found = cells("{models: [smollm2-135m], quantizations: [Q4_0], pipelines: [schema, gate]}")
    plain, gate = (cell.config(Config()) for cell in found.values())
    assert (plain.screen.level, plain.decoding.prompt, plain.decoding.retries) == (
        "off",
        "schema",
        0,
    )
    assert (gate.screen, gate.decoding) == (Config().screen, Config().decoding)
    assert (gate.model.quantization, gate.store) == ("Q4_0", None)


@pytest.mark.parametrize(
    ("keys", "complaint"),
    [
        ("pipelines: [gaet]", "did you mean `gate`"),
        ("decodings: [sampled]", "unknown decoding `sampled`"),
        ("suites: [curatd]", "did you mean `curated`"),
        ("suites: []", "cannot be empty"),
        ("suites: [bfcl]", "`files` is missing"),
        ("exclude: [{pipeline: raw}]", "m.yaml:2:11: this matches no cell"),
        ("exclude: [{model: smollm2-135m}]", "no cells"),
        ("include: [{model: smollm2-360m, suites: [copy]}]", "`copy` is not among"),
        ("include: [{model: {preset: smollm2-135m, context: 512}}]", "both be called"),
        ("limits: {memory: 2}", "give it a unit"),
    ],
)
def test_a_mistake_in_the_matrix_is_named(keys, complaint):
    with pytest.raises(ConfigError, match=complaint):
        cells(f"models: [smollm2-135m]\n{keys}")


def test_the_bundled_matrix_varies_every_axis():
    found = cells((BUNDLED / "configs" / "matrix.yaml").read_text()).values()
    assert {c.quantization for c in found if c.name == "smollm2-360m"} == {"Q4_0", "Q8_0"}
    assert {c.pipeline for c in found} == {"raw", "chat", "schema", "gate"}
    assert any(c.decoding.temperature and c.decoding.repeats > 1 for c in found)
