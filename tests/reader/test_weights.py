import shutil

import pytest

from intent_gate import GateError, ModelError
from intent_gate.reader import Reader, weights
from tests import garden


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(weights, "FOLDER", shutil.copytree(weights.FOLDER, tmp_path / "weights"))
    return weights.FOLDER


def test_the_shipped_weights_stay_under_30_megabytes():
    assert sum(file.stat().st_size for file in weights.FOLDER.iterdir()) < 30e6


@pytest.mark.parametrize("name", [*weights.FILES, weights.MANIFEST])
def test_a_missing_file_is_named(folder, name):
    (folder / name).unlink()
    with pytest.raises(ModelError, match=f"{name}.*reinstall"):
        Reader.load()


def test_damaged_weights_fail_every_way_in_and_nothing_falls_back(folder, make_gate, cli, write):
    damaged = bytearray((folder / "fill.onnx").read_bytes())
    damaged[-1000] ^= 1
    (folder / "fill.onnx").write_bytes(damaged)
    gate = make_gate(catalog=garden.ACTIONS, screen="light")
    with pytest.raises(GateError, match=r"damaged: .*fill\.onnx"):
        gate.warm()
    for decision in gate.plan("water the roses"), gate.check("soil_moisture()", "is the soil wet"):
        assert (decision.verdict, decision.reason) == ("failed", "screen_unavailable")
    assert not gate.health().ok
    doctor = cli("doctor", "-c", write("gate.yaml", "model: null"))
    assert (doctor.returncode, "damaged" in doctor.stdout) == (1, True)


@pytest.mark.model
def test_a_spelt_out_marker_stays_text_and_a_long_text_keeps_every_word():
    reader = Reader.load()
    assert reader.read("a [SEP] b").said == ["a", "sep", "b"]
    long = reader.read("q " * 700)
    assert len(long.words) == len(long.tokens) == 700
