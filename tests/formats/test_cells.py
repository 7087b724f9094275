import random

import numpy as np
import pytest

from logicgraph.formats.cells import Cells
from logicgraph.graph.symbols import Symbols


def cells_of(texts):
    return Cells.of_items(texts, "|")[0]


@pytest.mark.parametrize("seed", range(10))
def test_every_cell_is_of_the_kind_that_has_its_text(seed):
    rng = random.Random(seed)
    stems = ["x" * length for length in (0, 1, 7, 8, 9, 15, 16, 17, 255, 256, 300)]
    endings = ["".join(rng.choices("ab\0é", k=rng.randint(0, 9))) for _ in range(3**seed % 2000)]
    texts = [rng.choice(stems) + rng.choice(endings) for _ in range(rng.choice([1, 65, 5000]))]
    kinds, places = cells_of(texts).kinds()
    assert [kinds[place] for place in places] == texts
    symbols = Symbols()
    assert symbols.strings(cells_of(texts).encode(symbols)) == texts
    assert cells_of(texts).series().to_list() == texts


def test_equal_cells_become_one_string():
    assert len(cells_of(["NOUN", "Number=Sing|", "Number=Plur"] * 500).kinds()[0]) == 4


def test_items_and_their_parts():
    items, lines = Cells.of_items(["1:a:b|2", "", ":é"], "|")
    assert np.array_equal(lines, [0, 0, 1, 2])
    heads, rests = items.partition(":")
    assert (heads.strings(), rests.strings()) == (["1", "2", "", ""], [":a:b", "", "", ":é"])
