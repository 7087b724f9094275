"""AMR in PENMAN notation. The library `penman` parses a graph, and knows the roles of AMR.

`text` finds the graphs of a file, `trees` takes each apart, and `reader` makes the facts. For the
`writer`, `nesting` makes a tree of a changed graph, as close to the old one as it can.
"""

from logicgraph.formats.amr import faults, reader, writer
from logicgraph.formats.base import FileCodec
from logicgraph.formats.records import Joiner

CODEC = FileCodec(
    cut=reader.cut,
    parse=reader.parse,
    check=faults.check,
    needs_words=True,
    write=writer.write,
    losses=writer.losses,
    texts=writer.texts,
    fitter=lambda: Joiner(line_ends=2),
)
