import random

import numpy as np
import pytest

from logicgraph.formats.cells import Cells
from logicgraph.graph.symbols import Symbols


def cells_of(texts):
    return Cells.of_items("".join(f"{text}\n" for text in texts).encode(), "|")[0]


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
    assert len(cells_of(["NOUN", "Number=Sing|", "Number=Plur"] * 500).kinds()[0].starts) == 4


@pytest.mark.parametrize("width", [0, 3, 100])
def test_cells_are_copied_in_any_order(width):
    rng = random.Random(width)
    texts = ["".join(rng.choices("aé\r", k=rng.randint(0, width))) for _ in range(200)]
    rows = rng.choices(range(200), k=300)
    assert cells_of(texts).gather(np.array(rows)).strings() == [texts[row] for row in rows]


def test_only_the_numbers_below_100_are_small():
    signs = [chr(code) for code in range(256) if chr(code) not in "\n|"]
    texts = ["", "100", *signs, *(first + second for first in signs for second in signs)]
    small = {str(number): number for number in range(100)}
    assert cells_of(texts).small_numbers().tolist() == [small.get(text, -1) for text in texts]


def test_items_and_their_parts():
    items, lines = Cells.of_items("1:a:b|2\n\n:é\n".encode(), "|")
    assert np.array_equal(lines, [0, 0, 1, 2])
    heads, rests = items.partition(":")
    assert (heads.strings(), rests.strings()) == (["1", "2", "", ""], [":a:b", "", "", ":é"])
