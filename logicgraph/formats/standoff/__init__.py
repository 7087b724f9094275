"""Stand-off annotations, as brat and the BioNLP shared tasks write them."""

from logicgraph.formats.standoff.reader import read
from logicgraph.formats.standoff.writer import check, write_files

__all__ = ["check", "read", "write_files"]
