import pytest

from intent_gate.catalog import Catalog


@pytest.fixture
def checker(make_gate):
    """Given an action's schema, a function that checks parameters against it through a gate."""

    def make(properties, keys=None, **schema):
        parameters = {"type": "object", "properties": properties, **schema}
        tools = [{"name": "act", "parameters": parameters}]
        gate = make_gate(catalog=Catalog.from_tools(tools, {"act": keys or {}}))

        def check(arguments, text=None):
            is_raw = isinstance(arguments, str)
            return gate.check(arguments if is_raw else {"name": "act", "args": arguments}, text)

        return check

    return make
