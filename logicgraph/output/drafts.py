"""Outputs that are written but not yet in place: a hidden file, or a spool for a stream."""

import io
import os
import re
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, cast

from logicgraph.files import COMPRESSION_SUFFIXES, STANDARD_STREAM, explaining
from logicgraph.output.guard import Destination
from logicgraph.output.terminals import Screen

DESCRIPTOR_PATH = re.compile(r"/(?:dev|proc/self)/fd/([0-9]+)")
STANDARD_OUTPUT, STANDARD_ERROR = 1, 2


class FileDraft:
    """The next version of a file, hidden beside it, or the removal of the file."""

    def __init__(self, destination: Destination, is_forced: bool) -> None:
        self.destination, self.is_forced = destination, is_forced
        self._target, token = destination.path, secrets.token_hex(4)
        self.written = self._target.with_name(f".{token}.new")
        """Where the new version lies until it is put in place."""
        self._old = self._target.with_name(f".{token}.old")
        self.is_complete = self._is_removal = self._is_begun = False

    def mark_as_removal(self) -> None:
        self.is_complete = self._is_removal = True

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """A stream that compresses if the suffix says so."""
        with explaining(self.destination.name, "written"):
            if self._target.is_dir():
                raise IsADirectoryError("this is a folder, and a file is needed")
            with self.written.open("xb") as file:
                if self._target.exists():
                    shutil.copymode(self._target, self.written)  # at once: it may be private
                if suffix := self._compression():
                    from xopen import xopen  # plain output has no use for its compressors

                    with xopen(file, "wb", format=suffix[1:], threads=0) as compressor:
                        yield compressor
                else:
                    yield file
                file.flush()
                os.fsync(file.fileno())  # Windows takes only a handle that is open for writing
        self.is_complete = True

    def _compression(self) -> str | None:
        """The suffix that asks for it: that of the name, or of the file that this links to."""
        suffixes = (path.suffix.lower() for path in (Path(self.destination.name), self._target))
        return next((suffix for suffix in suffixes if suffix in COMPRESSION_SUFFIXES), None)

    def put_in_place(self) -> None:
        """The old version is kept until `discard`, for `take_back`."""
        with explaining(self.destination.name, "written"):
            if self._target.is_file():
                try:
                    os.link(self._target, self._old)  # so that the name is never missing
                except OSError:  # not every file system has links
                    self._target.replace(self._old)
            self._is_begun = True
            if self._is_removal:
                self._target.unlink(missing_ok=True)
            else:
                self.written.replace(self._target)

    def take_back(self) -> None:
        """Undo `put_in_place`, however far it got."""
        if self._old.exists():
            self._old.replace(self._target)
        elif self._is_begun and not self.written.exists():
            self._target.unlink(missing_ok=True)
        self.drop_old_version()

    def drop_old_version(self) -> None:
        with suppress(OSError):
            self._old.unlink()

    def discard(self) -> None:
        with suppress(OSError):
            self.written.unlink()


class StreamDraft:
    """Holds back what goes to a pipe, a terminal or an open descriptor until all is there."""

    def __init__(self, path: str | Path, coloured: bool = False) -> None:
        self._path, self._coloured, self.is_complete = path, coloured, False
        self._spool = tempfile.SpooledTemporaryFile(io.DEFAULT_BUFFER_SIZE)  # noqa: SIM115

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        with explaining("a draft in the folder for temporary files", "written"):
            yield cast(BinaryIO, self._spool)
            self._spool.flush()
        self.is_complete = True

    def send(self) -> None:
        self._spool.seek(0)
        with open_stream(self._path, self._coloured) as stream:
            # A terminal gets whole lines, so that no colour is cut in two.
            if stream.isatty():
                stream.writelines(self._spool)
            else:
                shutil.copyfileobj(self._spool, stream)

    def discard(self) -> None:
        with suppress(OSError):  # closing flushes, which fails again on a full disk
            self._spool.close()


@contextmanager
def open_stream(path: str | Path, coloured: bool = False) -> Iterator[BinaryIO]:
    """A descriptor is used as it is: opening its file anew would empty a log that `>>` names."""
    descriptor = descriptor_of(path)
    with explaining(path, "written"):
        if descriptor == STANDARD_OUTPUT:
            sys.stdout.flush()
            yield _screened(sys.stdout.buffer, coloured)
            sys.stdout.buffer.flush()
        else:
            with open(descriptor or path, "wb", closefd=not descriptor) as stream:
                yield _screened(stream, coloured)


def _screened(stream: BinaryIO, coloured: bool) -> BinaryIO:
    return cast(BinaryIO, Screen(stream, coloured)) if stream.isatty() else stream


def descriptor_of(path: str | Path) -> int | None:
    """The open descriptor that a path such as `-`, `/dev/stdout` or `/dev/fd/3` stands for."""
    if str(path) == STANDARD_STREAM:
        return STANDARD_OUTPUT
    if numbered := DESCRIPTOR_PATH.fullmatch(str(path)):
        return int(numbered[1])
    with suppress(OSError):
        status = Path(path).stat()
        for descriptor in STANDARD_OUTPUT, STANDARD_ERROR:
            if status.st_ino and os.path.samestat(status, os.fstat(descriptor)):
                return descriptor
    return None
