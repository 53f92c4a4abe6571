"""Sentence vectors for many texts, cached so that a refit encodes only what is new."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from intent_gate.models.arrays import ArrayCache
from intent_gate.progress import Progress
from intent_gate.reader.reader import Reader
from intent_gate.text import digest

WIDTH = 384


def embed(
    texts: Sequence[str], reader: Reader, cache: ArrayCache, progress: Progress
) -> np.ndarray:
    """Texts are filed in shards by their hash, which all catalogs share."""
    shards: dict[str, list[tuple[int, str]]] = defaultdict(list)
    networks = reader.manifest.networks
    for index, text in enumerate(texts):
        key = digest(text)
        shards[f"vectors-{networks}-{key[0]}"].append((index, key))
    vectors, done, is_slow = np.empty((len(texts), WIDTH), np.float32), 0, False
    for shard, members in shards.items():
        stored = cache.get(shard)
        known = dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True)) if stored else {}
        before = len(known)
        for index, key in members:
            if key not in known:
                known[key] = reader.vector(texts[index].split()).astype(np.float16)
            vectors[index] = known[key]
        if len(known) > before:
            cache.put(
                shard, {"keys": np.array(list(known)), "vectors": np.stack([*known.values()])}
            )
        done, is_slow = done + len(members), is_slow or len(known) > before
        if is_slow:
            progress("reading examples", done, len(texts))
    return vectors
