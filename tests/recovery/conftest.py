import pytest


@pytest.fixture
def gate(make_gate):
    return make_gate()
