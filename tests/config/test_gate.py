from pathlib import Path

import pytest

from intent_gate import ConfigError
from intent_gate.config import Config
from intent_gate.config.model import PRESETS
from intent_gate.paths import BUNDLED


@pytest.fixture
def load(write):
    return lambda text, **overrides: Config.load(write("conf/gate.yaml", text), **overrides)


def test_the_bundled_config_spells_out_the_defaults():
    config = Config.load(BUNDLED / "configs" / "gate.yaml")
    assert config.replace(policy=config.policy.resolve()).model_dump() == Config().model_dump()


def test_paths_are_relative_to_the_file_and_keywords_to_the_working_directory(
    load, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    config = load("{catalog: c.yaml, store: 'sqlite:///g.db', model: m.gguf}", policy="p.yaml")
    assert config.catalog == tmp_path / "conf/c.yaml"
    assert config.store == f"sqlite:///{tmp_path}/conf/g.db"
    assert config.model.path == tmp_path / "conf/m.gguf"
    assert config.policy == tmp_path / "p.yaml"


def test_a_tilde_is_the_home_folder(load):
    assert load("cache: {dir: ~/models}").cache_dir == Path.home() / "models"


def test_a_keyword_overrides_a_section_key_by_key_and_a_model_whole(load):
    text = "screen: {level: full, keep: 0.9}\nmodel: {preset: smollm2-360m, threads: 3}"
    config = load(text, screen="light", model="smollm2-135m")
    assert (config.screen.level, config.screen.keep) == ("light", 0.9)
    assert (config.model.preset, config.model.threads) == ("smollm2-135m", None)


def test_off_is_a_level_of_the_screen_and_no_forbids_downloads(load):
    config = load("screen: off\ndownloads: no")
    assert (config.screen.level, config.downloads) == ("off", False)


@pytest.mark.parametrize("preset", [path.stem for path in PRESETS.glob("*.yaml")])
def test_a_preset_is_one_word_and_its_keys_can_be_overridden(load, preset):
    assert load(f"model: {preset.upper()}").model.preset == preset
    model = load(f"model: {{preset: {preset}, context: 512}}").model
    assert (model.context, model.repo.count("/")) == (512, 1)


def test_a_url_alone_names_a_server(load):
    assert load("model: http://localhost:1/v1").model.url == "http://localhost:1/v1"


@pytest.mark.parametrize(
    ("written", "seconds"), [("90", 90), ("250ms", 0.25), ("1.5 M", 90), ("2d", 172_800)]
)
def test_a_length_of_time_takes_a_unit(load, written, seconds):
    assert load(f"queue: {{deadline: {written}}}").queue.deadline == seconds


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("mode: shadow\npolcy: p", "2:1: unknown key `polcy`\n  help: did you mean `policy`?"),
        ("limits:\n  Steps: 3", "2:3: unknown key `Steps`\n  help: did you mean `steps`?"),
        ("mode: Shadow", "1:7: `mode` cannot be `Shadow`\n  help: did you mean `shadow`?"),
        ("screen: false", "1:9: `screen` cannot be `false`"),
        ("limits:\n  steps: 0", "2:10: `steps` should be greater than or equal to 1"),
        ("limits: {steps: true}", "1:17: `steps` should be a number"),
        ("queue: {deadline: true}", "`deadline` should be a number"),
        ("queue: {deadline: 1:30}", "`1:30` is not a length of time"),
        ("queue: 3", "`queue` should be a mapping"),
        ("- mode", "the top level should be a mapping"),
        ("catalog: null", "`catalog` should be a file's path"),
        ("catalog: ~no-such-user/c.yaml", "nobody's home folder"),
        ('catalog: "a\\0b"', "null character"),
        ("store: gate.db", "use sqlite:///gate.db"),
        ("store: 'sqlite:///:memory:'", "not a store's URL"),
        ("model: smollm2-1.7", "did you mean `smollm2-1.7b`?"),
        ("model: Some/Model", "{repo: Some/Model}"),
        ("model: {preset: smollm2-135m, path: m.gguf}", "exactly one of"),
        ("model: {path: m, file: m.gguf}", "1:18: `file` names a file within `repo`"),
        ("model: {repo: a/b, name: c}", "`name` has no effect without `url`"),
    ],
)
def test_a_mistake_is_named_with_its_place(load, text, said):
    with pytest.raises(ConfigError) as caught:
        load(text)
    assert said in str(caught.value)


def test_a_missing_file_and_a_bad_keyword_are_named(tmp_path):
    with pytest.raises(ConfigError, match=r"none\.yaml: cannot be read: No such file"):
        Config.load(tmp_path / "none.yaml")
    with pytest.raises(ConfigError, match="keyword arguments: unknown key `stor`"):
        Config.load(stor=None)


@pytest.mark.parametrize(
    "text",
    [
        "model: {url: 'http://me:hunter2@localhost/v1'}",
        "model: http://localhost/v1?key=hunter2",
        "store: mysql://me:hunter2@localhost/gate",
    ],
)
def test_an_error_repeats_no_secret(load, text):
    with pytest.raises(ConfigError) as caught:
        load(text)
    assert "hunter2" not in str(caught.value)


def test_a_config_does_not_show_the_stores_password(load):
    assert "hunter2" not in repr(load("store: postgresql://me:hunter2@localhost/gate"))
