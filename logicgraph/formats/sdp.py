"""Semantic dependencies in the columns of SemEval 2015, and of 2014, which has no frames.

A word has a line. After its own cells comes one for each predicate of the sentence, with the label
of the edge from that predicate to the word.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl

from logicgraph.errors import FileError, Place
from logicgraph.files import File
from logicgraph.formats import records
from logicgraph.formats.base import FileCodec
from logicgraph.formats.faults import at, fits, having, in_graphs, matching
from logicgraph.formats.lines import NumberedLines
from logicgraph.formats.pieces import BYTE_ORDER_MARK, Piece, after_empty_line, stretches
from logicgraph.formats.records import TOP, YES, Graph, Record, RecordLayout
from logicgraph.graph.arrays import Ids, Mask, mask_of, ranges, repeat_numbers
from logicgraph.graph.build import Builder, blank
from logicgraph.graph.shard import Fault, Shard
from logicgraph.report import Report

FIELDS = ("ID", "FORM", "LEMMA", "POS", "TOP", "PRED", "FRAME")
ATTRIBUTES = {"FORM": "form", "LEMMA": "lemma", "POS": "xpos", "FRAME": "frame"}
HEADER_2015, NOTHING = "#SDP 2015", "_"
SPACE = " \t\r\n" + BYTE_ORDER_MARK
ID_LINE = r"^#\s*(\S.*?)\s*$"
FIRST_SENTENCE = re.compile(rb"(?m)(?:^[0-9]+\t.*\n?)+")


class SdpLayout(RecordLayout):
    """It refuses the edits that a conversion may drop."""

    def faults(self, shard: Shard) -> Iterator[Fault]:
        yield from super().faults(shard)
        for name in ("lemma", "xpos", "frame", "label"):
            cause = f"in sdp, the {name} _ would be read as none"
            yield at(shard, matching(shard, name, shard.objects, "^_$"), cause)
        for name in shard.comments.keys() - {"sent_id"}:
            yield records.having_comment(shard, name, f"sdp has no place for the comment {name}")


def cut(files: Iterable[File]) -> Iterator[Piece]:
    for file in files:
        settings: dict[str, object] = {}
        for text in stretches(file, after_empty_line):
            settings = settings or {
                "frames": _has_frames(text.data),
                "preamble": _preamble(text.data).decode(),
            }
            yield Piece("sdp", [text], settings)


def _has_frames(beginning: bytes) -> bool:
    """Whether a file says that it is of 2015 or, failing that, its first sentence is no other."""
    if HEADER_2015.encode() in beginning[:80] or not (found := FIRST_SENTENCE.search(beginning)):
        return True
    rows = [line.rstrip().split(b"\t") for line in found[0].splitlines()]
    return len(rows[0]) != len(FIELDS) - 1 + sum(row[5:6] == [b"+"] for row in rows)


def _preamble(data: bytes) -> bytes:
    found = re.match(rb"(?:\xef\xbb\xbf)?(?:#SDP 201[45][ \t]*\r?\n)?", data)
    return found[0] if found else b""


def parse(piece: Piece, _: Report) -> Shard | None:
    (file,), fields = piece.texts, FIELDS if piece.settings["frames"] else FIELDS[:-1]
    preamble = _preamble(file.data).decode()
    raw = pl.Series([records.text_of(file)[len(preamble) :]]).str.split("\n", inclusive=True)[0]
    bare = raw.str.strip_chars(SPACE)
    is_comment = bare.str.starts_with("#").to_numpy()
    is_word = (bare != "").to_numpy() & ~is_comment
    if not is_word.any():
        return None
    graphs = _graphs_of_lines(is_word, is_comment)
    numbers = file.line + preamble.count("\n") + np.arange(len(raw))
    lines = NumberedLines(file.path, bare, numbers, graphs, fields)
    lines.refuse(is_comment & np.append(False, is_word[:-1]), "an empty line must end a sentence")

    builder = Builder(blank(int(graphs[-1]) + 1))
    words, edges = _add_facts(builder, lines[np.flatnonzero(is_word)])
    shard, every = builder.shard(), np.arange(graphs[-1] + 1)
    first_nodes = words[np.searchsorted(shard.graph[words], every)]
    first_edges = words[-1] + 1 + np.searchsorted(shard.graph[edges], every)
    first_lines = numbers[np.searchsorted(graphs, every)]
    names = bare.str.extract(ID_LINE).set(bare.str.starts_with("#SDP "), None)
    table = pl.DataFrame({"graph": graphs, "text": raw, "name": names})
    sentences = table.group_by("graph", maintain_order=True).agg(
        pl.col("text").str.join(""), pl.col("name").drop_nulls().last()
    )
    metas = [{"sent_id": name} if name else {} for name in sentences["name"]]
    attributes = [TOP, *(ATTRIBUTES[field] for field in fields if field in ATTRIBUTES)]
    layout = SdpLayout(
        "sdp",
        [Place(file.path, number) for number in first_lines.tolist()],
        {"word": attributes, "dep": ["label"]},
        metas,
        path=file.path,
        preamble=piece.settings["preamble"],
        records=list(
            map(Record, sentences["text"], metas, first_nodes.tolist(), first_edges.tolist())
        ),
        original=shard,
    )
    return replace(shard, layout=layout)


def _graphs_of_lines(is_word: Mask, is_comment: Mask) -> Ids:
    """The sentence of each line: for a comment the next, and for an empty line the last."""
    is_first_word = is_word & ~np.append(False, is_word[:-1])
    begun = np.cumsum(is_first_word)
    graphs = np.maximum.accumulate(np.where(is_comment, begun, begun - 1))
    return np.asarray(graphs.clip(0, begun[-1] - 1))


def _add_facts(builder: Builder, lines: NumberedLines) -> tuple[Ids, Ids]:
    """Add the words of these lines and their edges, and return both."""
    cells, graphs, width = lines.text.str.split("\t"), lines.sentences, len(lines.fields)
    lengths = cells.list.len().to_numpy()
    cause = f"a word needs the columns {' '.join(lines.fields)}, with tabs between them"
    lines.refuse(lengths < width, cause)
    lines.refuse(lines.text.str.contains("\t *\t").to_numpy(), "a cell is empty", hint="write _")
    column = {name: cells.list.get(number) for number, name in enumerate(lines.fields)}
    expected = pl.Series(repeat_numbers([graphs]) + 1).cast(pl.String)
    lines.refuse((column["ID"] != expected).to_numpy(), 'the ID "{}" is out of sequence', "ID")
    for name in "TOP", "PRED":
        is_sign = column[name].is_in(["+", "-"]).to_numpy()
        lines.refuse(~is_sign, name + ' is + or -, and not "{}"', name)
    predicates = np.flatnonzero(column["PRED"] == "+")
    counts = np.bincount(graphs[predicates], minlength=graphs[-1] + 1)
    if (is_wrong := lengths != width + counts[graphs]).any():
        row = is_wrong.argmax()
        cause = f"expected {width} columns and one for each of {counts[graphs[row]]} predicates"
        lines.refuse(is_wrong, f"{cause}, but found {lengths[row]}")

    values = {ATTRIBUTES[name]: column[name] for name in column if name in ATTRIBUTES}
    values |= {name: cell.replace(NOTHING, None) for name, cell in values.items() if name != "form"}
    words = builder.add_nodes(graphs, type="word", **values)
    builder.write(TOP, words[np.flatnonzero(column["TOP"] == "+")], YES)
    # The cells of arguments, row after row, each with the number of its predicate in the shard.
    rows, numbers = ranges((np.cumsum(counts) - counts)[graphs], counts[graphs])
    labels = cells.filter(lengths > width).list.slice(width).explode()
    filled = np.flatnonzero(labels != NOTHING)
    sources, targets = words[predicates[numbers[filled]]], words[rows[filled]]
    return words, builder.add_edges(sources, targets, type="dep", label=labels.gather(filled))


def check(shard: Shard) -> Iterator[Fault]:
    words, edges = shard.words, records.held_edges(shard)
    yield in_graphs(~mask_of(shard.graph[words], shard.graph_count), "the sentence has no words")
    yield records.wrong_tops(shard)
    needing = {"form": words, "label": edges}
    for name in ("form", "lemma", "xpos", "frame", "label"):
        objects = needing.get(name, having(shard, name, words))
        cause = f"in sdp, a {name} is there, without a tab, a line break or a space at its end"
        yield at(shard, objects[~fits(shard, name, objects, r"[^\t\r\n]*[^ \t\r\n]")], cause)
    is_second: Mask = repeat_numbers([shard.source[edges], shard.target[edges]]) > 0
    yield at(shard, edges[is_second], "sdp holds only one edge from a word to another")
    is_broken = shard.comment("sent_id").str.contains(r"[\r\n]").fill_null(False)
    yield in_graphs(is_broken.to_numpy(), "a sent_id has a line break")


def write(shard: Shard) -> bytes:
    return records.joined(shard, "sdp", texts, check, HEADER_2015 + "\n")


def texts(shard: Shard) -> list[str]:
    layout = records.layout_in(shard, "sdp")
    has_frames = not layout or "frame" in (layout.attributes or {})["word"]
    return records.written(shard, "sdp", partial(_sentence, has_frames=has_frames))


def _sentence(graph: Graph, has_frames: bool) -> str:
    old = graph.record or Record("1\n\n", {}, 0, 0)
    lines = old.text.split("\n")
    rows = [n for n, line in enumerate(lines) if line.strip(SPACE)[:1].isdigit()]
    labels = {(edge.source, edge.target): edge.attributes["label"] for edge in graph.edges.values()}
    heads = {source for source, _ in labels} | _idle_predicates(lines, rows, old, has_frames)
    predicates = [node for node in graph.nodes if node in heads]
    new = []
    for position, (node, facts) in enumerate(graph.nodes.items(), 1):
        tag = facts.get("xpos") or facts.get("pos") or facts.get("upos", NOTHING)
        cells = [str(position), facts["form"], facts.get("lemma", NOTHING), tag]
        cells += ["+" if TOP in facts else "-", "+" if node in heads else "-"]
        cells += [facts.get("frame", NOTHING)] * has_frames
        cells += [labels.get((predicate, node), NOTHING) for predicate in predicates]
        new.append("\t".join(cells) + old.line_end.removesuffix("\n"))
    lead = lines[: rows[0]]
    if (name := graph.meta.get("sent_id")) != old.meta.get("sent_id"):
        lead = [line for line in lead if line.strip(SPACE)[1:].strip() != old.meta.get("sent_id")]
        lead += [f"#{name}" + old.line_end.removesuffix("\n")] * bool(name)
    return "\n".join([*lead, *new, *lines[rows[-1] + 1 :]])


def _idle_predicates(lines: list[str], rows: list[int], old: Record, has_frames: bool) -> set[int]:
    """The words that were marked as predicates without having an argument, and stay so."""
    table = [lines[row].strip().split("\t") for row in rows]
    marked = [old.first_node + place for place, cells in enumerate(table) if cells[5:6] == ["+"]]
    columns = list(zip(*table, strict=True))[len(FIELDS) - 1 + has_frames :]
    return {node for node, cells in zip(marked, columns, strict=True) if set(cells) == {NOTHING}}


class _Joiner(records.Joiner):
    """One file has one header, and the columns of one year."""

    def __init__(self) -> None:
        super().__init__(line_ends=2)
        self._has_frames: bool | None = None

    def __call__(self, data: bytes, source: str) -> bytes:
        if self._has_frames is None:
            self._has_frames = _has_frames(data) if data else None
            preamble = _preamble(data)  # no empty line has to follow it
            return preamble + super().__call__(data.removeprefix(preamble), source)
        if FIRST_SENTENCE.search(data) and _has_frames(data) != self._has_frames:
            cause = f"{source}: the columns of SDP 2014 and of 2015 cannot share a file"
            raise FileError(cause, hint="write the files to a folder")
        return super().__call__(data.removeprefix(_preamble(data)), source)


CODEC = FileCodec(
    cut=cut, parse=parse, check=check, needs_words=True, write=write, texts=texts, fitter=_Joiner
)
