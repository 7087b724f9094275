"""Making an index."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from logicgraph.api.corpus import Paths, files_of
from logicgraph.errors import FileError
from logicgraph.files import COMPRESSION_SUFFIXES, at_home, is_stream
from logicgraph.formats import READABLE, SUFFIXES
from logicgraph.formats.index import freshness
from logicgraph.formats.index.file import Entry, Index, encode, entry_of
from logicgraph.formats.pieces import Unread
from logicgraph.output.guard import name_key
from logicgraph.output.transaction import transaction
from logicgraph.pipeline.workers import Workers
from logicgraph.report import Report


def index(
    corpus: Paths,
    path: str | Path,
    *,
    cluster: str | None = None,
    force: bool = False,
    on_progress: Callable[[int, str], object] | None = None,
) -> None:
    """Write an index of some files, which `read` then opens at once.

    The keywords are those of `read`, and `force` also lets the index replace a file that is none.
    """
    _check_name(path)
    files, target = files_of(corpus, force=force), at_home(path).resolve()
    workers = Workers(cluster=cluster, on_progress=on_progress)

    listings = [(search, search.run(READABLE)) for search in files.searches()]
    listings += [found for inner in files.indexes for found in freshness.listings_of(Index(inner))]

    def entries() -> Iterator[Entry]:
        total = Report()
        for entry, report in workers.map(_entry, files.pieces(), lambda piece: piece.size):
            total.merge(report)
            if entry:
                workers.tell_progress(entry.graphs, entry.paths[0])
                yield entry
        total.issue_warnings()

    def sources() -> dict[str, Any]:
        texts = (input for input in files.inputs() if input.role == "corpus")
        lasting = (text for text in texts if text.is_file and text.path.resolve() != target)
        return freshness.describe(lasting, listings, target)

    with (
        transaction(files, force=force) as output,
        output.open(path, content="index", updates=set(map(name_key, files.indexes))) as stream,
    ):
        stream.writelines(encode(entries(), sources))


def _entry(piece: Unread) -> tuple[Entry | None, Report]:
    return entry_of(piece, report := Report()), report


def _check_name(path: str | Path) -> None:
    """Refuse a name under which the index could not be opened."""
    hint = "name it like corpus.lgi"
    if is_stream(at_home(path)) or at_home(path).is_dir():
        raise FileError(f"{path}: an index is a plain file", hint=hint)
    if (suffix := Path(path).suffix.lower()) in (*SUFFIXES, *COMPRESSION_SUFFIXES):
        raise FileError(f"{path}: an index would be taken for a {suffix} file", hint=hint)
