"""PropBank's pointer files, with the trees that they point into."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar

import numpy as np
import polars as pl

from logicgraph.errors import CorpusError, FileError, Place
from logicgraph.files import File, stem
from logicgraph.formats import FORMATS, penn
from logicgraph.formats.base import (
    FolderCodec,
    FolderFile,
    sources_of,
)
from logicgraph.formats.faults import refuse, unheld
from logicgraph.formats.penn.documents import SHARD_BYTES
from logicgraph.formats.penn.faults import of_the_rest
from logicgraph.formats.penn.layout import LayoutOverTrees, PennLayout
from logicgraph.formats.pieces import Piece, Text, packed
from logicgraph.formats.roles import layer, pointer_writer, prefixes
from logicgraph.graph.arrays import Ids, Mask, ending_in, repeat_numbers, run_starts
from logicgraph.graph.build import Builder
from logicgraph.graph.changes import Changes
from logicgraph.graph.regrouping import Regrouping, SentenceEdit
from logicgraph.graph.shard import GONE, Fault, Shard
from logicgraph.report import Report

PROPOSITION = (
    r"^\ufeff?\s*(?:(?<path>\S*[^0-9\s]\S*)\s+)?(?<tree>[0-9]{1,9})\s+(?<leaf>[0-9]{1,9})\s+"
    r"(?<annotator>\S+)\s+(?:(?<lemma>\S+)\s+)?(?<roleset>\S+\.\S+)\s+(?<aspects>[^\s:]+)"
    r"(?<arguments>(?:\s+\S+)*)\s*$"
)
AROUND_TREE_NUMBER = r"^(?<before>\ufeff?\s*(?:\S*[^0-9\s]\S*\s+)?)[0-9]+(?<after>(?s).*)"
POINTER = r"[0-9]{1,9}:[0-9]{1,9}"
ARGUMENT = rf"^(?<pointers>{POINTER}(?:[*,;]{POINTER})*)-(?<label>.+)$"
HELD = ("type", "label", "lemma", "roleset", "start", "end", "chain", "preposition")


@dataclass(frozen=True)
class PointerLayout(LayoutOverTrees):
    """The files of trees, the lines that point into them, and the shard as it was read."""

    format: ClassVar[str] = "propbank"

    paths: Sequence[str]
    """The pointer file of each document."""
    lines: pl.DataFrame = field(repr=False)
    """The `document` and `text` of each, and of a proposition its fields and `predicate`."""
    original: Shard = field(repr=False)

    def faults(self, shard: Shard) -> Iterator[Fault]:
        yield from penn.check(shard)
        yield from of_the_rest(layer.syntax_of(shard))
        yield from pointer_writer.faults_of(shard, self.original)
        objects = np.append(layer.layer_nodes(shard), layer.layer_edges(shard))
        yield from unheld(shard, objects, HELD, "a pointer file")

    def refusal(self, edit: SentenceEdit) -> str:
        if edit is SentenceEdit.SPLIT:
            return "a tree that a pointer file points into cannot be split"
        return self.trees.refusal(edit)

    def regrouped(self, regrouping: Regrouping) -> "PointerLayout":
        trees, original = self.trees.regrouped(regrouping), regrouping.original(self.original)
        lines = _renumbered(self.lines, original, repeat_numbers([trees.document]))
        return replace(self, trees=trees, lines=lines, original=original)


def _renumbered(lines: pl.DataFrame, original: Shard, numbers: Ids) -> pl.DataFrame:
    """The lines of the propositions that are left, each with the number that its tree has now."""
    predicates = lines["predicate"].fill_null(0).to_numpy()
    is_left = original.kind[predicates] != GONE
    number = pl.Series(ending_in(numbers, 0)[np.where(is_left, original.graph[predicates], -1)])
    parts = pl.col("text").str.extract_groups(AROUND_TREE_NUMBER).struct
    new = pl.concat_str(parts.field("before"), number, parts.field("after"))
    text = pl.when(pl.col("tree").cast(int) != number).then(new).otherwise("text")
    lines = lines.with_columns(text=text, tree=number.cast(pl.String))
    return lines.filter(is_left | (predicates == 0))


def cut(files: Iterable[File]) -> Iterator[Piece]:
    return packed("propbank", map(_with_trees, files), SHARD_BYTES)


def _with_trees(file: File) -> tuple[Text, Text]:
    trees = next(filter(None, map(file.beside, FORMATS["propbank"].claims)), None)
    if trees is None:
        hint = f"put them beside it, as {Path(stem(file.path)).name}.mrg"
        raise FileError(f"{file.path}: the trees that it points into are missing", hint=hint)
    return Text.of(file), Text.of(trees)


def parse(piece: Piece, _: Report) -> Shard:
    documents = [penn.document(trees) for trees in piece.texts[1::2]]
    return _PointerReader(piece.texts[::2], documents).shard()


class _PointerReader:
    """Reads the propositions of some pointer files, and adds them to the trees of those files."""

    def __init__(self, files: Sequence[Text], documents: Sequence[Text]) -> None:
        self.paths, self.trees = [file.path for file in files], penn.read_trees(documents)
        texts = pl.DataFrame({"text": [file.data.decode() for file in files]}).with_row_index(
            "document"
        )
        lines = texts.with_columns(pl.col("text").str.extract_all(r"[^\n]*\n|[^\n]+"))
        self.lines = lines.explode("text").drop_nulls().with_row_index("row")
        self.lines = self.lines.with_columns(
            pl.col("text").str.extract_groups(PROPOSITION).struct.unnest(),
            line=pl.int_range(1, pl.len() + 1).over("document"),
        )

    def refuse(
        self, table: pl.DataFrame, wrong: Mask | pl.Series, cause: str, culprit: str
    ) -> None:
        """An error at the first wrong row. Braces in the cause name its columns."""
        if wrong.any():
            row = table.row(int(np.argmax(wrong)), named=True)
            line = self.lines.row(row["row"], named=True)
            found = f" {line['text']}".replace("*", " ").find(f" {row[culprit]}") + 1
            place = Place(self.paths[line["document"]], line["line"], line["text"].rstrip())
            place = replace(place, column=found, width=len(str(row[culprit])))
            raise CorpusError(cause.format(**line | row), place)

    def shard(self) -> Shard:
        assert isinstance(self.trees.layout, PennLayout)
        found = self._propositions(self.trees.layout.document)
        lemma = pl.col("lemma").str.replace(r"-[anvj]$", "")
        attributes = found.select(
            "roleset",
            type=pl.lit("predicate"),
            lemma=lemma.fill_null(pl.col("roleset").str.replace(r"\.[^.]*$", "")),
        )
        shard, predicates = layer.add_nodes(self.trees, found["graph"].to_numpy(), attributes)
        found = found.with_columns(predicate=predicates)
        words = self._nodes(found.with_columns(pointer=pl.col("leaf") + ":0"), "leaf")
        self.refuse(found, ~shard.has_type(words, "word"), "leaf {leaf} is no word", "leaf")
        shard = layer.add_word_edges(shard, predicates, shard.order.start(words), "target")
        shard = _add_arguments(shard, self._members(found.with_columns(word=words)))
        lines = self.lines.join(found[["row", "predicate"]], "row", "left", maintain_order="left")
        return replace(shard, layout=PointerLayout(self.trees.layout, self.paths, lines, shard))

    def _propositions(self, documents: Ids) -> pl.DataFrame:
        found = self.lines.filter(pl.col("text").str.contains(r"[^\s\ufeff]"))
        cause = "expected a line like: wsj_0001.mrg 0 8 gold join join.01 ----- 0:2-ARG0 8:0-rel"
        self.refuse(found, found["tree"].is_null(), cause, "tree")
        strange = found.select(pl.col("path") != pl.col("path").first().over("document"))
        cause = "this points into another file than the first line; each needs a .prop of its own"
        self.refuse(found, strange.to_series().fill_null(False), cause, "path")
        numbers = found["document"].to_numpy()
        firsts, ends = (np.searchsorted(documents, numbers, side) for side in ("left", "right"))
        found = found.with_columns(graph=firsts + found["tree"].cast(int), count=ends - firsts)
        cause = "there is no tree {tree}: the file of trees has {count}, counted from 0"
        self.refuse(found, found["graph"].to_numpy() >= ends, cause, "tree")
        return found

    def _members(self, found: pl.DataFrame) -> pl.DataFrame:
        """A row for each pointer. Those of one argument have one `chain`."""
        arguments = (
            found.select("row", "graph", "predicate", "word", "arguments")
            .with_columns(pl.col("arguments").str.extract_all(r"\S+"))
            .explode("arguments")
            .drop_nulls()
            .with_columns(
                pl.col("arguments").str.extract_groups(ARGUMENT).struct.unnest(),
                chain=pl.int_range(1, pl.len() + 1).over("row"),
            )
        )
        cause = '"{arguments}" is not like 0:2-ARG0 or 3:1*7:0,9:1-ARG1'
        self.refuse(arguments, arguments["label"].is_null(), cause, "arguments")
        parts = pl.col("label").str.extract_groups(pointer_writer.WITH_PREPOSITION).struct
        arguments = arguments.with_columns(
            label=parts.field("label").fill_null(pl.col("label")),
            preposition=parts.field("preposition"),
        )
        pointer = pl.col("pointers").str.extract_all(POINTER)
        members = arguments.with_columns(pointer=pointer).explode("pointer")
        nodes = self._nodes(members, "pointer")
        return members.select("predicate", "word", "chain", "label", "preposition", node=nodes)

    def _nodes(self, table: pl.DataFrame, culprit: str) -> Ids:
        """The node of each `pointer`: `3:1` is one step above leaf 3."""
        trees, graphs = self.trees, table["graph"].to_numpy()
        parts = table["pointer"].str.splitn(":", 2).struct.unnest().cast(pl.Int64)
        numbers, heights = (column.to_numpy() for column in parts)
        leaves = layer.layer_nodes(trees, ("word", "empty"))
        firsts, ends = (np.searchsorted(trees.graph[leaves], graphs + n) for n in (0, 1))
        cause = "{pointer} leads outside tree {tree}, which has {count} leaves, counted from 0"
        self.refuse(
            table.with_columns(count=ends - firsts), firsts + numbers >= ends, cause, culprit
        )
        nodes, parents = leaves[firsts + numbers], trees.parents
        for height in range(heights.max(initial=0)):
            nodes = np.where(heights > height, parents[nodes], nodes)
            self.refuse(table, nodes == 0, "{pointer} leads above the top of tree {tree}", culprit)
        return np.asarray(nodes)


def _add_arguments(shard: Shard, members: pl.DataFrame) -> Shard:
    nodes = members["node"].to_numpy()
    members = members.with_columns(
        start=shard.order.start(nodes),
        end=shard.order.end(nodes),
        is_relative=shard.strings("label", nodes).str.starts_with("WH").fill_null(False),
    )
    is_rel, is_link = pl.col("label") == "rel", pl.col("label").str.starts_with("LINK")
    is_overt = pl.col("start") < pl.col("end")
    rels = members.filter(is_rel & is_overt).with_columns(start=pl.int_ranges("start", "end"))
    rels = rels.explode("start").unique(["predicate", "start"], maintain_order=True)
    rels = rels.filter(rels["start"] != shard.order.start(rels["word"].to_numpy()))
    shard = layer.add_word_edges(shard, *layer.columns(rels, "predicate", "start"), "cotarget")
    builder = Builder(shard)
    for type, rows in ("link", is_link), ("trace", ~is_link & ~is_overt):
        edges = members.filter(rows)
        ends = layer.columns(edges, "predicate", "node")
        builder.add_edges(*ends, type=type, **edges[["label", "chain", "preposition"]].to_dict())
    overt = _parted(members.filter(~is_link & is_overt), is_rel)
    return layer.add_roles(builder.shard(), _stretches(overt.filter(~is_rel & is_overt)))


def _parted(members: pl.DataFrame, is_rel: pl.Expr) -> pl.DataFrame:
    """Speech that holds its own predicate, as in `Rain, she said, is due`, goes around it."""
    word = pl.col("start").filter(is_rel).min().over("predicate")
    members = members.with_columns(
        holds=~is_rel & (pl.col("start") <= word) & (word < pl.col("end"))
    )
    low, high = (
        pl.col(name).filter(pl.col("holds")).first().over("predicate") for name in ("start", "end")
    )
    members = members.with_columns(
        inner=~pl.col("holds") & pl.col("start").is_between(low, high, closed="left")
    )
    before = pl.col("start").filter(pl.col("inner")).min().over("predicate")
    after = pl.col("end").filter(pl.col("inner")).max().over("predicate")
    parts = [members.with_columns(end=before), members.with_columns(start=after)]
    holds = pl.col("holds").fill_null(False)
    return pl.concat([members.filter(~holds), *(part.filter(holds) for part in parts)])


def _stretches(members: pl.DataFrame) -> pl.DataFrame:
    """The roles as column files have them: R- for a relative pronoun, and C- after a gap."""
    argument = ["predicate", "chain"]
    refers = pl.col("is_relative") & (pl.col("start") >= pl.min("end").over(argument))
    label = pl.when(refers).then("R-" + pl.col("label")).otherwise("label").alias("label")
    keys = [*argument, "label"]
    members = members.with_columns(label).sort(*keys, "start")
    reach = pl.col("end").cum_max().shift().over(keys)
    members = members.with_columns(piece=(pl.col("start") > reach).fill_null(True).cum_sum())
    pieces = members.group_by(*keys, "piece", maintain_order=True).agg(
        pl.min("start"), pl.max("end"), pl.first("preposition")
    )
    goes_on = ~pl.struct(keys).is_first_distinct()
    label = pl.when(goes_on).then("C-" + pl.col("label")).otherwise("label").alias("label")
    return pieces.drop("piece").with_columns(label)


def check(shard: Shard) -> Iterator[Fault]:
    yield from penn.check(shard)
    yield from pointer_writer.faults_of(shard, None)


def write_files(shard: Shard) -> Iterator[FolderFile]:
    layout = shard.layout
    if isinstance(layout, PointerLayout):
        documents, trees = layout.trees.document, penn.trees(shard, layout.trees)
        sources = [document.path for document in layout.trees.documents]
        names = list(zip(layout.paths, sources, strict=True))
        lines = pointer_writer.lines(shard, documents, layout.lines, layout.original)
    else:
        refuse(shard, check(shard), "PropBank pointers")
        paths = pl.Series(sources_of(shard))
        stems = paths.replace({path: stem(path) for path in paths.unique()})
        folders = paths.replace({path: str(Path(path).parent) for path in paths.unique()})
        titles = shard.meta.get("document", stems).fill_null(stems).str.replace_all(r"[/\\]", "_")
        is_first = run_starts(titles.to_numpy()) | run_starts(folders.to_numpy())
        sources = paths.filter(is_first).to_list()
        documents, trees = np.cumsum(is_first) - 1, penn.trees(shard, None)
        names = [(f"{title}.prop", f"{title}.mrg") for title in titles.filter(is_first)]
        lines = pointer_writer.lines(shard, documents)
    remains = layout.trees.remains() if isinstance(layout, PointerLayout) else ()
    without_trees = {source: text for _, source, text in remains}
    tables = lines, pl.DataFrame({"document": documents, "text": trees})
    for side, table in enumerate(tables):
        texts = dict(table.group_by("document").agg(pl.col("text").str.join("")).rows())
        for number, (source, pair) in enumerate(zip(sources, names, strict=True)):
            text = texts.get(number, without_trees.get(pair[side], ""))
            yield FolderFile(source, Path(pair[side]).name, text.encode())


def losses(shard: Shard) -> dict[str, int]:
    """Pointers have no R- and C-. Those that do not follow from the tree again are lost."""
    layout = shard.layout
    if not isinstance(layout, PointerLayout) or Changes(layout.original, shard).is_untouched:
        return {}
    texts = [Text(file.name, file.data) for file in write_files(shard)]
    count = len(layout.paths)
    again = _PointerReader(texts[:count], list(map(penn.document, texts[count:]))).shard()
    return {prefixes.CHANGED: prefixes.count_changed(shard, again)}


CODEC = FolderCodec(cut=cut, parse=parse, check=check, write=write_files, losses=losses)
