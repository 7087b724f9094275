"""Phrase trees in the brackets of the Penn Treebank."""

from logicgraph.formats.penn.documents import Document
from logicgraph.formats.penn.faults import of_trees as check
from logicgraph.formats.penn.reader import cut, parse, shard_of
from logicgraph.formats.penn.styles import style, with_style
from logicgraph.formats.penn.writer import trees, write

__all__ = ["Document", "check", "cut", "parse", "shard_of", "style", "trees", "with_style", "write"]
