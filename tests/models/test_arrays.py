import os
import pickle

import numpy as np
import pytest

from intent_gate.models.arrays import ArrayCache

KILOBYTE = {"x": np.zeros(1000, np.uint8)}


def test_the_entry_used_longest_ago_goes_first(tmp_path):
    cache = ArrayCache(tmp_path, max_bytes=3000)
    for age, key in enumerate("ab"):
        cache.put(key, KILOBYTE)
        os.utime(tmp_path / f"{key}.npz", (age, age))
    cache.get("a")
    cache.put("c", KILOBYTE)
    assert sorted(path.stem for path in tmp_path.iterdir()) == ["a", "c"]


@pytest.mark.parametrize("damage", ["truncated", "flipped", "pickled", "empty"])
def test_a_damaged_entry_is_made_again(tmp_path, damage):
    cache, file = ArrayCache(tmp_path), tmp_path / "key.npz"
    cache.put("key", KILOBYTE)
    good = file.read_bytes()
    flipped = good[:600] + b"\x01" + good[601:]
    damaged = {"truncated": good[:500], "flipped": flipped, "pickled": pickle.dumps(KILOBYTE)}
    file.write_bytes(damaged.get(damage, b""))
    assert cache.get_or_make("key", lambda: {"x": np.ones(1)})["x"].tolist() == [1]


def test_a_cache_that_cannot_be_written_costs_only_time(write):
    cache = ArrayCache(write("a file", "") / "folder")
    assert cache.get_or_make("key", lambda: KILOBYTE) is KILOBYTE
