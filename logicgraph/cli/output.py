"""Writes corpora so that they appear whole or not at all, wherever they go."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from logicgraph.api.corpus import Corpus
from logicgraph.cli.console import progress
from logicgraph.errors import FileError
from logicgraph.formats import corpus_files, format_by_suffix, format_named
from logicgraph.formats.files import (
    COMPRESSION_SUFFIXES,
    STANDARD_STREAM,
    at_home,
    is_stream,
    writing,
)
from logicgraph.formats.output import Folder, Output


@contextmanager
def whole(output: str) -> Iterator[BinaryIO]:
    """Like `writing`, but a pipe or a terminal too gets nothing until all is there."""
    if is_stream(output):
        with tempfile.TemporaryFile() as spool:
            yield spool
            spool.seek(0)
            with writing(output) as stream:
                shutil.copyfileobj(spool, stream)
    else:
        with writing(output) as stream:
            yield stream


def write_files(
    activity: str,
    corpora: list[str],
    output: str,
    change: Callable[[Corpus], Corpus],
    format: str | None = None,
    together: bool = False,
) -> None:
    """Write what `change` makes of the files: all to one, or each under its name in a folder.

    If `change` needs the files `together`, only a format that names its own files fills a folder.
    """
    files = corpus_files(corpora)
    is_folder = output != STANDARD_STREAM and (output.endswith("/") or at_home(output).is_dir())
    with progress(activity) as status:
        if is_folder and (len(files) == 1 or not together) and not _fill_at_once(files, format):
            with Folder(output) as folder:
                for name, file in _names(corpora, format).items():
                    Output(change(status.read(file)).shards, format).write_into(folder, name)
            return
        result = Output(change(status.read(*files)).shards, format, output)
        if result.is_folder:
            result.write_folder()
        else:
            with whole(output) as stream:
                stream.writelines(result.chunks())


def _fill_at_once(files: list[str], format: str | None) -> bool:
    """Whether one format names all the files, which need no subfolders."""
    formats = {format_named(format)} if format else set(map(format_by_suffix, files))
    return (
        len(formats) == len({Path(file).parent for file in files}) == 1 and formats.pop().is_folder
    )


def _names(corpora: list[str], format: str | None) -> dict[Path, str]:
    """The file that goes under each name. One from a folder keeps its subfolders."""
    files: dict[Path, str] = {}
    for corpus in corpora:
        if corpus == STANDARD_STREAM:
            raise FileError("standard input has no name to be written under in a folder")
        root = Path(corpus).expanduser()
        for file in corpus_files([corpus]):
            name = Path(file).relative_to(root if root.is_dir() else Path(file).parent)
            name = _with_suffix_of(format, name) if format else name
            if name in files:
                raise FileError(f"{files[name]} and {file} would both be written as {name}")
            files[name] = file
    return files


def _with_suffix_of(format: str, name: Path) -> Path:
    compression = name.suffix if name.suffix in COMPRESSION_SUFFIXES else ""
    plain = name.with_suffix("") if compression else name
    return plain.with_suffix((*format_named(format).suffixes, ".conllu")[0] + compression)
