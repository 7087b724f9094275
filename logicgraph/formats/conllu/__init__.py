"""CoNLL-U, CoNLL-U Plus and CoNLL-X."""

from logicgraph.formats.base import FileCodec
from logicgraph.formats.conllu.comments import inherit, last_comment
from logicgraph.formats.conllu.conversion import check
from logicgraph.formats.conllu.headers import OneHeader
from logicgraph.formats.conllu.lines import cut
from logicgraph.formats.conllu.reader import parse
from logicgraph.formats.conllu.writer import write, write_conllu, write_conllup, write_conllx

__all__ = ["CODEC", "check", "cut", "inherit", "last_comment", "parse", "write"]

CODEC = FileCodec(
    cut=cut,
    parse=parse,
    check=check,
    needs_words=True,
    write=write,
    last_comment=last_comment,
    inherit=inherit,
    fitter=OneHeader,
    dialects={"conllu": write_conllu, "conllup": write_conllup, "conllx": write_conllx},
)
