"""Universal Propositions: dependencies, a column of rolesets, and then one for each predicate.

CoNLL-2009 differs only in the columns before the rolesets.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError, Place
from logicgraph.files import File
from logicgraph.formats import conllu
from logicgraph.formats.base import Bequest, FileCodec, FileLayout
from logicgraph.formats.conllu import reader, writer
from logicgraph.formats.conllu.fields import FIELDS, NOTHING, REST, TEN_COLUMNS, Columns
from logicgraph.formats.conllu.layout import ConlluLayout
from logicgraph.formats.conllu.remainder import Remainder, remainder_of
from logicgraph.formats.faults import at, lacking_or_matching, matching, refuse, unheld
from logicgraph.formats.pieces import Piece
from logicgraph.formats.roles import faults, layer
from logicgraph.graph.arrays import Ids, ranges
from logicgraph.graph.build import Builder
from logicgraph.graph.changes import Changes
from logicgraph.graph.regrouping import Regrouping, SentenceEdit
from logicgraph.graph.shard import Fault, Shard
from logicgraph.report import Report

ROLESET = r"^\S*\p{L}\S*\.([0-9]+|[A-Za-z]{2})$"
TARGET_LABELS = ["V", "C-V"]
HELD = ("type", "label", "lemma", "roleset", "start", "end")
NODE_LINE, RANGE_LINE = r"^[0-9.]+\t", r"^[0-9]+-[0-9]+\t"
MARK = "Y"


@dataclass(frozen=True)
class Dialect:
    """The columns that stand before the rolesets."""

    format: str
    columns: Columns
    is_marked: bool
    """Whether a `Y` before its roleset marks a predicate. If not, a `V` among its roles does."""

    def is_shown_by(self, data: bytes) -> bool:
        """Whether some word has the mark in the place that this dialect has for it."""
        cells = len(self.columns.names) - 1
        return bool(re.search(rb"(?m)^[0-9]+(?:\t[^\t\n]*+){%d}\tY(?:\t|$)" % cells, data))


ENGLISH = Dialect("up", TEN_COLUMNS, is_marked=False)
OTHER_LANGUAGES = Dialect("up", Columns(FIELDS[:8]), is_marked=True)
_NAMES_2009 = "ID FORM LEMMA PLEMMA XPOS PPOS FEATS PFEAT HEAD PHEAD DEPREL PDEPREL"
CONLL_2009 = Dialect("conll2009", Columns(tuple(_NAMES_2009.split())), is_marked=True)


@dataclass(frozen=True)
class UniversalLayout(FileLayout):
    """The layout of the columns of syntax, and the shard as it was read with its roles."""

    dialect: Dialect
    base: ConlluLayout
    original: Shard = field(repr=False)

    @property
    def format(self) -> str:
        return self.dialect.format

    def remainder(self, shard: Shard) -> Remainder:
        return self.base.remainder(shard)

    def place(self, graph: int) -> Place:
        return self.base.place(graph)

    def sources(self, shard: Shard) -> Sequence[str]:
        return self.base.sources(shard)

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        return self.base.meta(shard)

    def refusal(self, edit: SentenceEdit) -> str:
        return ""

    def regrouped(self, regrouping: Regrouping) -> "UniversalLayout":
        base, original = self.base.regrouped(regrouping), regrouping.original(self.original)
        return replace(self, base=base, original=original)

    def bequest(self) -> Bequest | None:
        return self.base.bequest()

    def faults(self, shard: Shard) -> Iterator[Fault]:
        yield from self.base.faults(layer.syntax_of(shard))
        yield from of_roles(shard, self.dialect)
        objects = np.append(layer.layer_nodes(shard), layer.layer_edges(shard))
        yield from unheld(shard, objects, HELD, "a column of roles")


def cut(files: Iterable[File]) -> Iterator[Piece]:
    """A file whose further columns hold something else is plain CoNLL-U."""
    for file in files:
        yield from in_their_dialect(conllu.cut([file]))


def in_their_dialect(pieces: Iterable[Piece]) -> Iterator[Piece]:
    """The pieces of a CoNLL file, in the format that the first with words shows."""
    first = None
    for piece in pieces:
        first = first or _recognised(piece)
        if first:
            settings = piece.settings if first.format == "conllu" else first.settings
            yield replace(piece, format=first.format, settings=settings)


def _recognised(piece: Piece) -> Piece | None:
    """The piece with the format and settings that its words show, or None if it has none."""
    if "columns" in piece.settings:  # a header names them
        return piece
    if OTHER_LANGUAGES.is_shown_by(piece.texts[0].data):
        return replace(piece, format="up", settings={"is_marked": True})
    if not (shard := piece.shard(Report())):
        return None
    rolesets = _first(_further_cells(shard)).drop_nulls()
    if 2 * rolesets.str.contains(ROLESET).sum() > len(rolesets):
        return replace(piece, format="up")
    is_unparsed_2009 = not len(rolesets) and CONLL_2009.is_shown_by(piece.texts[0].data)
    return replace(piece, format=CONLL_2009.format) if is_unparsed_2009 else piece


def parse(piece: Piece, _: Report) -> Shard | None:
    return parse_dialect(piece, OTHER_LANGUAGES if piece.settings.get("is_marked") else ENGLISH)


def parse_dialect(piece: Piece, dialect: Dialect) -> Shard | None:
    syntax = reader.parse_columns(piece, dialect.columns)
    return syntax and _with_roles(syntax, dialect)


def _further_cells(shard: Shard) -> pl.Series:
    """For each node, a list of the cells that follow those of syntax."""
    assert isinstance(shard.layout, ConlluLayout)
    rest = shard.layout.columns.split(shard.layout.node_lines)[REST]
    return rest.scatter(0, None).str.strip_chars_end().fill_null("").str.split("\t")


def _first(cells: pl.Series) -> pl.Series:
    return cells.list.first().replace([NOTHING, ""], None)


def _with_roles(syntax: Shard, dialect: Dialect) -> Shard:
    assert isinstance(syntax.layout, ConlluLayout)
    nodes = syntax.nodes[~syntax.has_type(syntax.nodes, "root")]
    cells, is_predicate = _further_cells(syntax).gather(nodes), np.zeros(len(nodes), bool)
    if dialect.is_marked:
        marks, cells = _first(cells).fill_null(NOTHING), cells.list.slice(1)
        is_predicate = (marks == MARK).to_numpy()
        if (wrong := ~is_predicate & (marks != NOTHING).to_numpy()).any():
            what = f'"{marks[int(wrong.argmax())]}" for Y or _ before the columns'
            raise _misfit(syntax, nodes[wrong.argmax()], what)
    is_predicate = is_predicate | _first(cells).is_not_null().to_numpy()
    words, rolesets = nodes[is_predicate], _first(cells).filter(is_predicate)
    graphs, widths = syntax.graph[words], (cells.list.len().to_numpy().astype(int) - 1).clip(0)
    counts = np.bincount(graphs, minlength=syntax.graph_count)[syntax.graph[nodes]]
    if (wrong := (widths > 0) & (counts > 0) & (widths != counts)).any():
        row = wrong.argmax()
        raise _misfit(syntax, nodes[row], f"{counts[row]} predicates, but {widths[row]} columns")

    lemmas = rolesets.str.extract(r"^(.*)\.[^.]*$").fill_null(syntax.strings("lemma", words))
    builder = Builder(syntax)
    predicates = builder.add_nodes(graphs, type="predicate", lemma=lemmas, roleset=rolesets)
    builder.add_edges(predicates, words, type="target")
    rows, owners = ranges(np.searchsorted(graphs, syntax.graph[nodes]), widths)
    labels = cells.filter(widths > 0).list.slice(1).explode()
    table = pl.DataFrame({"row": rows, "owner": owners, "label": labels})
    table = table.filter(~pl.col("label").is_in([NOTHING, ""]))
    table = table.with_columns(pl.col("label").str.split("|")).explode("label")
    rows, owners = table["row"].to_numpy(), table["owner"].to_numpy()
    if (orphans := rows[counts[rows] == 0]).size:
        raise _misfit(syntax, nodes[orphans[0]], "no predicate, but a column")
    is_target = table["label"].is_in([] if dialect.is_marked else TARGET_LABELS)
    edges = table.select(
        pl.when(~is_target).then("label"),
        type=pl.when(is_target).then(pl.lit("cotarget")).otherwise(pl.lit("role")),
    )
    kept = ~(is_target.to_numpy() & (nodes[rows] == words[owners]))
    builder.add_edges(predicates[owners[kept]], nodes[rows[kept]], **edges.filter(kept).to_dict())
    shard = builder.shard()
    return replace(shard, layout=UniversalLayout(dialect, syntax.layout, shard))


def _misfit(shard: Shard, node: int, what: str) -> CorpusError:
    word = f'the word "{shard.strings("form", np.array([node])).item()}"'
    cause = f"this sentence has {what} of roles in the line of {word}"
    return CorpusError(cause, shard.layout.place(int(shard.graph[node])))


def check(shard: Shard) -> Iterator[Fault]:
    yield from conllu.check(shard)
    yield from of_roles(shard, _dialect_for(shard))


def of_roles(shard: Shard, dialect: Dialect) -> Iterator[Fault]:
    yield from faults.of_layer(shard)
    roles, predicates = shard.adjacency(("role",)).edges, layer.predicate_table(shard)
    cause = "a role leads to a phrase, and this format has roles only for words"
    yield at(shard, roles[~shard.has_type(shard.target[roles], "word", "empty")], cause)
    yield at(shard, matching(shard, "label", roles, r"[\s|]"), "a role holds a space or |")
    yield faults.reserved(shard, "^_$" if dialect.is_marked else r"^((C-)?V|_)$")
    shared = predicates.filter(pl.col("node").is_duplicated())["predicate"].to_numpy()
    yield at(shard, shared, "two predicates have one word")
    unfit = matching if dialect.is_marked else lacking_or_matching
    unnamed = unfit(shard, "roleset", predicates["predicate"].to_numpy(), faults.NO_CELL)
    yield at(shard, unnamed, "a predicate has no roleset, or one with a space")


def write(shard: Shard) -> bytes:
    layout = shard.layout
    if isinstance(layout, UniversalLayout) and layout.format == "up":
        return writer.to_bytes(*lines(shard, layout.dialect))
    refuse(shard, check(shard), "Universal Propositions")
    return writer.to_bytes(*lines(shard, _dialect_for(shard)))


def sentences_in(written: bytes) -> list[str]:
    """The lines of each sentence, with the empty one that ends it."""
    return re.split(r"(?<=\n\n)(?=.)", written.decode())


def _dialect_for(shard: Shard) -> Dialect:
    """English has room for more, but graphs go back to the columns that they came from."""
    is_other = remainder_of(shard).columns.names == OTHER_LANGUAGES.columns.names
    return OTHER_LANGUAGES if is_other else ENGLISH


def lines(shard: Shard, dialect: Dialect) -> tuple[pl.Series, Ids]:
    """The lines that are not blank, and the sentence of each."""
    layout, syntax = shard.layout, layer.syntax_of(shard)
    changed = np.ones(shard.graph_count, bool)
    if isinstance(layout, UniversalLayout) and layout.dialect == dialect:
        syntax = replace(syntax, layout=layout.base)
        changes = Changes(layout.original, shard)
        stale = np.flatnonzero(layer.changed_predicates(changes, HELD[2:]))
        stale = stale[shard.has_type(stale, "predicate") | (stale >= layout.original.size)]
        changed = changes.graphs_of(stale) | changes.graphs_of(changes.displaced_words())
        changed |= changes.split() | changes.graphs_of(writer.joined_on(layout.original))
    text, graphs = writer.lines(syntax, dialect.columns)
    nodes = layer.layer_nodes(shard, ("word", "empty"))
    stale = np.flatnonzero(changed[shard.graph[nodes]])
    rows = text.str.contains(NODE_LINE).arg_true().gather(stale)
    text = _continued(text, rows, _columns(shard, nodes[stale], dialect), dialect)
    if dialect.is_marked:
        rows = (text.str.contains(RANGE_LINE) & pl.Series(changed[graphs])).arg_true()
        predicates = shard.graph[layer.predicate_table(shard)["predicate"].to_numpy()]
        widths = np.bincount(predicates, minlength=shard.graph_count)[graphs[rows.to_numpy()]] + 2
        blank = pl.Series(
            ["\t".join(NOTHING * width) for width in widths.tolist()], dtype=pl.String
        )
        text = _continued(text, rows, blank, dialect)
    return text, graphs


def _continued(text: pl.Series, rows: pl.Series, rest: pl.Series, dialect: Dialect) -> pl.Series:
    """The lines, of which some have other cells after those of syntax."""
    cells = dialect.columns.split(text.gather(rows)).with_columns(rest.alias(REST))
    return text.scatter(rows, dialect.columns.join(cells))


def _columns(shard: Shard, nodes: Ids, dialect: Dialect) -> pl.Series:
    """For each node its roleset, and its role for each predicate of its sentence."""
    words = pl.DataFrame({"node": nodes, "graph": shard.graph[nodes]}).cast(pl.Int32)
    predicates = layer.predicate_table(shard, "roleset").with_columns(mark=pl.lit(MARK))
    label = pl.col("type").replace_strict(
        {"target": "V", "cotarget": "C-V"}, default=pl.col("label")
    )
    edges = layer.edge_table(
        shard, ("role",) if dialect.is_marked else ("target", "cotarget", "role")
    )
    labels = edges.group_by("predicate", "node").agg(label=label.sort().str.join("|"))
    roles = (
        words.join(predicates[["graph", "predicate"]], on="graph", maintain_order="left_right")
        .join(labels, on=["predicate", "node"], how="left", maintain_order="left")
        .group_by("node")
        .agg(pl.col("label").fill_null(NOTHING).str.join("\t"))
    )
    for table in predicates[["node", "mark", "roleset"]], roles:
        words = words.join(table, on="node", how="left", maintain_order="left")
    mark, roleset = (pl.col(name).fill_null(NOTHING) for name in ("mark", "roleset"))
    cells = (
        [mark, roleset, "label"] if dialect.is_marked else [roleset, pl.col("label").fill_null("")]
    )
    return words.select(pl.concat_str(cells, separator="\t", ignore_nulls=True)).to_series()


CODEC = FileCodec(
    cut=cut,
    parse=parse,
    check=check,
    needs_words=True,
    write=write,
    texts=lambda shard: sentences_in(write(shard)),
    last_comment=conllu.last_comment,
    inherit=conllu.inherit,
)
