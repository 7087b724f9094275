"""Files that appear together, or not at all."""

import os
from collections.abc import Collection, Hashable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from logicgraph.errors import OR_FORCE, FileError
from logicgraph.files import HasInputs, Stamp, at_home, explaining, identity_of, is_stream
from logicgraph.output import interruptions
from logicgraph.output.drafts import FileDraft, StreamDraft, descriptor_of, open_stream
from logicgraph.output.guard import Content, Destination, Guard

_current: ContextVar["Transaction | None"] = ContextVar("transaction", default=None)


@contextmanager
def transaction(*protected: HasInputs, force: bool = False) -> Iterator["Transaction"]:
    """All that this thread writes in the block appears when it ends, or nothing does if it fails.

    No output may replace a file that the `protected` corpora, rules or models were read from,
    unless `force` is given. A transaction inside another becomes part of that one.
    """
    opened = Transaction(_current.get(), force)
    opened.protect(*protected)
    token = _current.set(opened)
    with interruptions.unwinding():
        try:
            yield opened
            opened._finish()
        finally:
            _current.reset(token)
            with interruptions.postponed():
                opened._close()


class Transaction:
    """The outputs of a run, as drafts. `transaction` makes one."""

    def __init__(self, outer: "Transaction | None", force: bool) -> None:
        self.force: bool = force or bool(outer and outer.force)
        self._outer, self._is_closed = outer, False
        self._guard: Guard = outer._guard if outer else Guard()
        self._claimed: set[Path | int] = outer._claimed if outer else set()
        """The files and descriptors that are being written."""
        self._files: list[FileDraft] = []
        self._streams: list[StreamDraft] = []
        self._cleanup = ExitStack()

    def protect(self, *more: HasInputs) -> None:
        """Keep the outputs off the files that these were read from, too."""
        self._guard.protect(*more)

    def write(self, path: str | Path, content: str | bytes, *, coloured: bool = False) -> None:
        """Write a whole file, or `-` for standard output. Text is written as UTF-8."""
        with self.open(path, coloured=coloured) as stream:
            stream.write(content.encode(errors="replace") if isinstance(content, str) else content)

    def open(
        self,
        path: str | Path,
        *,
        hold_back: bool = True,
        coloured: bool = False,
        content: Content = "other",
        updates: Collection[Path] | None = (),
    ) -> AbstractContextManager[BinaryIO]:
        """A stream of bytes for a file, which is compressed if its suffix says so.

        Without `hold_back`, a pipe or a terminal gets the bytes at once. A terminal gets no control
        characters, but the colours of a `coloured` text. For the other keywords, see `Destination`.
        """
        if not str(path) or str(path).endswith(("/", os.sep)):
            raise FileError(f"{path}: cannot be written: it names a folder, and a file is needed")
        with explaining(path, "written"):
            descriptor = descriptor_of(path)
            if descriptor is None and not is_stream(path):
                destination = Destination(str(path), at_home(path).resolve(), content, updates)
                return self._add_file(destination).open()
        if descriptor and not self.force:
            self._check_redirection(descriptor)
        if str(path) != os.devnull:
            self._claim(path, descriptor or Path(path).resolve())
        if not hold_back:
            return open_stream(path, coloured)
        self._streams.append(draft := StreamDraft(path, coloured))
        self._cleanup.callback(draft.discard)
        return draft.open()

    def declare(self, path: str | Path, updates: Collection[Path]) -> None:
        """Say of an open file which inputs it is a new version of, and have it checked again."""
        for draft in self._files:
            if draft.destination.name == str(path):
                draft.destination.updates = updates
                self._check(draft)

    def remove(self, path: str | Path) -> None:
        """Remove a file, or the link that the path is."""
        self._add_file(Destination(str(path), at_home(path).absolute())).mark_as_removal()

    def make_folder(self, path: str | Path) -> None:
        """Make a folder and those above it. They go again if they stay empty."""
        folder = at_home(path).absolute()
        with explaining(path, "written"):
            if folder.is_dir():
                return
            if folder.exists():
                raise FileError(f"{path}: cannot be written: it is a file, and a folder is needed")
            for missing in reversed([f for f in (folder, *folder.parents) if not f.exists()]):
                self._cleanup.callback(_remove_if_empty, missing)
                missing.mkdir(exist_ok=True)

    def check(self, path: str | Path, content: Content = "other") -> None:
        """Refuse now what would be refused after long work: to write the path as a new file."""
        if not self.force and descriptor_of(path) is None:
            with explaining(path, "written"):
                self._guard.check(Destination(str(path), at_home(path).resolve(), content))

    def unforced_drafts(self) -> list[FileDraft]:
        """The files written so far, for a writer that has a check of its own to make."""
        return [draft for draft in self._files if not draft.is_forced]

    def _add_file(self, destination: Destination) -> FileDraft:
        self._check(draft := FileDraft(destination, self.force))
        self._claim(destination.name, destination.path)
        self._files.append(draft)
        self._cleanup.callback(draft.discard)
        return draft

    def _check(self, draft: FileDraft) -> None:
        if not draft.is_forced:
            self._guard.check(draft.destination)

    def _check_redirection(self, descriptor: int) -> None:
        for input in self._guard.inputs_at(descriptor):
            cause = f"{input.name}: the output is redirected to this file, which the run reads"
            raise FileError(cause, hint=f"name the output with -o, {OR_FORCE}")

    def _claim(self, name: str | Path, target: Path | int) -> None:
        if self._is_closed:
            raise FileError(f"{name}: cannot be written: the transaction has ended")
        if target in self._claimed:
            raise FileError(f"{name}: two outputs would both be written here")
        self._claimed.add(target)
        self._cleanup.callback(self._claimed.discard, target)

    def _finish(self) -> None:
        if outer := self._outer:
            outer._files += self._files
            outer._streams += self._streams
            outer._cleanup.push(self._cleanup.pop_all())
            return
        # A draft is incomplete if the caller has caught an error in writing it, and gone on.
        files = [draft for draft in self._files if draft.is_complete]
        self._guard.look_again()
        for draft in files:
            draft.destination.updates = draft.destination.updates or ()
            self._check(draft)
        updated = [input for draft in files for input in self._guard.updated_by(draft.destination)]
        _put_in_place(files)
        for input in updated:  # so that a loaded corpus can be written in place once more
            input.stamp = Stamp.of(input.path)
        for stream in self._streams:
            if stream.is_complete:
                stream.send()

    def _close(self) -> None:
        self._is_closed = True
        self._cleanup.close()


def _put_in_place(drafts: list[FileDraft]) -> None:
    """Replace all the files or, after an error or a signal, none."""
    placed: set[Hashable] = set()
    with interruptions.postponed() as signals, ExitStack() as undo:
        for draft in drafts:
            name, path = draft.destination.name, draft.destination.path
            if identity_of(path) in placed:  # as A and a are, on some file systems
                raise FileError(f"{name}: two outputs would both be written here")
            undo.callback(draft.take_back)
            draft.put_in_place()
            placed |= {identity_of(path)} - {None}
            if signals:
                break
        else:
            undo.pop_all()
            for draft in drafts:
                draft.drop_old_version()
            return
    # The signal's handler has let the program go on, which must not take the files for written.
    raise FileError("the run was interrupted by a signal, and nothing is written")


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
