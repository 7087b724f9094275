"""Features by their names and hashes."""

import random

import numpy as np
import pytest

from logicgraph.graph.symbols import Symbols
from logicgraph.learning.encoding.blocks import FeatureBlock, hashed


@pytest.mark.parametrize("seed", range(5))
def test_a_name_has_the_hash_of_its_parts(seed):
    rng, symbols = random.Random(seed), Symbols()
    texts = ["".join(rng.choices("ab =é\0ж", k=rng.randrange(4))) for _ in range(60)]
    first, second = np.split(symbols.add_all(texts), 2)
    block = FeatureBlock(symbols, 30)
    block.add(np.arange(30), ["x=", first, second])
    names = [f"x={one}{other}" for one, other in zip(texts[:30], texts[30:], strict=True)]
    assert block.keys[block.matrix.indices].tolist() == hashed(names)[0].tolist()
    assert block.names_of(hashed(names)[0]) == names
    assert len(block.keys) == len(set(names)) + 1
