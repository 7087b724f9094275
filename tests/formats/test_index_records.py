"""The records that an index is made of."""

import numpy as np
import polars as pl

from logicgraph.formats.index.records import Record, record


def test_long_columns_come_back_whole():
    numbers = np.arange(600_001, dtype=np.int32)
    strings = pl.Series(numbers).cast(pl.String)
    stored = Record("a.lgi", record({}, {"numbers": pl.Series(numbers), "strings": strings}))
    assert np.array_equal(stored.numbers("numbers"), numbers)
    assert stored.series("strings").equals(strings)
    offsets, text = stored.buffers("strings")
    assert text[offsets[-2] : offsets[-1]].tobytes() == b"600000"
