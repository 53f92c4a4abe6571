from typing import Literal

import pytest

from intent_gate import ConfigError
from intent_gate.config import Document, Section


class File(Section):
    version: Literal[1]
    sizes: tuple[int, ...] = ()


def problems(text):
    with pytest.raises(ConfigError) as caught:
        Document.from_bytes(text.encode(), "f.yaml").parse(File)
    return caught.value.problems


def test_a_quoted_number_is_told_to_lose_its_quotes():
    assert [problem.hint for problem in problems("version: '1'")] == ["remove the quotes"]


def test_every_fault_is_reported_at_its_own_place():
    found = problems("sizes:\n  - 1\n  - a\n  - b")
    assert [problem.where for problem in found] == ["f.yaml:1:1", "f.yaml:3:5", "f.yaml:4:5"]
    assert found[0].message == "`version` is missing"
