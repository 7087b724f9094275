"""From facts to the lines of a column file. Only the sentences that changed are made anew."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from logicgraph.formats import penn
from logicgraph.formats.coreference.brackets import ENTITY, to_column
from logicgraph.formats.documents import DOCUMENT, meta_column, sentence_numbers
from logicgraph.formats.faults import (
    at,
    in_graphs,
    lacking_or_matching,
    matching,
    of_types,
    unheld,
)
from logicgraph.formats.roles import faults, layer, names, unread
from logicgraph.formats.roles.bits import STARLESS, write_bits
from logicgraph.formats.roles.faults import NO_CELL, NO_LABEL
from logicgraph.formats.roles.schemes import CELL, COREFERENCE, PROPBANK, Scheme
from logicgraph.graph.arrays import Ids, Mask, mask_of, ranges, repeat_numbers, scatter
from logicgraph.graph.changes import Changes
from logicgraph.graph.shard import Fault, Shard

EDGE_TYPES = ("child", "role", "part", *layer.WORD_EDGES)
WRITTEN = ("type", "label", "form", "xpos", "lemma", "roleset", "start", "end", ENTITY)


@dataclass(frozen=True)
class AsRead:
    """The lines that a shard was read from, and the shard as it was then."""

    scheme: Scheme
    text: pl.Series
    rows: Ids
    """The line of each word."""
    original: Shard


def faults_of(shard: Shard, read: AsRead | None) -> Iterator[Fault]:
    """What a column file cannot hold. With `read`, also what a conversion would leave out."""
    yield from faults.of_layer(shard)
    yield in_graphs(layer.word_counts(shard) == 0, "the sentence has no words")
    wrong = lacking_or_matching(shard, "form", shard.words, NO_CELL)
    yield at(shard, wrong, "a form is empty or has a space")
    nodes = layer.layer_nodes(shard)
    for name, holders in ("xpos", shard.words), ("lemma", nodes), ("roleset", nodes):
        yield at(
            shard, matching(shard, name, holders, NO_CELL), f"a {name} is empty or has a space"
        )
    roles = layer.edge_table(shard, ("role",))
    labelled = np.append(layer.layer_nodes(shard, ("phrase", "entity")), roles["edge"])
    wrong = lacking_or_matching(shard, "label", labelled, NO_LABEL)
    yield at(shard, wrong, "a label is empty, or holds a space, a bracket or *")
    yield faults.reserved(shard, r"^(C-)?V$")
    predicates = layer.predicate_table(shard)
    shared = predicates.filter(pl.col("node").is_duplicated())
    yield at(shard, shared["predicate"].to_numpy(), "two predicates have one word")
    crossing = roles.join(roles, on="predicate").filter(
        pl.col("start") < pl.col("start_right"),
        pl.col("start_right") < pl.col("end"),
        pl.col("end") < pl.col("end_right"),
    )
    yield at(shard, crossing["edge"].to_numpy(), "two roles of a predicate cross")
    if read:
        entities = ("entity",) * (read.scheme.entity is not None)
        node_types = ("phrase", "word", "predicate", *entities)
        yield from of_types(shard, "column file's", node_types, EDGE_TYPES)
        yield from unheld(shard, shard.objects, WRITTEN, "a column file")
        of_words = ("type", "form", "xpos", *[ENTITY] * read.scheme.trailing)
        yield from unheld(shard, shard.words, of_words, "a word's line")
        yield from names.faults(shard)
        if layer.changed_syntax(Changes(read.original, shard)).any():
            yield from penn.check(shard)


def new_lines(shard: Shard) -> pl.Series:
    """The lines for graphs that were read in another format."""
    lines = _Sentences(shard, np.ones(shard.graph_count, bool), None).lines()
    ends = np.cumsum(layer.word_counts(shard)) - 1
    return lines.scatter(ends, lines.gather(ends) + "\n")


def edited_lines(shard: Shard, read: AsRead) -> tuple[pl.Series, Ids]:
    """The lines of the files after the edits, and the old line that each stands at."""
    changes = Changes(read.original, shard)
    changed = changes.graphs(WRITTEN)
    if not changed.any():
        return read.text, np.arange(len(read.text))
    return _spliced(_Sentences(shard, changed, read), read)


def _spliced(sentences: "_Sentences", read: AsRead) -> tuple[pl.Series, Ids]:
    """The lines that were read, with those of some sentences in the place of their old ones."""
    graphs = read.original.graph[read.original.words]
    stays = ~mask_of(read.rows[sentences.changed[graphs]], len(read.text))
    firsts = read.rows[np.searchsorted(graphs, sentences.graphs)]
    model, lines = read.text.gather(firsts), sentences.lines()
    lines = lines.zip_with(model.str.contains("\t"), lines.str.replace_all("\t", "  "))
    lines += model.str.extract(r"(\r?)$")
    old = read.text.gather(read.rows[sentences.sources])
    lines = old.zip_with(old.str.extract_all(CELL) == lines.str.extract_all(CELL), lines)
    places = np.concatenate([np.flatnonzero(stays), firsts])
    order = np.argsort(places, kind="stable")
    return pl.concat([read.text.filter(stays), lines]).gather(order), places[order]


class _Sentences:
    """The columns of some graphs, with a row for each word."""

    def __init__(self, shard: Shard, changed: Mask, read: AsRead | None) -> None:
        self.shard, self.changed, self.read = shard, changed, read
        self.words = shard.words[changed[shard.graph[shard.words]]]
        self.graphs, self.count = shard.graph[self.words], len(self.words)
        self.predicates = self._within(layer.predicate_table(shard, "lemma", "roleset", "frame"))
        self.sources = np.zeros(self.count, int)
        """For each word its place among those that were read; for a new one, its sentence's."""
        self.is_old = np.zeros(self.count, bool)
        if read:
            old = read.original.words
            places = scatter(old, np.arange(1, len(old) + 1), shard.size)[self.words] - 1
            self.is_old = places >= 0
            firsts = np.searchsorted(read.original.graph[old], self.graphs)
            self.sources = np.where(self.is_old, places, firsts)

    def lines(self) -> pl.Series:
        scheme, shard = self.read.scheme if self.read else PROPBANK, self.shard
        cells = self._old_cells(scheme) if self.read else self._names()
        if scheme.numbered:
            cells[2] = pl.Series(shard.order.start(self.words)).cast(pl.String)
        for column, name in (scheme.word, "form"), (scheme.tag, "xpos"):
            cells[column] = self._anew(cells, column, shard.strings(name, self.words), name)
        cells[scheme.parse] = self._anew(cells, scheme.parse, self._parse_bits(), "label")
        if scheme.entity is not None:
            cells[scheme.entity] = self._entity_bits(cells[scheme.entity])
        if scheme.trailing:
            cells[COREFERENCE] = self._coreference(cells[COREFERENCE])
        self._mark_predicates(cells, scheme)
        fixed = [
            cells[n].fill_null("-") for n in (*range(scheme.roles), *range(-scheme.trailing, 0))
        ]
        fixed.insert(scheme.roles, self._role_bits())
        return pl.select(pl.concat_str(fixed, separator="\t", ignore_nulls=True)).to_series()

    def _old_cells(self, scheme: Scheme) -> dict[int, pl.Series]:
        assert self.read
        lines = self.read.text.gather(self.read.rows[self.sources]).str.extract_all(CELL)
        cells = {n: lines.list.get(n) for n in range(-scheme.trailing, scheme.roles)}
        new = np.flatnonzero(~self.is_old)
        for number, column in cells.items():
            if not (scheme.numbered and number in (0, 1)):
                column.scatter(new, column.gather(new).str.extract(r"(\*)"))
        for number in unread.bracket_columns(scheme):
            self._follow_words(cells[number], number)
        return cells

    def _follow_words(self, column: pl.Series, number: int) -> None:
        """Move the brackets of a column in the sentences whose words came, went or moved."""
        assert self.read
        original = self.read.original
        moved = (
            ~self.is_old
            | (layer.word_counts(original) != layer.word_counts(self.shard))[self.graphs]
        )
        old_graphs = original.graph[original.words]
        moved |= original.order.start(original.words[self.sources]) != self.shard.order.start(
            self.words
        )
        if not moved.any():
            return
        old = self.read.text.gather(self.read.rows).str.extract_all(CELL).list.get(number)
        places = np.full(len(old), -1)
        places[self.sources[self.is_old]] = self.shard.order.start(self.words[self.is_old])
        rows, cells = [], []
        for graph in np.unique(self.graphs[moved]).tolist():
            then = slice(*np.searchsorted(old_graphs, [graph, graph + 1]).tolist())
            now = range(*np.searchsorted(self.graphs, [graph, graph + 1]))
            if "(" in "".join(read := old[then].to_list()):
                rows += list(now)
                cells += unread.following(read, places[then].tolist(), len(now))
        column.scatter(np.array(rows, int), pl.Series(cells, dtype=pl.String))

    def _names(self) -> dict[int, pl.Series]:
        """The document and the sentence number, for graphs of another format."""
        shard = self.shard
        names = meta_column(shard, DOCUMENT).str.replace_all(r"\s|^#|^$", "_")
        numbers = repeat_numbers([shard.symbols.encode(names)])
        if not shard.is_part:  # the first document may have begun in an earlier shard
            numbers += (names == names[0]).to_numpy() * (sentence_numbers(shard)[0] - 1)
        nothing = pl.repeat(None, self.count, dtype=pl.String, eager=True)
        cells = {0: names.gather(self.graphs), 1: pl.Series(numbers[self.graphs]).cast(pl.String)}
        return {n: cells.get(n, nothing.clone()) for n in range(PROPBANK.roles)}

    def _anew(self, cells: dict[int, pl.Series], n: int, new: pl.Series, name: str) -> pl.Series:
        """The old cells stay as they were written, unless the syntax of their sentence changed."""
        if not self.read:
            return new
        stale = layer.changed_syntax(Changes(self.read.original, self.shard), name)
        return new.zip_with(pl.Series(stale[self.graphs]), cells[n])

    def _within(self, table: pl.DataFrame) -> pl.DataFrame:
        return table.filter(self.changed[table["graph"].to_numpy()])

    def _rows(self, table: pl.DataFrame, offset: str) -> Ids:
        return np.asarray(np.searchsorted(self.graphs, table["graph"]) + table[offset].to_numpy())

    def _bits(self, table: pl.DataFrame) -> pl.Series:
        table = self._within(table).filter(pl.col("start") < pl.col("end"))
        firsts, ends = self._rows(table, "start"), self._rows(table, "end")
        return write_bits(table["label"], firsts, ends - 1, self.count)

    def _parse_bits(self) -> pl.Series:
        shard, phrases = self.shard, layer.layer_nodes(self.shard, ("phrase",))
        columns = {"start": shard.order.start(phrases), "end": shard.order.end(phrases)}
        labels = shard.strings("label", phrases)
        return self._bits(pl.DataFrame({"graph": shard.graph[phrases], "label": labels, **columns}))

    def _entity_bits(self, old: pl.Series) -> pl.Series:
        """A cell stays if it says the same. A new name of one word is written as others are."""
        assert self.read
        mentions = layer.edge_table(self.shard, ("mention",)).group_by("graph", "predicate")
        entities = mentions.agg(pl.min("start"), pl.max("end")).sort("predicate")
        labels = self.shard.strings("label", entities["predicate"].to_numpy())
        bits = self._bits(entities.with_columns(label=labels))
        is_same = old.replace("-", "*").str.replace(STARLESS, "${1}*${2}").eq_missing(bits)
        starred = rf"^\s*(?:\S+\s+){{{self.read.scheme.entity}}}\(\S+\*\)"
        if self.read.scheme.numbered and not self.read.text.str.contains(starred).any():
            bits = bits.str.replace(r"^(\(.+)\*\)", "${1})")
        return old.zip_with(is_same, bits)

    def _coreference(self, old: pl.Series) -> pl.Series:
        assert self.read
        is_stale = Changes(self.read.original, self.shard).values_differ(ENTITY, self.words)
        return to_column(self.shard.strings(ENTITY, self.words)).zip_with(pl.Series(is_stale), old)

    def _mark_predicates(self, cells: dict[int, pl.Series], scheme: Scheme) -> None:
        lemma = pl.coalesce("lemma", self.shard.strings("form", self.predicates["node"].to_numpy()))
        roleset = pl.coalesce("roleset", "frame")
        sense = roleset.str.extract(r"([^.]+)$")
        values = {
            scheme.lemma: lemma,
            scheme.roleset: roleset.fill_null(lemma + ".XX"),
            scheme.sense: sense.fill_null("XX") if scheme.numbered else sense,
        }
        old = (cells[scheme.mark] != "-").arg_true()
        for column, value in values.items():
            if column is not None:
                new = self.predicates.select(value).to_series()
                cells[column].scatter(old, None).scatter(self._rows(self.predicates, "start"), new)

    def _role_bits(self) -> pl.Series:
        """For each word, the bits of all the predicates of its sentence."""
        graphs = self.predicates["graph"].to_numpy()
        lengths = layer.word_counts(self.shard)[graphs]
        columns = self.predicates.select("predicate", first=np.cumsum(lengths) - lengths)
        roles = layer.edge_table(self.shard, ("role",))
        stretches = pl.concat(
            table.select("predicate", "label", "start", "end").join(
                columns, on="predicate", maintain_order="left"
            )
            for table in (roles, self._targets(roles))
        )
        firsts, ends = ((stretches["first"] + stretches[n]).to_numpy() for n in ("start", "end"))
        bits = write_bits(stretches["label"], firsts, ends - 1, int(lengths.sum()))
        rows = ranges(np.searchsorted(self.graphs, graphs), lengths)[1]
        joined = pl.DataFrame({"row": rows, "bits": bits}).group_by("row")
        table = joined.agg(pl.col("bits").str.join("\t"))
        nothing = pl.repeat(None, self.count, dtype=pl.String, eager=True)
        return nothing.scatter(table["row"], table["bits"])

    def _targets(self, roles: pl.DataFrame) -> pl.DataFrame:
        """The first stretch of a predicate's own words is V, and the others are C-V.

        Brackets cannot cross, so a stretch is parted where a role would cross it.
        """
        runs = layer.target_stretches(self.shard).rename({"start": "first", "end": "limit"})
        start, end, first, limit = map(pl.col, ("start", "end", "first", "limit"))
        pairs = runs.join(roles, on="predicate")
        cuts = (
            runs.with_columns(start=first),
            pairs.filter(first < start, start < limit, limit < end),
            pairs.filter(start < first, first < end, end < limit).with_columns(start=end),
        )
        runs = pl.concat(cut.select("predicate", "start", "limit") for cut in cuts).unique()
        runs = runs.sort("predicate", "start").with_columns(
            end=start.shift(-1).over("predicate", "limit").fill_null(limit)
        )
        is_first = pl.col("predicate").is_first_distinct()
        return runs.with_columns(label=pl.when(is_first).then(pl.lit("V")).otherwise(pl.lit("C-V")))
