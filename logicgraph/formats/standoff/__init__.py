"""Stand-off annotations, as brat and the BioNLP shared tasks write them."""

from logicgraph.formats.standoff.documents import cut
from logicgraph.formats.standoff.reader import shard_of
from logicgraph.formats.standoff.writer import check, write_files

__all__ = ["check", "cut", "shard_of", "write_files"]
