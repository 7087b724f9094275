"""CoNLL-U and CoNLL-X."""

from logicgraph.formats.base import FileCodec
from logicgraph.formats.conllu.conversion import check
from logicgraph.formats.conllu.lines import cut
from logicgraph.formats.conllu.reader import parse
from logicgraph.formats.conllu.writer import write, write_conllu, write_conllx

__all__ = ["CODEC", "check", "cut", "parse", "write"]

CODEC = FileCodec(
    cut=cut,
    parse=parse,
    check=check,
    write=write,
    dialects={"conllu": write_conllu, "conllx": write_conllx},
)
