"""Phrase trees in the brackets of the Penn Treebank."""

from logicgraph.formats.penn.documents import Document
from logicgraph.formats.penn.reader import parse, read

__all__ = ["Document", "parse", "read"]
