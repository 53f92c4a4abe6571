from contextlib import closing

import numpy as np
import pytest

from intent_gate.config import Config
from intent_gate.models import CallBudget, Model
from intent_gate.models.arrays import ArrayCache, read_arrays
from intent_gate.progress import silent
from intent_gate.reader import Reader
from intent_gate.route.probe import LANDMARK, Probe, read_state
from intent_gate.route.probing import SHIPPED, fit_serving

pytestmark = pytest.mark.model


def probe(path):
    return Probe.from_arrays(read_arrays(path))


@pytest.fixture(scope="module")
def state():
    with closing(Model(Config.load(model={"preset": "smollm2-135m", "threads": 1}))) as model:
        yield lambda said: read_state(model.load(), said, CallBudget())


def test_each_smollm2_preset_has_a_probe_that_fits_no_other_model(state):
    landmark = state(LANDMARK)
    fits = {path.stem: probe(path).fits(landmark) for path in SHIPPED.iterdir()}
    assert fits == {"smollm2-135m": True, "smollm2-360m": False, "smollm2-1.7b": False}


def test_a_model_of_the_same_shape_but_other_states_does_not_fit(state):
    shuffled = np.random.default_rng(0).permutation(state(LANDMARK))
    assert not probe(SHIPPED / "smollm2-135m.npz").fits(shuffled)


def test_the_command_fits_a_probe_that_tells_a_request_from_talk(cli, write, tmp_path, state):
    config = write("gate.yaml", "model: {preset: smollm2-135m, threads: 1}")
    run = cli("model", "probe", "--rows", "150", "--output", tmp_path / "p.npz", "-c", config)
    assert (run.returncode, "fitting the probe" in run.stderr) == (0, True)
    fitted = probe(tmp_path / "p.npz")
    request, talk = "book a table for two at eight", "i never liked my old school very much"
    assert fitted.score(state(request.split())) > 0 > fitted.score(state(talk.split()))


def test_a_real_model_says_yes_more_often_to_the_action_that_serves(make_gate, tmp_path):
    model = make_gate(model={"preset": "smollm2-135m", "threads": 1}).components.model
    slope, _ = fit_serving(model, Reader.load(), ArrayCache(tmp_path), 100, silent)
    assert slope > 0.2
