"""Derivation trees in the format of the LTAG-spinal treebank and its parsers (Shen 2006, 5.4.1).

An elementary tree is its anchor, or a node `type=coordination`, with the attribute `spine`.
An operation is an edge `type=dep` from the tree that it is done on. A sentence that the treebank
leaves out is one node `type=skip`.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError, Place
from logicgraph.files import File, check_utf8
from logicgraph.formats.base import (
    FileCodec,
    FileLayout,
)
from logicgraph.formats.conllu.lines import BYTE_ORDER_MARK, Lines
from logicgraph.formats.pieces import Piece, stretches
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
from logicgraph.graph.column import Column
from logicgraph.graph.shard import EDGE, GONE, NODE, Fault, Shard
from logicgraph.graph.slicing import Excerpt
from logicgraph.graph.symbols import Symbols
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
    headers: Lines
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


def cut(files: Iterable[File]) -> Iterator[Piece]:
    header = re.compile(rf"\s*{HEADER}\s*".encode())
    for file in files:
        for text in stretches(
            file, SHARD_BYTES, lambda line: 0 if header.fullmatch(line) else None
        ):
            yield Piece("spinal", [text])


def shard_of(piece: Piece, _: Report) -> Shard | None:
    ((path, data, line, _tree),) = piece.texts
    check_utf8(data, path, line)
    whole = data.decode()
    whole += "" if whole.endswith(("\n", "\r")) else "\n"  # another file may follow it
    raw = pl.Series(re.findall(r"[^\r\n]*(?:\r\n?|\n)", whole))
    text = raw.str.strip_prefix(BYTE_ORDER_MARK).str.strip_chars()
    sentences = np.maximum(np.cumsum(text.str.contains(f"^{HEADER}$").to_numpy()) - 1, 0)
    frame = pl.DataFrame({"raw": raw, "sentence": sentences})
    texts = frame.group_by("sentence", maintain_order=True).agg(pl.col("raw").str.join(""))
    lines = Lines(path, text, np.arange(len(text)) + line, sentences)
    filled = (text != "").arg_true().to_numpy()
    return _shard(lines[filled], texts["raw"]) if len(filled) else None


def _fields(lines: Lines) -> pl.DataFrame:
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


def _shard(lines: Lines, texts: pl.Series) -> Shard:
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
    rows, symbols = np.concatenate([trees, links]), Symbols()
    values = fields.select(
        "form", "label", "on", "slot", "order", type=types, xpos=xpos, spine=spine.shift(-1)
    )
    no_ends = np.zeros(len(trees) + 1, np.int32)
    shard = Shard(
        symbols,
        len(headers),
        np.repeat(np.array([GONE, NODE, EDGE], np.int8), [1, len(trees), len(links)]),
        np.concatenate([[0], graphs[rows]], dtype=np.int32),
        np.concatenate([no_ends, np.searchsorted(trees, links)], dtype=np.int32),
        np.concatenate([no_ends, targets], dtype=np.int32),
        np.arange(1, len(trees) + 1, dtype=np.int32),
        {c.name: Column(np.pad(symbols.encode(c.gather(rows)), 1)) for c in values},
        Excerpt(()),
    )
    for fault in check(shard):
        at = fault.witnesses[0]
        is_spine = (at <= len(trees)) & ("spine" in fault.cause)
        lines.refuse(mask_of(rows[at - 1] + is_spine, len(graphs)), fault.cause)
    said = pl.col("roots").gather(headers + 1).str.extract_all("[0-9]+").cast(pl.List(pl.Int32))
    lines[headers + 1].refuse(
        (fields.select(said.list.sort()).to_series() != _roots(shard)).to_numpy(),
        "this line must name the trees that are attached to no other, and only those",
    )
    return replace(shard, layout=SpinalLayout(lines[headers], texts, shard))


def _addresses(spine: str) -> list[str]:
    """The Gorn address of each node of a spine. An ill-formed spine has none."""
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
    """In the order of their numbers: the coordinations of a sentence follow its words."""
    trees = shard.nodes[shard.has_type(shard.nodes, *TREES)]
    return trees[np.lexsort([shard.has_type(trees, "coordination"), shard.graph[trees]])]


def check(shard: Shard) -> Iterator[Fault]:
    """What keeps the graphs from being derivation trees."""
    trees, adjacency = _trees(shard), shard.adjacency(("dep",))
    edges = adjacency.edges
    parents, children = shard.source[edges], shard.target[edges]

    def fault(objects: Ids, cause: str) -> Fault:
        return Fault(cause, shard.graph[objects], (objects,))

    def fits(name: str, objects: Ids, pattern: str) -> Mask:
        values = shard.strings(name, objects).fill_null("")
        return values.str.contains(f"^(?:{pattern})$").to_numpy()

    phrases = shard.nodes[shard.has_type(shard.nodes, "phrase")]
    yield fault(phrases, "LTAG-spinal holds no phrases; ltag/derive.lg makes derivations of them")
    yield fault(edges[~fits("label", edges, OPERATIONS)], "an edge is not att, adj, crd or con")
    ends = shard.has_type(parents, *TREES) & shard.has_type(children, *TREES)
    yield fault(edges[~ends], "an edge ends at a node that is no elementary tree")
    yield fault(edges[repeat_numbers([children]) > 0], "a tree is attached twice")
    yield fault(adjacency.on_cycles, "a tree is attached below itself")

    leaves = trees[~shard.has_type(trees, "coordination")]
    legible = fits("form", leaves, r"\S(?:.*\S)?") & fits("xpos", leaves, r"\S+")
    spine = shard.column("spine")
    spined = trees[spine[trees] > 0]
    sites = [(s, a) for s in np.unique(spine[spined]) for a in _addresses(shard.symbols[s] or "")]
    owners = np.array([owner for owner, _ in sites], np.int32)
    yield fault(
        spined[~np.isin(spine[spined], owners)],
        "a spine is not like a_( S ( VP VB^ ) ), b_( VP MD^ VP* ) or c_( S S S )",
    )
    anchors = shard.strings("spine", spined).str.extract(ANCHOR).replace("NONE", "-NONE-")
    yield fault(
        spined[anchors.ne_missing(shard.strings("xpos", spined)).to_numpy()],
        "the anchor of a spine is not the xpos of its word",
    )
    yield fault(leaves[~legible], "a word has no form or xpos that a line can hold")
    on = shard.column("on")[edges]
    known = [owners, shard.symbols.add_all(address for _, address in sites)]
    astray = (on > 0) & (find_rows([spine[parents], on], known) < 0)
    yield fault(edges[astray], "the spine has no node at the address that an edge is on")
    numbered = fits("slot", edges, NUMBER) & fits("order", edges, NUMBER) & (on > 0)
    bare = (shard.column("slot")[edges] == 0) & (shard.column("order")[edges] == 0)
    yield fault(edges[~numbered & ~bare], "slot and order are numbers, and need each other and on")
    mixed = fits("label", edges, "adj") & fits("spine", children, "a_.*")
    yield fault(edges[mixed], "an initial tree is adjoined")


def write(shard: Shard) -> bytes:
    for fault in check(shard):
        if len(fault.graphs):
            cause = f"this cannot be written as LTAG-spinal: {fault.cause}"
            raise CorpusError(cause, shard.layout.place(int(fault.graphs[0])))
    layout, running = shard.layout, pl.Series(np.arange(shard.graph_count)).cast(pl.String)
    names = shard.meta.get("sent_id", running)
    bodies = _bodies(shard)
    texts = names.zip_with(names.str.contains(f"^{HEADER}$").fill_null(False), running) + bodies
    if isinstance(layout, SpinalLayout):
        texts = layout.texts.zip_with(bodies == _bodies(layout.original), texts)
    return "".join(texts).encode()


def _numbers(shard: Shard) -> Ids:
    trees = _trees(shard)
    return scatter(trees, repeat_numbers([shard.graph[trees]]), shard.size)


def _per_graph(shard: Shard, objects: Ids, values: Ids | pl.Series) -> pl.Series:
    """A list of the values for each graph."""
    lists = pl.DataFrame({"graph": shard.graph[objects], "value": values}).group_by("graph").all()
    graphs = pl.DataFrame({"graph": np.arange(shard.graph_count, dtype=shard.graph.dtype)})
    return graphs.join(lists, "graph", "left", maintain_order="left")["value"].fill_null([])


def _roots(shard: Shard) -> pl.Series:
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


CODEC = FileCodec(cut=cut, parse=shard_of, check=check, write=write)
