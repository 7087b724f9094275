"""Keeps what a pipe gives in a temporary file, for the passes after the first."""

import pickle
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator

from logicgraph.formats.pieces import Unread


class Spool:
    """Stands in for a function that cuts files into pieces, and can do so only once."""

    def __init__(self, cut: Callable[[bool, bool], Iterable[Unread]]) -> None:
        self._cut, self._file = cut, tempfile.TemporaryFile()  # noqa: SIM115  (it outlives a pass)
        weakref.finalize(self, self._file.close)
        self._starts: list[int] | None = None
        self._has_documents = False

    def __call__(self, needs_text: bool, by_document: bool) -> Iterator[Unread]:
        if self._starts is None:
            starts = []
            for piece in self._cut(True, by_document):
                starts.append(self._file.tell())
                pickle.dump(piece, self._file)
                yield piece
            self._starts, self._has_documents = starts, by_document
        elif by_document and not self._has_documents:
            yield from self._cut(needs_text, by_document)  # which says that the pipe is drained
        else:
            for start in self._starts:
                self._file.seek(start)
                yield pickle.load(self._file)
