"""Making an index."""

from collections.abc import Iterator
from pathlib import Path

from logicgraph.api.corpus import Paths, files_of
from logicgraph.api.jobs import Workers
from logicgraph.errors import FileError
from logicgraph.files import COMPRESSION_SUFFIXES, at_home, is_stream, writing
from logicgraph.formats import SUFFIXES, cut_files, is_index
from logicgraph.formats.index.file import Entry, encode, entry
from logicgraph.formats.pieces import Unread
from logicgraph.report import Report


def index(corpus: Paths, path: str | Path, *, cluster: str | None = None) -> None:
    """Write an index of some files, which `read` then opens at once.

    `cluster` is the address of a Dask scheduler.
    """
    write_index(files_of(corpus), path, Workers(cluster=cluster))


def write_index(files: list[str], path: str | Path, workers: Workers) -> None:
    _check_destination(str(at_home(path)))

    def entries() -> Iterator[Entry]:
        report = Report()
        for some, own in workers.map(_entry, cut_files(files), lambda piece: piece.size):
            report.merge(own)
            if some:
                workers.on_progress(some.graphs, some.paths[0])
                yield some
        report.issue_warnings()

    with writing(path) as stream:
        stream.writelines(encode(entries()))


def _entry(piece: Unread) -> tuple[Entry | None, Report]:
    return entry(piece, report := Report()), report


def _check_destination(path: str) -> None:
    hint = "name it like corpus.lgi"
    if is_stream(path) or Path(path).is_dir():
        raise FileError(f"{path}: an index is a plain file", hint=hint)
    if (suffix := Path(path).suffix.lower()) in (*SUFFIXES, *COMPRESSION_SUFFIXES):
        raise FileError(f"{path}: an index would be taken for a {suffix} file", hint=hint)
    if Path(path).is_file() and Path(path).stat().st_size and not is_index(path):
        raise FileError(f"{path}: this file would be replaced, and it is no index", hint=hint)
