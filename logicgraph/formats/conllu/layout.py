"""What a CoNLL-U file holds beside the facts."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

import logicgraph.lazy_polars as pl
from logicgraph.errors import Place
from logicgraph.formats.base import Bequest, FileLayout
from logicgraph.formats.cells import Cells
from logicgraph.formats.conllu import comments, faults
from logicgraph.formats.conllu.comments import COMMENTS
from logicgraph.formats.conllu.fields import NOTHING, REST, TEN_COLUMNS, Columns
from logicgraph.formats.conllu.items import is_settled
from logicgraph.formats.conllu.remainder import CELLS, Remainder
from logicgraph.formats.conllu.tokens import MultiwordTokens
from logicgraph.formats.lines import NumberedLines, as_series
from logicgraph.graph.arrays import Ids
from logicgraph.graph.regrouping import ByName, Regrouping, SentenceEdit
from logicgraph.graph.shard import Fault, Shard


@dataclass(frozen=True)
class ConlluLayout(FileLayout):
    """The lines of a piece, and the shard as it was read from them."""

    comments: NumberedLines
    starts: Ids
    """The line number of each sentence."""
    node_source: pl.Series | Cells
    """The line of each word and empty node that was read, indexed by node."""
    multiword: MultiwordTokens
    original: Shard = field(repr=False)
    columns: Columns = TEN_COLUMNS
    ends_paragraph: bool = False
    """Whether the next piece of the file begins a paragraph or a document."""
    handed_on: Sequence[str] = ()
    """The comments, such as `# newdoc`, that discarded sentences have left for the next piece."""
    parsed: dict[str, pl.DataFrame] = field(default_factory=dict, repr=False)
    """Where the parsed `comments` are kept, for all the layouts that have these."""
    named: dict[int, ByName] = field(default_factory=dict, repr=False)
    """Likewise the comments by name, for each number of graphs that a shard has had."""
    is_treebank: bool = True
    """False for a parser's analyses in memory, to which rules may add any few enhanced edges."""
    format = "conllu"

    @property
    def is_adopted(self) -> bool:
        """Whether the graphs are from another format, so that every cell has to be made."""
        return self.original.size == 1

    @cached_property
    def node_lines(self) -> pl.Series:
        return as_series(self.node_source)

    def place(self, graph: int) -> Place:
        return Place(self.comments.path, int(self.starts[graph]))

    def sources(self, shard: Shard) -> Sequence[str]:
        return [self.comments.path] * shard.graph_count

    def meta(self, shard: Shard) -> Mapping[str, pl.Series]:
        return _LazyMeta(self.comments.source, partial(self._by_name, shard.graph_count))

    def faults(self, shard: Shard) -> Iterator[Fault]:
        yield from faults.of_structure(shard, self.original)
        yield from faults.of_columns(shard, self.original, self.columns)
        yield from faults.of_attributes(shard, self.original, self.columns)
        yield from comments.faults(shard)
        yield faults.of_multiword(shard, self.multiword)

    def refusal(self, edit: SentenceEdit) -> str:
        return ""

    def regrouped(self, regrouping: Regrouping) -> ConlluLayout:
        lines = comments.edited(self._parsed_comments(), regrouping.shard.comments)
        lines, handed_on = comments.regrouped(lines, self.handed_on, regrouping)
        numbers, graphs = np.zeros(len(lines), int), lines["graph"].to_numpy()
        return replace(
            self,
            comments=NumberedLines(self.comments.path, lines["line"], numbers, graphs),
            starts=self.starts[regrouping.sources],
            original=regrouping.original(self.original),
            handed_on=handed_on,
            parsed={"comments": lines},
            named={},
        )

    def bequest(self) -> Bequest | None:
        return Bequest(self.comments.path, self.handed_on) if self.handed_on else None

    def comment_lines(self, shard: Shard) -> pl.DataFrame:
        """The `graph` and the `line` of each comment, as edits have left them."""
        if not shard.comments:
            return self._comments_as_read()
        return comments.edited(self._parsed_comments(), shard.comments).select(COMMENTS.names())

    def _parsed_comments(self) -> pl.DataFrame:
        if not self.parsed:
            self.parsed["comments"] = comments.parsed(self._comments_as_read())
        return self.parsed["comments"]

    def _by_name(self, graph_count: int) -> ByName:
        if graph_count not in self.named:
            self.named[graph_count] = ByName(self._parsed_comments(), graph_count)
        return self.named[graph_count]

    def _comments_as_read(self) -> pl.DataFrame:
        lines = {"graph": self.comments.sentences, "line": self.comments.text}
        return pl.DataFrame(lines, COMMENTS)

    def extras(self, shard: Shard) -> Mapping[str, int]:
        rest = self.columns.split(self.node_lines.gather(self._with_lines(shard)))[REST]
        return {"cell of an unnamed column": int(rest.str.count_matches(r"[^\t]+").sum())}

    def remainder(self, shard: Shard) -> Remainder:
        multiword = self.multiword.left_in(shard)
        ends = {"first node": multiword.first, "last node": multiword.last}
        tokens = pl.DataFrame(ends).cast(pl.Int32).hstack(multiword.cells.drop("ID", REST))
        graphs = np.arange(shard.graph_count)
        cells = partial(self._cells, self._with_lines(shard))
        return Remainder(self.columns, self.comment_lines(shard), tokens, cells, graphs)

    def _with_lines(self, shard: Shard) -> Ids:
        """The nodes of the shard that were read from a line of their own."""
        nodes = shard.nodes[shard.nodes < len(self.node_lines)]
        return nodes[~shard.has_type(nodes, "root")]

    def _cells(self, nodes: Ids) -> pl.DataFrame:
        """The cells of those nodes which say more than the facts."""
        cells = self.columns.split(self.node_lines.gather(nodes)).with_columns(node=nodes)
        settled = {"DEPREL": (pl.col("HEAD") != NOTHING) | (pl.col("DEPREL") == NOTHING)}
        for name in "FEATS", "DEPS", "MISC":
            distinct = cells[name].drop_nulls().unique()
            settled[name] = pl.col(name).is_in([c for c in distinct if is_settled(c, name)])
        cells = cells.with_columns(pl.when(~test).then(name) for name, test in settled.items())
        cells = cells.filter(pl.any_horizontal(pl.col(*settled).is_not_null()))
        return cells.select(CELLS.names()).cast(CELLS)


@dataclass(frozen=True, eq=False)
class _LazyMeta(Mapping[str, "pl.Series"]):
    """The comments by name. They are not parsed for a name whose first letter none of them has."""

    lines: pl.Series | Cells
    by_name: Callable[[], ByName]

    def __getitem__(self, name: str) -> pl.Series:
        if name and self._initials and name.encode(errors="replace")[0] not in self._initials:
            raise KeyError(name)
        return self.by_name()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.by_name())

    def __len__(self) -> int:
        return len(self.by_name())

    @cached_property
    def _initials(self) -> bytes:
        """The letters after `#` or `# `. Empty unless each line has one of ASCII there."""
        if not isinstance(self.lines, Cells):
            return b""
        text, starts = np.frombuffer(self.lines.data, np.uint8), self.lines.starts + 1
        initials = text.take(starts + (text.take(starts) == ord(" "))).tobytes()
        return initials if initials.isalpha() else b""
