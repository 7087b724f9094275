"""Writes corpora so that they appear whole or not at all, wherever they go."""

import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from logicgraph.api.corpus import Corpus
from logicgraph.cli.console import progress
from logicgraph.errors import FileError
from logicgraph.formats import corpus_files, format_named
from logicgraph.formats.files import COMPRESSION_SUFFIXES, STANDARD_STREAM, writing


@contextmanager
def whole(output: str) -> Iterator[BinaryIO]:
    """Like `writing`, but a pipe or a terminal too gets nothing until all is there."""
    if output == STANDARD_STREAM or Path(output).is_fifo() or Path(output).is_char_device():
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
    encode: Callable[[Corpus], Iterator[bytes]],
    format: str | None = None,
) -> None:
    """Write what `encode` makes of each file: all to one, or each under its name in a folder."""
    folder = Path(output).expanduser()
    if output == STANDARD_STREAM or not (output.endswith("/") or folder.is_dir()):
        files = corpus_files(corpora)
        with whole(output) as stream, progress(activity) as status:
            stream.writelines(chunk for file in files for chunk in encode(status.read(file)))
        return
    # No draft takes its place before all are written.
    with ExitStack() as drafts, progress(activity) as status:
        for name, file in _names(corpora, format).items():
            _make_folder((folder / name).parent, drafts)
            with drafts.enter_context(writing(folder / name)) as stream:
                stream.writelines(encode(status.read(file)))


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
    return plain.with_suffix(format_named(format).suffixes[0] + compression)


def _make_folder(folder: Path, cleanup: ExitStack) -> None:
    """Make the folder and those above it. They go again if they stay empty."""
    if not folder.exists():
        _make_folder(folder.parent, cleanup)
        folder.mkdir(exist_ok=True)
        cleanup.callback(_remove_if_empty, folder)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
