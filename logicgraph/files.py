"""Finding, opening and safely writing files."""

import glob
import io
import os
import secrets
import shutil
import sys
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from xopen import xopen

from logicgraph.errors import CorpusError, FileError, LimitError, Place, did_you_mean

STANDARD_STREAM = "-"
COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
MAX_DOCUMENT_BYTES = 64 * 2**20
"""Of a file in a format that is read whole."""


def format_suffix(path: str | Path) -> str:
    """`.conllu` for `a.conllu` and for `a.CONLLU.gz`."""
    name = Path(str(path).lower())
    return (name.with_suffix("") if name.suffix in COMPRESSION_SUFFIXES else name).suffix


def stem(path: str) -> str:
    """`x/a` for `x/a.conllu.gz`."""
    name = Path(path)
    return str(
        (name.with_suffix("") if name.suffix in COMPRESSION_SUFFIXES else name).with_suffix("")
    )


def is_stream(path: str | Path) -> bool:
    """Whether it is a pipe or a terminal, whose bytes pass only once."""
    return str(path) in (STANDARD_STREAM, "") or Path(path).is_fifo() or Path(path).is_char_device()


@dataclass(frozen=True)
class File:
    """A file of a corpus, which may be open already."""

    name: str
    stream: BinaryIO | None = None

    @property
    def path(self) -> str:
        """As messages name it."""
        return "<stdin>" if self.name == STANDARD_STREAM else self.name

    def open(self) -> AbstractContextManager[BinaryIO]:
        return nullcontext(self.stream) if self.stream else reading(self.name)

    def text(self) -> str:
        """With its line ends and its byte order mark, if it has one."""
        with self.open() as stream:
            data = stream.read(MAX_DOCUMENT_BYTES + 1)
        if len(data) > MAX_DOCUMENT_BYTES:
            cause = f"{self.path}: this document is longer than {MAX_DOCUMENT_BYTES // 2**20} MB"
            raise LimitError(cause, hint="cut it into several files")
        check_utf8(data, self.path, 1)
        return data.decode()

    def beside(self, suffix: str) -> "File | None":
        """The file of the same name with another suffix, compressed or not."""
        names = (stem(self.name) + suffix + end for end in ("", *COMPRESSION_SUFFIXES))
        return next((File(name) for name in names if Path(name).is_file()), None)


def check_utf8(data: bytes, path: str, first_line: int) -> None:
    """Raise an error at the first byte that is not UTF-8."""
    import polars as pl  # a command tells the mistakes of a pattern before this is loaded

    try:
        # Decoding a long text takes ten times as long as Polars takes to find that it can be done.
        with suppress(pl.exceptions.ComputeError):
            if data.isascii() or len(pl.Series([data], dtype=pl.Binary).cast(pl.String)):
                return
        data.decode()
    except UnicodeDecodeError as error:
        start = data.rfind(b"\n", 0, error.start) + 1
        line = data[start : error.start + 200].split(b"\n")[0].decode(errors="replace")
        column = len(data[start : error.start].decode()) + 1
        place = Place(path, first_line + data.count(b"\n", 0, start), line, column)
        cause = f"the byte 0x{data[error.start]:02x} is not UTF-8"
        raise CorpusError(cause, place, "save the file as UTF-8") from None


def shipped_folder(name: str) -> Path:
    """`rules` or `grammars`: inside the package once it is installed, and beside it in a clone."""
    package = Path(__file__).parent
    return package / name if (package / name).is_dir() else package.parent / name


def expand(corpus: str, suffixes: Collection[str]) -> list[str]:
    """The files that a file name, folder, glob or `-` stands for, in a fixed order."""
    with explaining(corpus, "read"):
        return _expand(corpus, suffixes)


def at_home(path: str | Path) -> Path:
    """Expands a leading `~`. Unlike `Path.expanduser`, it takes `~draft` for a plain name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _expand(corpus: str, suffixes: Collection[str]) -> list[str]:
    path = at_home(corpus)
    if path.is_dir():
        files = [
            str(file)
            for file in sorted(path.rglob("*"))
            if format_suffix(file) in suffixes
            and file.is_file()
            and not any(part.startswith(".") for part in file.relative_to(path).parts)
        ]
        if not files:
            raise FileError(f"{corpus}: the folder holds no {', '.join(suffixes)} file")
        return files
    if corpus == STANDARD_STREAM:
        return [corpus]
    if path.exists():
        return [str(path)]
    matched = sorted(glob.glob(str(path), recursive=True))  # noqa: PTH207  (it may be absolute)
    if not matched:
        beside = map(str, path.parent.glob("*"))
        raise FileError(f"{corpus}: no such file", hint=did_you_mean(corpus, beside))
    return list(dict.fromkeys(file for match in matched for file in expand(match, suffixes)))


@contextmanager
def reading(path: str) -> Iterator[io.BufferedReader]:
    """The bytes of a file, compressed or not."""
    with explaining(path, "read"), xopen(path, "rb", threads=0) as stream:
        yield io.BufferedReader(_Decompressed(stream), 1 << 16)


class _Decompressed(io.RawIOBase):
    """Each decompressor has exceptions of its own for a damaged file. This has only `OSError`."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            data = self._stream.read(len(buffer))
        except Exception as error:
            raise OSError(_reason(error)) from error
        buffer[: len(data)] = data
        return len(data)


@contextmanager
def writing(path: str | Path) -> Iterator[BinaryIO]:
    """A stream whose bytes appear under `path` once all are written, compressed by its suffix."""
    if str(path) == STANDARD_STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if str(path).endswith(("/", os.sep)):
        raise FileError(f"{path}: cannot be written: it names a folder, and a file is needed")
    with explaining(path, "written"):
        if Path(path).is_char_device() or Path(path).is_fifo():
            with Path(path).open("wb") as device:
                yield device
        else:
            with replacing(path) as draft, xopen(draft, "wb", threads=0) as stream:
                yield stream


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """A free name for a file or folder, which takes the place of `path` if all goes well."""
    target = at_home(path).resolve()
    draft = target.with_name(f".{secrets.token_hex(4)}.{target.name}")
    old = draft.with_name(f".old{draft.name}")
    try:
        with explaining(path, "written"):
            yield draft
            if target.exists():
                shutil.copymode(target, draft)
            if draft.is_file():
                with draft.open("rb") as written:
                    os.fsync(written.fileno())
            elif target.is_dir():
                target.rename(old)  # one folder cannot be renamed over another
            draft.replace(target)
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        for leftover in draft, old:
            if leftover.is_dir():
                shutil.rmtree(leftover)
            elif leftover.exists():
                leftover.unlink()


@contextmanager
def explaining(path: str | Path, verb: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FileError(f"{path}: cannot be {verb}: {_reason(error)}") from error


def _reason(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
