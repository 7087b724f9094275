"""CoNLL-2009: gold and predicted dependencies, with roles as in Universal Propositions."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from logicgraph.files import File
from logicgraph.formats import conllu
from logicgraph.formats.base import FileCodec
from logicgraph.formats.conllu.writer import to_bytes
from logicgraph.formats.faults import at, refuse
from logicgraph.formats.pieces import Piece
from logicgraph.formats.roles import universal
from logicgraph.formats.roles.universal import CONLL_2009
from logicgraph.graph.shard import Fault, Shard
from logicgraph.report import Report


def cut(files: Iterable[File]) -> Iterator[Piece]:
    return (replace(piece, format=CONLL_2009.format) for piece in conllu.cut(files))


def parse(piece: Piece, _: Report) -> Shard | None:
    return universal.parse_dialect(piece, CONLL_2009)


def check(shard: Shard) -> Iterator[Fault]:
    yield from conllu.check(shard)
    yield from universal.of_roles(shard, CONLL_2009)
    roles = shard.adjacency(("role",)).edges
    yield at(
        shard, roles[shard.has_type(shard.target[roles], "empty")], "a role is on an empty node"
    )


def write(shard: Shard) -> bytes:
    layout = shard.layout
    if isinstance(layout, universal.UniversalLayout) and layout.dialect == CONLL_2009:
        return to_bytes(*universal.lines(shard, CONLL_2009))
    refuse(shard, check(shard), "CoNLL-2009")
    text, graphs = universal.lines(shard, CONLL_2009)
    is_word = text.str.contains(r"^[0-9]+\t")
    return to_bytes(text.filter(is_word), graphs[is_word.to_numpy()])


CODEC = FileCodec(
    cut=cut,
    parse=parse,
    check=check,
    needs_words=True,
    write=write,
    texts=lambda shard: universal.sentences_in(write(shard)),
    last_comment=conllu.last_comment,
    inherit=conllu.inherit,
)
