"""Derivation trees in the format of the LTAG-spinal treebank and its parsers (Shen 2006, 5.4.1).

An elementary tree is its anchor, or a node `type=coordination`, with the attribute `spine`.
An operation is an edge `type=dep` from the tree that it is done on. A sentence that the treebank
leaves out is one node `type=skip`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
import polars as pl

from logicgraph.errors import Place
from logicgraph.files import File
from logicgraph.formats.base import (
    Counting,
    FileCodec,
    FileLayout,
)
from logicgraph.formats.faults import at, fits, having, refuse
from logicgraph.formats.lines import NumberedLines
from logicgraph.formats.pieces import BYTE_ORDER_MARK, Piece, before_line, cut_apart
from logicgraph.graph.arrays import (
    Ids,
    Mask,
    ending_in,
    find_rows,
    mask_of,
    over_subtrees,
    repeat_numbers,
    scatter,
)
from logicgraph.graph.build import Builder, blank
from logicgraph.graph.regrouping import Regrouping, SentenceEdit
from logicgraph.graph.shard import Fault, Shard
from logicgraph.report import Report

SHARD_BYTES = 6 * 2**20
NUMBER = "[0-9]{1,9}"
HEADER = rf"{NUMBER}(?:\s+{NUMBER}\s+{NUMBER})?"
OPERATIONS = "att|adj|crd|con"
LINE = (
    rf"^(?:(?<header>{HEADER})|(?<roots>skip|root(?:\s+{NUMBER})+)"
    rf"|#(?<leaf>{NUMBER})\s+(?<form>.+)|&(?<coordination>{NUMBER})"
    r"|(?<body>spine:\s*(?<spine>.+)|pos:\s*(?<xpos>\S+)|coord)"
    rf"|(?<label>{OPERATIONS})\s+[#&](?<child>{NUMBER})(?:,\s*on\s+(?<on>[0-9.]+)"
    rf"(?:,\s*slot\s+(?<slot>{NUMBER}),\s*order\s+(?<order>{NUMBER}))?)?)$"
)
ANCHOR = r"(?:^[ab]_|\s)(\S+)\^(?:\s|$)"
TREES = "word", "empty", "coordination"


@dataclass(frozen=True)
class SpinalLayout(FileLayout):
    """The first line and the whole text of each sentence, and the shard as it was read."""

    headers: NumberedLines
    texts: pl.Series
    """Each sentence as it was read."""
    original: Shard = field(repr=False)
    format = "spinal"

    def place(self, graph: int) -> Place:
        return self.headers.place(graph)

    def sources(self, shard: Shard) -> Sequence[str]:
        return [self.headers.path] * shard.graph_count

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        return {"sent_id": self.headers.text}

    def refusal(self, edit: SentenceEdit) -> str:
        if edit is SentenceEdit.SPLIT:
            return "a derivation cannot be split, since its parts would need other spines"
        return "" if edit is SentenceEdit.DISCARD else super().refusal(edit)

    def regrouped(self, regrouping: Regrouping) -> "SpinalLayout":
        sources, original = regrouping.sources, regrouping.original(self.original)
        return SpinalLayout(self.headers[sources], self.texts.gather(sources), original)


def cut(files: Iterable[File]) -> Iterator[Piece]:
    is_header = re.compile(rf"\s*{HEADER}\s*".encode()).fullmatch
    return cut_apart("spinal", files, before_line(is_header), SHARD_BYTES)


def parse(piece: Piece, _: Report) -> Shard | None:
    (stretch,) = piece.texts
    whole = stretch.decoded()
    whole += "" if whole.endswith(("\n", "\r")) else "\n"  # another file may follow it
    raw = pl.Series(re.findall(r"[^\r\n]*(?:\r\n?|\n)", whole))
    text = raw.str.strip_prefix(BYTE_ORDER_MARK).str.strip_chars()
    sentences = np.maximum(np.cumsum(text.str.contains(f"^{HEADER}$").to_numpy()) - 1, 0)
    frame = pl.DataFrame({"raw": raw, "sentence": sentences})
    texts = frame.group_by("sentence", maintain_order=True).agg(pl.col("raw").str.join(""))
    lines = NumberedLines(stretch.path, text, np.arange(len(text)) + stretch.line, sentences)
    filled = (text != "").arg_true().to_numpy()
    return _shard(lines[filled], texts["raw"]) if len(filled) else None


def _fields(lines: NumberedLines) -> pl.DataFrame:
    """The parts of each line, once it is sure that each is of a kind that may stand there."""
    fields = lines.text.str.extract_groups(LINE).struct.unnest()
    header, roots, leaf, coordination, body, operation = (
        fields[name].is_not_null().to_numpy()
        for name in ("header", "roots", "leaf", "coordination", "body", "label")
    )
    tree, skip = leaf | coordination, (lines.text == "skip").to_numpy()
    hint = 'lines are like "#3 sank", "spine: a_( VP VBD^ )" and "att #2, on 0, slot 0, order 0"'
    known = header | roots | tree | body | operation
    lines.refuse(~known, "this is no line of the LTAG-spinal format", hint=hint)
    lines.refuse(~header[:1], 'a sentence begins with its number, as "7" or "2 31 7"')
    for these, followers, cause in (
        (header, roots, '"root N" or "skip" must follow the number of a sentence'),
        (skip, header, "a skipped sentence has no more lines"),
        (roots & ~skip, tree, "an elementary tree must follow this line"),
        (tree, body, 'a line "spine: ..." must follow this one'),
        (body | operation, header | tree | operation, "the next line is out of place"),
    ):
        lines.refuse(these & ~np.roll(followers, -1), cause)
    number = pl.coalesce("leaf", "coordination", pl.when(roots="skip").then(pl.lit("0")))
    return fields.with_columns(number=number.cast(pl.Int64))


def _shard(lines: NumberedLines, texts: pl.Series) -> Shard:
    fields = _fields(lines)
    headers, trees, links = (
        fields[name].is_not_null().arg_true().to_numpy() for name in ("header", "number", "label")
    )
    graphs, numbers = lines.sentences, repeat_numbers([lines.sentences[trees]])
    lines[trees].refuse(
        fields["number"].gather(trees).to_numpy() != numbers,
        "this number is out of sequence: the trees of a sentence count from 0",
    )
    is_leaf = fields["leaf"].gather(trees).is_not_null().to_numpy()
    late = is_leaf & ~np.roll(is_leaf, 1) & (numbers > 0)
    lines[trees].refuse(late, "a word follows a coordination, and those come last")
    children = fields["child"].gather(links).cast(pl.Int64).to_numpy()
    targets = find_rows([graphs[links], children], [graphs[trees], numbers]) + 1
    lines[links].refuse(targets == 0, "the sentence has no tree of this number")

    spine, form = pl.col("spine").str.replace_all(r"\s+", " "), pl.col("form")
    xpos = pl.coalesce(spine.str.extract(ANCHOR), "xpos").replace("NONE", "-NONE-").shift(-1)
    types = (
        pl.when(pl.col("label").is_not_null()).then(pl.lit("dep"))
        .when(roots="skip").then(pl.lit("skip"))
        .when(form.is_null()).then(pl.lit("coordination"))
        .when(xpos == "-NONE-").then(pl.lit("empty"))
        .otherwise(pl.lit("word"))
    )  # fmt: skip
    values = fields.select(
        "form", "label", "on", "slot", "order", type=types, xpos=xpos, spine=spine.shift(-1)
    )
    builder, rows = Builder(blank(len(headers))), np.concatenate([trees, links])
    nodes = builder.add_nodes(graphs[trees])
    edges = builder.add_edges(np.searchsorted(trees, links), targets)
    for column in values:
        symbols = builder.symbols.encode(column.gather(rows))
        builder.write(column.name, np.append(nodes, edges), symbols)
    shard = builder.shard()

    # A spine stands on the line after that of its tree.
    for of_shard, lines_later in (_of_attachment, 0), (_of_spines, 1), (_of_lines, 0):
        for fault in of_shard(shard):
            (objects,) = fault.witnesses
            lines.refuse(mask_of(rows[objects - 1] + lines_later, len(graphs)), fault.cause)
    said = pl.col("roots").gather(headers + 1).str.extract_all("[0-9]+").cast(pl.List(pl.Int32))
    lines[headers + 1].refuse(
        (fields.select(said.list.sort()).to_series() != _roots(shard)).to_numpy(),
        "this line must name the trees that are attached to no other, and only those",
    )
    return replace(shard, layout=SpinalLayout(lines[headers], texts, shard))


@lru_cache(maxsize=4096)
def _addresses(spine: str) -> Sequence[str]:
    """The Gorn address of each node of a spine. An ill-formed spine has none.

    >>> _addresses("b_( VP MD^ VP* )"), _addresses("b_( VP MD^ )")
    (['0', '0.0', '0.1'], [])
    """
    addresses, leaves, path = [], [], [0]
    tokens = iter(spine[2:].split(" "))
    for token in tokens:
        if token != ")":
            addresses.append(".".join(map(str, path)))
        if token == "(" and next(tokens, ")") not in "()":
            path.append(0)
            continue
        if token not in "()":
            leaves.append(token[-1] if token[-1] in "^*" and token[:-1] else "")
        elif token != ")" or len(path) == 1 or not path.pop():
            return []
        path[-1] += 1
    wanted = {"a_": ["^"], "b_": ["*", "^"], "c_": [""] * len(leaves)}.get(spine[:2])
    return addresses if path == [1] and sorted(leaves) == wanted else []


def _trees(shard: Shard) -> Ids:
    """The elementary trees as they are numbered: in a sentence, coordinations follow words."""
    trees = shard.nodes[shard.has_type(shard.nodes, *TREES)]
    return trees[np.lexsort([shard.has_type(trees, "coordination"), shard.graph[trees]])]


def check(shard: Shard) -> Iterator[Fault]:
    """What keeps the graphs from being derivation trees."""
    yield from _of_attachment(shard)
    yield from _of_spines(shard)
    yield from _of_lines(shard)


def _of_attachment(shard: Shard) -> Iterator[Fault]:
    """What keeps the operations from joining the elementary trees into trees."""
    operations = shard.adjacency(("dep",))
    edges, parents, children = operations.edges, operations.sources, operations.targets
    cause = "LTAG-spinal holds no phrases; ltag/derive.lg makes derivations of them"
    yield at(shard, shard.nodes[shard.has_type(shard.nodes, "phrase")], cause)
    is_known = fits(shard, "label", edges, OPERATIONS)
    yield at(shard, edges[~is_known], "an edge is not att, adj, crd or con")
    joins_trees = shard.has_type(parents, *TREES) & shard.has_type(children, *TREES)
    yield at(shard, edges[~joins_trees], "an edge ends at a node that is no elementary tree")
    yield at(shard, edges[repeat_numbers([children]) > 0], "a tree is attached twice")
    yield at(shard, operations.on_cycles, "a tree is attached below itself")


def _of_spines(shard: Shard) -> Iterator[Fault]:
    trees = having(shard, "spine", _trees(shard))
    is_well_formed = np.isin(shard.column("spine")[trees], _sites(shard, trees)[0])
    cause = "a spine is not like a_( S ( VP VB^ ) ), b_( VP MD^ VP* ) or c_( S S S )"
    yield at(shard, trees[~is_well_formed], cause)
    anchors = shard.strings("spine", trees).str.extract(ANCHOR).replace("NONE", "-NONE-")
    differs = anchors.ne_missing(shard.strings("xpos", trees)).to_numpy()
    yield at(shard, trees[differs], "the anchor of a spine is not the xpos of its word")


def _of_lines(shard: Shard) -> Iterator[Fault]:
    """What the line of a word or of an operation cannot say."""
    trees, edges = _trees(shard), shard.adjacency(("dep",)).edges
    leaves = trees[~shard.has_type(trees, "coordination")]
    legible = fits(shard, "form", leaves, r"\S(?:.*\S)?") & fits(shard, "xpos", leaves, r"\S+")
    yield at(shard, leaves[~legible], "a word has no form or xpos that a line can hold")

    spines, on = shard.column("spine")[shard.source[edges]], shard.column("on")[edges]
    astray = (on > 0) & (find_rows([spines, on], _sites(shard, trees)) < 0)
    yield at(shard, edges[astray], "the spine has no node at the address that an edge is on")
    numbered = fits(shard, "slot", edges, NUMBER) & fits(shard, "order", edges, NUMBER) & (on > 0)
    bare = (shard.column("slot")[edges] == 0) & (shard.column("order")[edges] == 0)
    cause = "slot and order are numbers, and need each other and on"
    yield at(shard, edges[~numbered & ~bare], cause)
    is_initial = fits(shard, "spine", shard.target[edges], "a_.*")
    is_adjoined = fits(shard, "label", edges, "adj")
    yield at(shard, edges[is_initial & is_adjoined], "an initial tree is adjoined")


def _sites(shard: Shard, trees: Ids) -> tuple[Ids, Ids]:
    """The symbols of the spine and the address, for each node of each distinct spine."""
    spines = np.unique(shard.column("spine")[trees]).tolist()
    sites = [(spine, on) for spine in spines for on in _addresses(shard.symbols[spine] or "")]
    addresses = shard.symbols.add_all(address for _, address in sites)
    return np.array([spine for spine, _ in sites], np.int32), addresses


def write(shard: Shard) -> bytes:
    return "".join(_texts(shard)).encode()


def _texts(shard: Shard) -> pl.Series:
    """A sentence whose facts give the same lines as before keeps the text that it had."""
    refuse(shard, check(shard), "LTAG-spinal")
    layout, running = shard.layout, pl.Series(np.arange(shard.graph_count)).cast(pl.String)
    bodies = _bodies(shard)
    texts = running.zip_with(pl.Series(_unnumbered(shard)), shard.comment("sent_id")) + bodies
    if isinstance(layout, SpinalLayout):
        texts = layout.texts.zip_with(bodies == _bodies(layout.original), texts)
    return texts


def _unnumbered(shard: Shard) -> Mask:
    """The sentences that have no `sent_id` which can be their first line."""
    return ~shard.comment("sent_id").str.contains(f"^{HEADER}$").fill_null(False).to_numpy()


def _shifted(data: bytes, unnumbered: Mask, start: int) -> bytes:
    sentences = enumerate(unnumbered.tolist(), start)

    def header(old: re.Match[bytes]) -> bytes:
        number, is_counted = next(sentences)
        return str(number).encode() if is_counted else old[0]

    return re.sub(f"(?m)^{HEADER}$".encode(), header, data)


def _numbers(shard: Shard) -> Ids:
    """For each elementary tree, its number in its sentence."""
    trees = _trees(shard)
    return scatter(trees, repeat_numbers([shard.graph[trees]]), shard.size)


def _per_graph(shard: Shard, objects: Ids, values: Ids | pl.Series) -> pl.Series:
    """A list of the values for each graph."""
    lists = pl.DataFrame({"graph": shard.graph[objects], "value": values}).group_by("graph").all()
    graphs = pl.DataFrame({"graph": np.arange(shard.graph_count, dtype=shard.graph.dtype)})
    return graphs.join(lists, "graph", "left", maintain_order="left")["value"].fill_null([])


def _roots(shard: Shard) -> pl.Series:
    """For each graph, the numbers of the trees that are attached to no other."""
    trees = _trees(shard)
    roots = trees[shard.adjacency(("dep",)).incoming.degree(trees) == 0]
    return _per_graph(shard, roots, _numbers(shard)[roots])


def _bodies(shard: Shard) -> pl.Series:
    """The text of each sentence, from the end of its first line."""
    trees, edges, numbers = _trees(shard), shard.adjacency(("dep",)).edges, _numbers(shard)
    parents, children = shard.source[edges], shard.target[edges]

    def lines(objects: Ids, numbered: Ids, line: pl.Expr) -> pl.Series:
        names = "type", "form", "xpos", "spine", "label", "on", "slot", "order"
        frame = pl.DataFrame({name: shard.strings(name, objects) for name in names})
        return frame.with_columns(number=numbers[numbered]).select(line).to_series()

    is_leaf = pl.col("type") != "coordination"
    opening = pl.when(is_leaf).then(pl.format("#{} {}\n", "number", "form"))
    body = pl.coalesce(
        pl.format("spine: {}\n", "spine"), pl.format("pos: {}\n", "xpos"), pl.lit("coord\n")
    )
    parts = pl.format(", on {}", "on"), pl.format(", slot {}, order {}", "slot", "order")
    link = pl.concat_str(pl.format("{} #{}", "label", "number"), *parts, ignore_nulls=True) + "\n"
    text = lines(trees, trees, opening.otherwise(pl.format("&{}\n", "number")) + body)
    text = pl.concat([text, lines(edges, children, link)])
    # A coordination has no place among the words, so its first word stands in for it.
    first = over_subtrees(scatter(children, parents, shard.size), numbers, np.minimum)
    owners = np.concatenate([trees, parents])
    places = ending_in(first, -1)[np.concatenate([np.full(len(trees), -1), children])]
    order = np.lexsort([places, numbers[owners]])
    roots = _roots(shard).cast(pl.List(pl.String)).list.join(" ")
    rest = _per_graph(shard, owners[order], text.gather(order)).list.join("")
    return ("\nroot " + roots).replace("\nroot ", "\nskip") + "\n" + rest + "\n"


CODEC = FileCodec(
    cut=cut,
    parse=parse,
    check=check,
    write=write,
    texts=_texts,
    counting=Counting(_unnumbered, _shifted),
)
