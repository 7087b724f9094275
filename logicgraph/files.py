"""Finding and opening files, and remembering which were read."""

import codecs
import glob
import io
import os
import re
import stat
from collections import deque
from collections.abc import Collection, Hashable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, Protocol, cast

from logicgraph.errors import CorpusError, FileError, LimitError, Place, did_you_mean

STANDARD_STREAM = "-"
STANDARD_INPUT = Path("/dev/stdin")
"""It leads to the file that `<` names, where the system has such a path."""
COMPRESSION_SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
COMPRESSION_MARKS = (b"\x1f\x8b", b"BZh", b"\xfd7z", b"(\xb5/")
"""How such files begin, whatever they are named."""
ONTONOTES_VERSION = re.compile(r"^\.v[0-9]+_(?=gold_|auto_)")
MAX_DOCUMENT_BYTES = 64 * 2**20
"""The limit for a file in a format that is read whole."""
DECODED_BYTES = 2**16


class Stamp(NamedTuple):
    """What tells, without reading a file, that it is as it was. Times are in nanoseconds."""

    size: int
    modified: int
    status_changed: int
    """It also moves when an edit keeps the time of modification, except on Windows."""

    @classmethod
    def of(cls, path: str | Path) -> "Stamp | None":
        """None if there is no such file."""
        try:
            status = Path(path).stat()
        except OSError:
            return None
        return cls(status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def identity_of(file: Path | int) -> Hashable:
    """What all names and descriptors of a file or folder share. None for anything else."""
    try:
        status = os.stat(file)  # noqa: PTH116  (it takes a descriptor too)
    except OSError:
        return None
    if not (stat.S_ISREG(status.st_mode) or stat.S_ISDIR(status.st_mode)):
        return None
    if status.st_ino:
        return status.st_dev, status.st_ino
    return None if isinstance(file, int) else file.resolve()  # some file systems have no numbers


@dataclass
class Input:
    """A file that a result was made from, and which no output may therefore destroy."""

    name: str
    """The file as messages and places name it."""
    path: Path
    """Absolute, since the working directory may change."""
    role: str
    """What the file is to the run, such as "corpus", "rules" or "model"."""
    stamp: Stamp | None
    """The file's stamp when it was read, or None if it is known to differ from what was read."""

    @classmethod
    def of(cls, path: str | Path, role: str) -> "Input":
        """A file that is read now."""
        found = STANDARD_INPUT if path == STANDARD_STREAM else at_home(path).absolute()
        return cls(File(str(path)).path, found, role, Stamp.of(found))

    @property
    def is_file(self) -> bool:
        """Whether it is a plain file with a name of its own, which will be there for later runs."""
        return self.path.is_file() and self.path != STANDARD_INPUT


class HasInputs(Protocol):
    """Something that was made from files: a corpus, rules, a model, or a result of those."""

    def inputs(self) -> Iterable[Input]: ...


def format_suffix(path: str | Path) -> str:
    """`.conllu` for `a.conllu` and for `a.CONLLU.gz`, and `.gold_conll` for `a.v4_gold_conll`."""
    name = Path(str(path).lower())
    suffix = (name.with_suffix("") if name.suffix in COMPRESSION_SUFFIXES else name).suffix
    return ONTONOTES_VERSION.sub(".", suffix)


def stem(path: str) -> str:
    """`x/a` for `x/a.conllu.gz`."""
    name = Path(path)
    return str(
        (name.with_suffix("") if name.suffix in COMPRESSION_SUFFIXES else name).with_suffix("")
    )


def is_stream(path: str | Path) -> bool:
    """Whether the path is a pipe or a terminal, whose bytes pass only once."""
    return str(path) in (STANDARD_STREAM, "") or Path(path).is_fifo() or Path(path).is_char_device()


@dataclass(frozen=True)
class File:
    """A file of a corpus, which may be open already."""

    name: str
    stream: BinaryIO | None = None

    @property
    def path(self) -> str:
        """The file as messages name it."""
        return "<stdin>" if self.name == STANDARD_STREAM else self.name

    def open(self) -> AbstractContextManager[BinaryIO]:
        return nullcontext(self.stream) if self.stream else reading(self.name)

    def text(self) -> str:
        """The whole file, with its line ends and its byte order mark, if it has one."""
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
    try:
        if not _is_utf8(data):
            data.decode()
    except UnicodeDecodeError as error:
        start = data.rfind(b"\n", 0, error.start) + 1
        line = data[start : error.start + 200].split(b"\n")[0].decode(errors="replace")
        column = len(data[start : error.start].decode()) + 1
        place = Place(path, first_line + data.count(b"\n", 0, start), line, column)
        cause = f"the byte 0x{data[error.start]:02x} is not UTF-8"
        raise CorpusError(cause, place, "save the file as UTF-8") from None


def _is_utf8(data: bytes) -> bool:
    """Block by block, since making one long string would take several times as long."""
    decoder, view = codecs.getincrementaldecoder("utf-8")(), memoryview(data)
    try:
        for start in range(0, len(data), DECODED_BYTES):
            decoder.decode(view[start : start + DECODED_BYTES])
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        return False
    return True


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


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """The files with those suffixes in a folder and its subfolders, but for hidden ones.

    Links to folders are followed. A folder that is reached in several ways is searched once, by
    the way with the fewest links.
    """
    found: list[Path] = []
    searched: set[Hashable] = set()
    unsearched = deque([folder])
    while unsearched:
        current = unsearched.popleft()
        if (identity := identity_of(current)) in searched:
            continue
        searched.add(identity)
        for entry in sorted(os.scandir(current), key=lambda entry: entry.name):
            if entry.name.startswith("."):
                continue
            if entry.is_dir():
                (unsearched.append if entry.is_symlink() else unsearched.appendleft)(Path(entry))
            elif format_suffix(entry.name) in suffixes:  # a broken link too, to be told of
                found.append(Path(entry))
    return sorted(found)


@dataclass(frozen=True)
class FileSearch:
    """A way in which the files of a corpus were found, which can be gone again."""

    folder: Path
    pattern: str = ""
    """A glob in the folder. Without one, the folder is searched with its subfolders."""
    stems: frozenset[str] = frozenset()
    """If there are any, only the files of these names count, with whatever suffix."""

    @classmethod
    def of(cls, corpus: str) -> "FileSearch | None":
        """The search that a folder or a glob stands for. None for a file."""
        path = at_home(corpus).absolute()
        if corpus == STANDARD_STREAM or path.exists():
            return cls(path) if path.is_dir() else None
        folder = next(parent for parent in path.parents if parent.is_dir())
        return cls(folder, path.relative_to(folder).as_posix())

    def run(self, suffixes: Collection[str]) -> list[str]:
        """The files that have those suffixes, by their paths from the folder."""
        names = glob.glob(self.pattern, root_dir=self.folder, recursive=True)  # noqa: PTH207
        names = [name for name in names if not self.stems or stem(name) in self.stems]
        found = [
            file
            for path in (self.folder / name for name in (names if self.pattern else [""]))
            for file in (files_in(path, suffixes) if path.is_dir() else [path])
            if format_suffix(file) in suffixes
        ]
        return sorted({file.relative_to(self.folder).as_posix() for file in found})


def _expand(corpus: str, suffixes: Collection[str]) -> list[str]:
    path = at_home(corpus)
    if path.is_dir():
        files = list(map(str, files_in(path, suffixes)))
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
    with explaining(path, "read"), _opened(path) as stream:
        yield io.BufferedReader(_Decompressed(stream), 1 << 16)


def _opened(path: str) -> BinaryIO:
    if path != STANDARD_STREAM and Path(path).is_file() and not path.endswith(COMPRESSION_SUFFIXES):
        with Path(path).open("rb") as stream:
            is_plain = not stream.read(3).startswith(COMPRESSION_MARKS)
        if is_plain:
            return Path(path).open("rb")
    from xopen import xopen  # a plain file has no use for its decompressors

    return xopen(path, "rb", threads=0)


class _Decompressed(io.RawIOBase):
    """Each decompressor has exceptions of its own for a damaged file. This has only `OSError`."""

    def __init__(self, stream: BinaryIO) -> None:
        self._stream = cast(io.BufferedIOBase, stream)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            return self._stream.readinto(buffer)
        except Exception as error:
            raise OSError(_reason(error)) from error


@contextmanager
def explaining(path: str | Path, verb: str) -> Iterator[None]:
    """Turns the system's errors into ours: "PATH: cannot be VERB: why"."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise FileError(f"{path}: cannot be {verb}: {_reason(error)}") from error


def _reason(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
