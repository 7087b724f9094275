"""Phrase trees in the brackets of the Penn Treebank."""

from logicgraph.formats.base import FileCodec, Styles
from logicgraph.formats.penn.documents import document
from logicgraph.formats.penn.faults import of_trees as check
from logicgraph.formats.penn.reader import cut, parse, read_trees
from logicgraph.formats.penn.styles import style, with_style
from logicgraph.formats.penn.writer import confirm, trees, write, write_apart

__all__ = ["CODEC", "check", "document", "read_trees", "style", "trees", "with_style", "write"]

CODEC = FileCodec(
    cut=cut,
    parse=parse,
    check=check,
    styles=Styles(style, with_style),
    confirm=confirm,
    write=write,
    texts=trees,
    write_apart=write_apart,
)
