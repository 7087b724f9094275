"""Files that appear together, or not at all."""

import os
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from logicgraph.errors import FileError
from logicgraph.files import HasInputs, Input, at_home, explaining, is_stream
from logicgraph.output import interruptions
from logicgraph.output.drafts import FileDraft, StreamDraft, descriptor_of, open_stream
from logicgraph.output.guard import Destination, Guard, note_own_write

_current: ContextVar["Transaction | None"] = ContextVar("transaction", default=None)


@contextmanager
def transaction(*protected: HasInputs, force: bool = False) -> Iterator["Transaction"]:
    """All that is written in the block appears when it ends, or nothing does if it fails.

    No output may replace a file that the `protected` corpora, rules or models were read from,
    unless `force` is given. A transaction inside another becomes part of that one.
    """
    outer = _current.get()
    opened = Transaction(outer, force)
    opened.protect(*protected)
    token = _current.set(opened)
    with interruptions.unwinding():
        try:
            yield opened
            opened._finish()
        finally:
            _current.reset(token)
            with interruptions.postponed():
                opened._cleanup.close()


class Transaction:
    """The outputs of a run, as drafts. `transaction` makes one."""

    def __init__(self, outer: "Transaction | None", force: bool) -> None:
        self.force: bool = force or bool(outer and outer.force)
        self._outer = outer
        self._protected: list[HasInputs] = outer._protected if outer else []
        self._guard = Guard(self._protected)
        self._claimed: set[Path | int] = set(outer._claimed) if outer else set()
        """The files and descriptors that are being written."""
        self._files: list[FileDraft] = []
        self._streams: list[StreamDraft] = []
        self._cleanup = ExitStack()

    def protect(self, *more: HasInputs) -> None:
        """Keep the outputs off the files that these were read from, too."""
        self._protected += more
        self._guard = Guard(self._protected)

    def write(self, path: str | Path, content: str | bytes) -> None:
        """Write a whole file, or `-` for standard output. Text is written as UTF-8."""
        with self.open(path) as stream:
            stream.write(content.encode(errors="replace") if isinstance(content, str) else content)

    def open(
        self,
        path: str | Path,
        *,
        hold_back: bool = True,
        is_index: bool = False,
        updates: Callable[[Input], bool] | None = None,
    ) -> AbstractContextManager[BinaryIO]:
        """A stream of bytes for a file, which is compressed if its suffix says so.

        Without `hold_back`, a pipe or a terminal gets the bytes at once. For the other keywords,
        see `Destination`.
        """
        if not str(path) or str(path).endswith(("/", os.sep)):
            raise FileError(f"{path}: cannot be written: it names a folder, and a file is needed")
        with explaining(path, "written"):
            descriptor = descriptor_of(path)
            if descriptor is None and not is_stream(path):
                return self._add_file(Destination.of(path, is_index, updates)).open()
        if str(path) != os.devnull:
            self._claim(path, descriptor or Path(path).resolve())
        if not hold_back:
            return open_stream(path)
        self._streams.append(draft := StreamDraft(path))
        self._cleanup.callback(draft.discard)
        return draft.open()

    def remove(self, path: str | Path) -> None:
        """Remove a file, or the link that the path is."""
        self._add_file(Destination(str(path), at_home(path).absolute())).mark_as_removal()

    def make_folder(self, path: str | Path) -> None:
        """Make a folder and those above it. They go again if they stay empty."""
        folder = at_home(path).absolute()
        with explaining(path, "written"):
            if folder.is_file():
                raise FileError(f"{path}: cannot be written: it is a file, and a folder is needed")
            for missing in reversed([f for f in (folder, *folder.parents) if not f.exists()]):
                self._cleanup.callback(_remove_if_empty, missing)
                missing.mkdir(exist_ok=True)

    def check(self, path: str | Path) -> None:
        """Refuse now what would be refused after long work: to write the path as a new file."""
        if not self.force and descriptor_of(path) is None:
            with explaining(path, "written"):
                self._guard.check(Destination.of(path))

    def check_again(self) -> None:
        """Refuse now any file that has been opened, and is no longer the update that it seemed."""
        for draft in self._files:
            if not draft.is_forced:
                self._guard.check(draft.destination)

    def _add_file(self, destination: Destination) -> FileDraft:
        self._claim(destination.name, destination.path)
        if not self.force:
            self._guard.check(destination)
        self._files.append(draft := FileDraft(destination, self.force))
        self._cleanup.callback(draft.discard)
        return draft

    def _claim(self, name: str | Path, target: Path | int) -> None:
        if target in self._claimed:
            raise FileError(f"{name}: two outputs would both be written here")
        self._claimed.add(target)

    def _finish(self) -> None:
        if outer := self._outer:
            outer._claimed |= self._claimed
            outer._files += self._files
            outer._streams += self._streams
            outer._cleanup.push(self._cleanup.pop_all())
            return
        self.protect()  # more may have been read since, and files may have changed
        self.check_again()
        # A draft is incomplete if the caller has caught an error in writing it, and gone on.
        _put_in_place([draft for draft in self._files if draft.is_complete])
        for stream in self._streams:
            if stream.is_complete:
                stream.send()


def _put_in_place(drafts: list[FileDraft]) -> None:
    """All of them or, after an error or a signal, none."""
    with interruptions.postponed() as signals, ExitStack() as undo:
        for draft in drafts:
            undo.callback(draft.take_back)
            draft.put_in_place()
            if signals:
                break
        else:
            undo.pop_all()
            for draft in drafts:
                draft.drop_old_version()
                note_own_write(draft.destination)
            return
    # The signal's handler has let the program go on, which must not take the files for written.
    raise FileError("the run was interrupted by a signal, and nothing is written")


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
