"""The table of strings."""

import numpy as np

from logicgraph.graph.symbols import Symbols


def test_old_and_new_strings_are_decoded_as_the_table_grows():
    symbols, random = Symbols(), np.random.default_rng(0)
    for batch in range(60):
        before = len(symbols)
        symbols.add_all(f"{batch} {n}" for n in range(random.choice([0, 5, 3000])))
        wanted = random.integers(
            random.choice([before, len(symbols)]), size=random.choice([5, 300])
        )
        assert symbols.decode(wanted).to_list() == [symbols[symbol] for symbol in wanted]
