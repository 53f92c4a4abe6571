import pytest

from intent_gate.config import Config
from intent_gate.errors import ConfigError
from intent_gate.evaluation.cost import cost
from intent_gate.models.usage import Meter, Usage, count_tokens

LOCAL = Usage(cpu_ms=360)
SERVED = Usage(cpu_ms=0, model="m", input_tokens=1000, output_tokens=100)
TOKENS = {"m": {"input": 2, "output": 10}}


def prices(**keys):
    return Config.load(prices=keys).prices


@pytest.mark.parametrize(
    ("usages", "keys", "said"),
    [
        ([LOCAL], {"cpu_hour": 0.04}, "0.0040 USD"),
        ([LOCAL], {"cpu_hour": 0, "currency": "€"}, "0.00 €"),
        ([SERVED], {"models": TOKENS}, "3.00 USD"),
        ([SERVED, LOCAL], {"models": TOKENS, "cpu_hour": 1}, "1.55 USD"),
        ([LOCAL], {"models": TOKENS}, "unknown: prices.cpu_hour is not set"),
        ([SERVED, LOCAL], {"cpu_hour": 1}, "unknown: prices.models lacks m"),
        (
            [SERVED.model_copy(update={"input_tokens": None}), SERVED],
            {"models": TOKENS},
            "unknown: the server did not count its tokens",
        ),
        ([LOCAL, None], {"cpu_hour": 1}, "unknown: not measured"),
        ([], {"cpu_hour": 1}, "unknown: not measured"),
    ],
)
def test_a_cost_is_the_mean_use_at_the_prices_or_else_unknown(usages, keys, said):
    assert str(cost(usages, prices(**keys))) == said


def test_what_was_used_is_known_without_a_price():
    found = cost([SERVED, LOCAL], prices())
    assert (found.cpu_seconds, found.input_tokens, found.output_tokens) == (180, 500_000, 50_000)


def test_a_meter_adds_up_its_own_requests_and_the_cpu_time(monkeypatch):
    monkeypatch.setattr("intent_gate.models.usage.process_time", iter([7, 7.25]).__next__)
    with Meter() as meter:
        count_tokens("m", 10, 1)
        count_tokens("m", 20, "many")
    count_tokens("m", 40, 1)
    assert meter.usage == Usage(cpu_ms=250, model="m", input_tokens=30, output_tokens=None)


@pytest.mark.parametrize("keys", [{"cpu_hour": -1}, {"models": {"m": {"input": 1}}}])
def test_a_price_that_is_negative_or_half_given_is_refused(keys):
    with pytest.raises(ConfigError):
        prices(**keys)
