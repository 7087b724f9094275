"""Edge lists in CSV and TSV, as spreadsheets save them. A file is one graph, and a row an edge.

`rows` cuts a file into cells, `columns` finds what they mean, and `reader` makes the facts.
"""

from functools import partial

from logicgraph.formats.base import FileCodec
from logicgraph.formats.edge_lists import reader, writer

CODEC = FileCodec(
    cut=reader.cut,
    parse=reader.parse,
    write=writer.write,
    dialects={name: partial(writer.write, format=name) for name in ("csv", "tsv")},
    fitter=writer.Continuation,
)
