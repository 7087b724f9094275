"""From shards to bytes: in the format that they were read in, or in one that is asked for."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from logicgraph import files
from logicgraph.errors import FileError, Place
from logicgraph.files import STANDARD_STREAM
from logicgraph.formats import SUFFIXES, Format, format_by_suffix, format_named
from logicgraph.formats.base import (
    Bequest,
    Codec,
    Converted,
    FileCodec,
    FileLayout,
    Fitter,
    FolderCodec,
    NumberingCodec,
    Remains,
    Style,
    excerpts,
    layout_as_read,
    sources_of,
)
from logicgraph.formats.conllu import comments
from logicgraph.formats.copies import Picks, is_copy, originals
from logicgraph.formats.keeping import Declared, keep, with_headers
from logicgraph.formats.losses import left_out
from logicgraph.formats.pieces import Text
from logicgraph.graph.arrays import Mask, mask_of, run_starts
from logicgraph.graph.regrouping import Regrouped
from logicgraph.graph.shard import Shard
from logicgraph.graph.slicing import Excerpt, select

CARRIED = "conllu"
"""The module of the formats of which a copy carries all, and so writes it as it was."""
LAYOUT = "line layout of a shuffled sentence"
"""What a copy loses if it has to be written from its facts."""


def converted(shard: Shard, name: str) -> Shard:
    """The shard, to be held and written by the format of that name from now on."""
    if format_named(name).module == format_named(shard.layout.format).module:
        return shard
    return replace(shard, layout=Converted(shard.layout, name))


def style_of(shard: Shard) -> dict[str, str]:
    """The style of a shard: how its files write the facts that have several forms."""
    if isinstance(shard.layout, Excerpt):
        of_parts = (style_of(part.shard) for part in reversed(shard.layout.parts))
        return {name: way for style in of_parts for name, way in style.items()}
    styles = format_named(shard.layout.format).codec.styles
    return dict(styles.find(shard)) if styles else {}


def with_style(shard: Shard, style: Style) -> Shard:
    """The shard, to be written in this style where its files show none."""
    styles = format_named(shard.layout.format).codec.styles
    return styles.follow(shard, style) if styles else shard


class RenderedFile(NamedTuple):
    """The bytes that a shard adds to one file of the output."""

    source: str
    """The path in the `Place` of its graphs, or "" if they are from several files."""
    name: str
    """What a format that fills a folder calls the file. Other formats give ""."""
    data: bytes
    counted: Mask | None = None
    """For each sentence, whether the format has counted it from the start of these bytes."""
    declared: Declared | None = None


class Rendered(NamedTuple):
    """A shard as the bytes of a format."""

    format: Format
    place: Place
    is_as_read: bool
    """Whether the bytes are in the format and the dialect that the graphs were read in."""
    files: Sequence[RenderedFile]
    bequest: Bequest | None = None

    @property
    def enclosure(self) -> tuple[bytes, bytes] | None:
        codec = self.format.codec
        return codec.enclosure if isinstance(codec, FolderCodec) and not self.is_as_read else None


def enclosed(
    stretches: Iterable[tuple[Rendered, RenderedFile]],
) -> Iterator[tuple[Rendered, RenderedFile]]:
    """The stretches of one file. If each has the format's enclosure, they come to share one."""
    end, ids = None, itertools.count(1)
    for shard, file in stretches:
        if shard.enclosure:
            opening, closing = shard.enclosure
            data = file.data.removeprefix(opening) if end else file.data
            if isinstance(codec := shard.format.codec, FolderCodec) and codec.renumbered:
                data = codec.renumbered(data, ids)
            end = shard, file._replace(data=closing)
            file = file._replace(data=data.removesuffix(closing))
        yield shard, file
    if end:
        yield end


class _OutputFile:
    """What the next stretch of a file has to know of those before it."""

    def __init__(self) -> None:
        self._sentences = 0
        self._fit: Fitter | None = None
        self._declared: Declared | None = None

    def continued_by(self, file: RenderedFile, codec: FileCodec) -> RenderedFile:
        data = file.data
        if file.declared and codec.inherit:
            if needed := file.declared.comments_after(self._declared):
                data = codec.inherit(data, comments.lines_of(needed))
            last = file.declared.last or (self._declared.last if self._declared else None)
            self._declared = file.declared._replace(last=last)
        if codec.counting and file.counted is not None:
            if self._sentences and file.counted.any():
                data = codec.counting.shifted(data, file.counted, self._sentences)
            self._sentences += len(file.counted)
        if codec.fitter:
            self._fit = self._fit or codec.fitter()
            data = self._fit(data, file.source)
        return file._replace(data=data)


class Renderer:
    """Turns shards into bytes for `path`, in the format of that name if one is given.

    With `by_source`, the graphs of each file that was read are written as if it were the only one.
    """

    def __init__(self, name: str | None, path: str | Path = "", by_source: bool = False) -> None:
        self._named = format_named(name) if name else None
        self._path, self.by_source = path, by_source
        self._last_source, self._objects_written = "", 0

    @property
    def is_sequential(self) -> bool:
        """Whether it has to see all shards, in order."""
        return self._named is not None and isinstance(self._named.codec, NumberingCodec)

    def __call__(self, shard: Shard) -> Rendered:
        asked = self._named or _asked_by_suffix(shard, self._path)
        format = asked or format_named(shard.layout.format)
        is_as_read = _modules_read(shard) == {format.module}
        if is_as_read and format.module != CARRIED and (picks := _with_texts(shard)):
            rendered = self._of_copy(picks, sources_of(shard), format)
            return Rendered(format, shard.layout.place(0), is_as_read, rendered)
        return self._of_shard(shard, asked, is_as_read)

    def _of_shard(self, shard: Shard, asked: Format | None, is_as_read: bool) -> Rendered:
        format = asked or format_named(shard.layout.format)
        codec, layout = format.codec, layout_as_read(shard)
        bequest = layout.bequest() if isinstance(layout, FileLayout) else None
        remains = layout.remains() if is_as_read and isinstance(layout, FileLayout) else ()
        if shard.is_part:
            bequest, remains = None, ()
        if shard.graph_count:
            place = shard.layout.place(0)
        elif shard.is_part:
            return Rendered(format, Place("", 1), is_as_read, [])
        else:  # its file is written all the same, which may be in place
            place = Place(shard.context.get("file", ""), 1)
            remains = remains or [Remains(0, place.path, "")]
        if isinstance(codec, FolderCodec):
            is_empty = not (shard.graph_count or is_as_read)
            rendered = [] if is_empty else [RenderedFile(*file) for file in codec.write(shard)]
            if shard.is_part and is_as_read:  # without the files that have no sentence in it
                stems = set(map(files.stem, sources_of(shard)))
                rendered = [file for file in rendered if files.stem(file.source) in stems]
            return Rendered(format, place, is_as_read, rendered)

        if not is_as_read:
            shard = _without_wordless(shard, codec)
        if not shard.graph_count:
            return Rendered(format, place, is_as_read, _with_remains([], [], remains), bequest)

        is_apart = self.by_source or bool(remains)
        sources, runs = _runs(shard, is_apart)
        declared: Sequence[Declared | None] = [None] * len(runs)
        if shard.is_part and codec.inherit and not format.is_lossy_dialect:
            shard, declared = with_headers(shard, runs)
        if isinstance(codec, NumberingCodec):
            contents = list(self._numbered(codec, shard, sources, runs))
        elif asked and asked.name in codec.dialects:
            contents = list(map(codec.dialects[asked.name], _apart(shard, runs)))
            is_as_read = is_as_read and _keeps_dialect(asked, codec.write, shard, contents)
        elif codec.write_apart and is_apart:
            contents = list(codec.write_apart(shard, runs))
        else:
            contents = list(map(codec.write, _apart(shard, runs)))
        if isinstance(codec, FileCodec) and codec.confirm:
            names = [source if self.by_source else str(self._path) for source in sources]
            if STANDARD_STREAM not in names and all(names):
                codec.confirm(shard, list(map(Text, names, contents)))
        counting = codec.counting if isinstance(codec, FileCodec) else None
        counted = counting.counted(shard) if counting else None
        rendered = [
            RenderedFile(path, "", data, None if counted is None else counted[run], needs)
            for path, data, run, needs in zip(sources, contents, runs, declared, strict=True)
        ]
        return Rendered(format, place, is_as_read, _with_remains(rendered, runs, remains), bequest)

    def continued(self, shards: Iterable[Rendered]) -> Iterator[Rendered]:
        """The shards that it has rendered apart, each fitted to those before it in its file."""
        outputs = defaultdict[str, _OutputFile](_OutputFile)
        for shard in _with_bequests(shards):
            if isinstance(codec := shard.format.codec, FileCodec):
                files = [
                    outputs[file.source if self.by_source else ""].continued_by(file, codec)
                    for file in shard.files
                ]
                shard = shard._replace(files=files)
            yield shard

    def _of_copy(self, picks: Picks, paths: Sequence[str], format: Format) -> list[RenderedFile]:
        """The graphs of a copy, written from the shards that have their text."""
        codec = format.codec
        if not (isinstance(codec, FileCodec) and codec.texts):
            runs = picks.runs(np.flatnonzero(run_starts(np.array(paths))))
            uses = Counter(run.shard.layout.place(run.graphs[0]).path for run in runs)
            if format.is_folder and len(uses) < len(runs):
                raise out_of_order(format, uses.most_common(1)[0][0])
            return [file for run in runs for file in self(keep(run.shard, run.graphs)).files]
        by_row = dict[int, Sequence[RenderedFile]]()
        for part, rows in picks.parts():
            stretches = _by_graph(keep(part.shard, part.graphs), codec)
            by_row |= {row: [file] for row, file in zip(rows.tolist(), stretches, strict=True)}
        # The first graph of a file comes with its header.
        for row in np.unique(paths, return_index=True)[1].tolist() if self.by_source else [0]:
            by_row[row] = self(keep(picks.shards[picks.owners[row]], picks.graphs[[row]])).files
        return [file for row in range(len(paths)) for file in by_row[row]]

    def _numbered(
        self, codec: NumberingCodec, shard: Shard, sources: Sequence[str], runs: Sequence[range]
    ) -> Iterator[bytes]:
        for source, part in zip(sources, _apart(shard, runs), strict=True):
            if self.by_source and source != self._last_source:
                self._last_source, self._objects_written = source, 0
            yield codec.write(part, self._objects_written)
            self._objects_written += len(part.objects)


def out_of_order(format: Format, source: str) -> FileError:
    cause = f"{source}: in {format.name}, the sentences of a file stay together, once and in order"
    return FileError(cause, hint="pick them by ascending numbers, or write another format")


def _with_texts(shard: Shard) -> Picks | None:
    """The originals of a copy, if they can all be written from their text."""
    picks = originals(shard)
    return picks if picks and all(isinstance(s.layout, FileLayout) for s in picks.shards) else None


def _by_graph(part: Shard, codec: FileCodec) -> Iterator[RenderedFile]:
    """Each graph as a stretch that may follow any other."""
    assert codec.texts
    runs = [range(graph, graph + 1) for graph in range(part.graph_count)]
    declared = with_headers(part, runs)[1] if codec.inherit else [None] * len(runs)
    counted = codec.counting.counted(part) if codec.counting else None
    for run, path, text in zip(runs, sources_of(part), codec.texts(part), strict=True):
        is_counted = None if counted is None else counted[run]
        yield RenderedFile(path, "", text.encode(), is_counted, declared[run.start])


def _runs(shard: Shard, is_apart: bool) -> tuple[list[str], list[range]]:
    """The source and the graphs of each file that is to be written."""
    sources, runs, start = [], [], 0
    for source, graphs in groupby(sources_of(shard)):
        sources.append(source)
        runs.append(range(start, start := start + len(list(graphs))))
    if is_apart or len(runs) == 1:
        return sources, runs
    return [""], [range(shard.graph_count)]


def _with_remains(
    rendered: Sequence[RenderedFile], runs: Sequence[range], remains: Sequence[Remains]
) -> list[RenderedFile]:
    """The files of the runs, and in their places those that have no sentence left."""
    placed = [(graph, RenderedFile(source, "", text.encode())) for graph, source, text in remains]
    placed += [(run.start, file) for run, file in zip(runs, rendered, strict=True)]
    return [file for _, file in sorted(placed, key=itemgetter(0))]


def _with_bequests(shards: Iterable[Rendered]) -> Iterator[Rendered]:
    """The shards, in which what discarded sentences have left is with the next of their file."""
    pending: Bequest | None = None
    for shard in shards:
        bequest, files = shard.bequest, list(shard.files)
        is_empty = not any(file.data for file in files)
        inherit = None if shard.format.is_lossy_dialect else shard.format.codec.inherit
        if pending and not is_empty and inherit and shard.place.path == pending.source:
            files[0] = files[0]._replace(data=inherit(files[0].data, pending.lines))
        if pending and bequest and is_empty and bequest.source == pending.source:
            bequest = bequest._replace(lines=comments.merged(pending.lines, bequest.lines))
        pending = bequest or (pending if is_empty else None)
        yield shard._replace(files=files)


def losses(shard: Shard, rendered: Rendered) -> Mapping[str, int]:
    """What the bytes lack of the shard, by noun. Only those of a conversion are read back."""
    format = rendered.format
    if not shard.graph_count:
        return {}
    count = format.codec.losses
    if rendered.is_as_read and (picks := _with_texts(shard)):
        parts = (keep(part.shard, part.graphs) for part, _ in picks.parts())
        return sum((Counter(count(part)) for part in parts), Counter()) if count else {}
    if rendered.is_as_read and not (isinstance(shard.layout, Converted) or is_copy(shard)):
        return count(shard) if count else {}
    lost = left_out(shard, format, [Text(file.name, file.data) for file in rendered.files])
    if rendered.is_as_read and is_copy(shard) and format.module != CARRIED:
        lost[LAYOUT] = shard.graph_count
    return lost


def _without_wordless(shard: Shard, codec: Codec) -> Shard:
    """The shard without sentences such as failed parses, if the format cannot hold them."""
    has_words = mask_of(shard.graph[shard.words], shard.graph_count)
    if has_words.all() or not codec.needs_words:
        return shard
    return select(shard, np.flatnonzero(has_words))


def _asked_by_suffix(shard: Shard, path: str | Path) -> Format | None:
    """The format that the output's suffix asks for. None leaves the shard in the one it has."""
    suffix, current = files.format_suffix(path), format_named(shard.layout.format)
    named = SUFFIXES.get(suffix)
    if not (named and named.is_readable) or suffix in current.also_named:
        return None
    if named.name == "conllu" and current.name == "columns" and _modules_read(shard) == {CARRIED}:
        return format_named("up")  # dependencies that have been given roles keep both
    return None if named.is_lossy_dialect and named.module == current.module else named


def _apart(shard: Shard, runs: Sequence[range]) -> Iterable[Shard]:
    return [shard] if len(runs) == 1 else excerpts(shard, runs)


def _modules_read(shard: Shard) -> set[str]:
    """The modules of the formats that the shard's graphs were read in."""
    layout = layout_as_read(shard)
    if isinstance(layout, Regrouped):
        return _modules_read(layout.regrouping.shard)
    if isinstance(layout, Excerpt):
        return {module for part in layout.parts for module in _modules_read(part.shard)}
    return {format_named(layout.format).module}


def _keeps_dialect(
    asked: Format, write: Callable[[Shard], bytes], shard: Shard, contents: Sequence[bytes]
) -> bool:
    """Whether the files are named as that dialect, and lose nothing by being written in it."""
    if any(format_by_suffix(source) != asked for source in set(sources_of(shard))):
        return False
    return not asked.is_lossy_dialect or b"".join(contents) == write(shard)
