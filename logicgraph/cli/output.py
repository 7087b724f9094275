"""Writes corpora so that they appear whole or not at all, wherever they go."""

import io
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain, groupby, repeat
from operator import itemgetter
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeAlias, TypeVar

from logicgraph.api.corpus import Corpus
from logicgraph.api.jobs import Job, Scan, run
from logicgraph.api.writing import Folder, Output
from logicgraph.cli.console import progress, refuse_cluster
from logicgraph.errors import FileError
from logicgraph.files import (
    COMPRESSION_SUFFIXES,
    STANDARD_STREAM,
    at_home,
    explaining,
    format_suffix,
    is_stream,
    writing,
)
from logicgraph.formats import (
    FORMATS,
    INDEX_SUFFIX,
    Format,
    corpus_files,
    cut_files,
    format_by_suffix,
    format_named,
    is_index,
)
from logicgraph.formats.index.file import Index
from logicgraph.formats.pieces import Unread
from logicgraph.formats.rendering import Rendered, Renderer
from logicgraph.graph.shard import Shard

Note = TypeVar("Note")
Change: TypeAlias = Callable[[Corpus], Corpus]


@contextmanager
def whole(output: str) -> Iterator[BinaryIO]:
    """Like `writing`, but a pipe or a terminal too gets nothing until all is there."""
    if is_stream(output):
        with ExitStack() as stack:
            with explaining(f"a draft in {tempfile.gettempdir()}", "written"):
                spool = stack.enter_context(tempfile.TemporaryFile(buffering=0))
                yield (buffered := io.BufferedWriter(spool))
                buffered.flush()
            spool.seek(0)
            with writing(output) as stream:
                shutil.copyfileobj(spool, stream)
    else:
        with writing(output) as stream:
            yield stream


def unchanged(shard: Shard) -> tuple[Shard, None]:
    return shard, None


def write_files(
    activity: str,
    corpora: list[str],
    output: str,
    change: Job[tuple[Shard, Note]],
    on_note: Callable[[Note], object] = lambda _: None,
    format: str | None = None,
    cluster: str | None = None,
) -> None:
    """Write what `change` makes of the files: all to one, or each under its name in a folder.

    What else it has to say of a shard goes to `on_note`, in order.
    """
    by_name = _goes_by_name(corpora, output, format)
    encoder = Renderer(format, "" if by_name else output)
    job: Job[Any] = change.then(partial(_encoded, encoder))
    if encoder.is_sequential:
        refuse_cluster(cluster, f"--to {format}")
        job = replace(change, portable=False)  # `Output` then encodes the shards

    def noted(results: Iterable[tuple[Shard | Rendered, Note]]) -> Iterator[Shard | Rendered]:
        for result, note in results:
            on_note(note)
            yield result

    with progress(activity) as status:
        if not by_name:
            results = run(status.read(*corpora, cluster=cluster).shards, job)
            write(Output(noted(results), format, output), output)
            return
        names = _names(corpora, format)
        labelled = Scan(lambda _: _pieces(names), status.workers(cluster)).labelled(job)
        with Folder(output) as folder:
            empty = set(names)
            for name, own in groupby(labelled, itemgetter(0)):
                Output(noted(map(itemgetter(1), own)), format).write_into(folder, name)
                empty.remove(name)
            for name in empty:
                folder.write(name, [])


def write_whole(activity: str, corpora: list[str], output: str, change: Change) -> None:
    """Like `write_files`, for a change that needs all the files together."""
    with progress(activity) as status:
        shards = change(status.read(*corpora)).shards
        if _goes_by_name(corpora, output, None) and len(names := _names(corpora, None)) == 1:
            with Folder(output) as folder:
                Output(shards, None).write_into(folder, *names)
        else:
            write(Output(shards, None, output), output)


def write(result: Output, output: str) -> None:
    _refuse_index(output)
    if result.is_folder:
        result.write_folder()
    else:
        with whole(output) as stream:
            stream.writelines(result.chunks())


def _refuse_index(output: str) -> None:
    """Text under an index's name could not be read again, and an index may be the only copy."""
    is_plain = Path(output).suffix not in COMPRESSION_SUFFIXES
    if format_suffix(output) == INDEX_SUFFIX or (is_plain and is_index(str(at_home(output)))):
        hint = "write a file or a folder, and then run `logicgraph index` on it"
        raise FileError(f"{output}: this names an index, and the output is text", hint=hint)


def _encoded(encoder: Renderer, result: tuple[Shard, Note]) -> tuple[Rendered, Note]:
    return encoder(result[0]), result[1]


def _goes_by_name(corpora: list[str], output: str, format: str | None) -> bool:
    """Whether the output is a folder, that one format cannot fill with names of its own."""
    if output == STANDARD_STREAM or not (output.endswith("/") or at_home(output).is_dir()):
        return False
    formats, parents = set[Format](), set[Path]()
    for file in corpus_files(corpora):
        index = Index(file) if is_index(file) else None
        formats |= set(map(format_named, index.formats)) if index else {format_by_suffix(file)}
        parents |= {path.parent for path in (index.names().values() if index else [Path(file)])}
    keeps_subfolders = formats == {FORMATS["standoff"]} and format in (None, "standoff")
    formats = {format_named(format)} if format else formats
    return not (keeps_subfolders or (len(formats) == len(parents) == 1 and formats.pop().is_folder))


class _Source(NamedTuple):
    file: str
    within: str | None = None
    """If the file is an index: one of those that it was made from."""


def _names(corpora: list[str], format: str | None) -> dict[Path, _Source]:
    """What goes under each name. A file from a folder keeps its subfolders."""
    sources: dict[Path, _Source] = {}
    for name, source in chain.from_iterable(map(_sources, corpora)):
        name = _with_suffix_of(format, name) if format else name
        if name in sources:
            first, second = (some.within or some.file for some in (sources[name], source))
            raise FileError(f"{first} and {second} would both be written as {name}")
        sources[name] = source
    return sources


def _sources(corpus: str) -> Iterator[tuple[Path, _Source]]:
    if corpus == STANDARD_STREAM:
        raise FileError("standard input has no name to be written under in a folder")
    root = at_home(corpus)
    for file in corpus_files([corpus]):
        if is_index(file):
            yield from ((name, _Source(file, path)) for path, name in Index(file).names().items())
        else:
            yield (
                Path(file).relative_to(root if root.is_dir() else Path(file).parent),
                _Source(file),
            )


def _pieces(names: dict[Path, _Source]) -> Iterator[tuple[Path, Unread]]:
    for file, run_of_names in groupby(names, lambda name: names[name].file):
        own = {names[name].within: name for name in run_of_names}
        if None in own:
            yield from zip(repeat(own[None]), cut_files([file]))
        else:
            yield from ((own[path], piece) for path, piece in Index(file).documents())


def _with_suffix_of(format: str, name: Path) -> Path:
    compression = name.suffix if name.suffix in COMPRESSION_SUFFIXES else ""
    plain = name.with_suffix("") if compression else name
    return plain.with_suffix((*format_named(format).suffixes, ".conllu")[0] + compression)
