"""A corpus cut into pieces: the bytes of one shard each, which can be parsed anywhere.

Cutting is quick and goes through the files in order. Parsing is slow, and needs only the piece.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, BinaryIO, NamedTuple, Protocol, TypeAlias

import numpy as np

from logicgraph.errors import LimitError, Place
from logicgraph.files import MAX_DOCUMENT_BYTES, File, check_utf8
from logicgraph.formats import format_named
from logicgraph.graph.shard import Shard
from logicgraph.parallel import map_ahead
from logicgraph.report import Report

SHARD_BYTES = 6 * 2**20
MAX_SENTENCE_BYTES = 16 * 2**20
BYTE_ORDER_MARK = "\ufeff"


class Text(NamedTuple):
    """A stretch of a file, with the numbers of its first line and its first tree."""

    path: str
    data: bytes
    line: int = 1
    tree: int = 1

    @classmethod
    def of(cls, file: File) -> "Text":
        """The whole file, for a format that cannot be cut."""
        return cls(file.path, file.text().encode())

    def decoded(self) -> str:
        """The text as it stands. A byte that is not UTF-8 is an error that names its line."""
        check_utf8(self.data, self.path, self.line)
        return self.data.decode()

    def lines(self) -> Iterator[Place]:
        """Each line with its number, without a byte order mark or the white space around it."""
        for number, line in enumerate(self.decoded().split("\n"), self.line):
            yield Place(self.path, number, line.removeprefix(BYTE_ORDER_MARK).strip())


class Unread(Protocol):
    """A piece of some files, or of an index."""

    @property
    def size(self) -> int:
        """The bytes that there are to parse."""

    def shard(self, report: Report) -> Shard | None:
        """The graphs of the piece, or None if it holds none."""


@dataclass(frozen=True)
class Piece:
    """Texts that a format parses into one shard. An index stores all but `settings_files`."""

    format: str
    texts: Sequence[Text]
    settings: Mapping[str, Any] = field(default_factory=dict)
    """What the format learned from earlier bytes or from the names of files, fit for JSON."""
    settings_files: Sequence[str] = ()
    """The paths of files whose bytes are in `settings`, and not among the texts."""

    @property
    def paths(self) -> list[str]:
        """Every file that was read for this piece."""
        return [*(text.path for text in self.texts), *self.settings_files]

    @property
    def size(self) -> int:
        return sum(len(text.data) for text in self.texts)

    def shard(self, report: Report) -> Shard | None:
        shard = format_named(self.format).codec.parse(self, report)
        if not (shard and shard.graph_count):
            return None
        context = self.settings.get("context")
        return replace(shard, context=context) if context else shard


def shards_of(pieces: Iterable[Unread]) -> Iterator[Shard]:
    """Parse the pieces in threads, and give the readers' warnings at the end."""

    def parsed(piece: Unread) -> tuple[Shard | None, Report]:
        return piece.shard(report := Report()), report

    total = Report()
    for shard, report in map_ahead(parsed, pieces):
        total.merge(report)
        if shard:
            yield shard
    total.issue_warnings()


class Cut(NamedTuple):
    """Where a stretch of a file is parted from what follows."""

    whole: bytes
    """Whole sentences, maybe none."""
    rest: bytes = b""
    """What has been read of the next."""
    trees: int = 0
    """How many trees `whole` has, in a format that numbers them."""


Boundary: TypeAlias = Callable[[Text, BinaryIO], Cut]
"""Cuts a stretch that ends anywhere. It may read on from the stream to the end of a sentence."""


LastDocument: TypeAlias = Callable[[bytes], int]
"""Finds where the last document begins in a stretch that ends anywhere. 0 if only one does."""


class ByDocument(File):
    """A file that is cut only between its documents."""


def stretches(
    file: File,
    boundary: Boundary,
    size: int = SHARD_BYTES,
    last_document: LastDocument = lambda _: 0,
) -> Iterator[Text]:
    r"""A file as texts of whole sentences, each of about `size` bytes.

    A file that is read `ByDocument` is one document, unless `last_document` finds more.

    >>> from io import BytesIO
    >>> file = File("a.txt", BytesIO(b"one\ntwo\n\nthree\n"))
    >>> [(text.line, text.data) for text in stretches(file, after_empty_line, 2)]
    [(1, b'one\ntwo\n\n'), (4, b'three\n')]
    """
    if isinstance(file, ByDocument):
        yield from _whole_documents(file, last_document, size)
        return
    line, tree, rest = 1, 1, b""
    with file.open() as stream:
        while len(block := stream.read(size)) == size:
            whole, rest, trees = boundary(Text(file.path, rest + block, line, tree), stream)
            if whole:
                yield Text(file.path, whole, line, tree)
            line, tree = line + count_lines(whole), tree + trees
    if rest or block:
        yield Text(file.path, rest + block, line, tree)


def _whole_documents(file: File, last_document: LastDocument, size: int) -> Iterator[Text]:
    """What is held always begins with a document, so the limit falls alike whatever the `size`."""
    line, held = 1, b""
    with file.open() as stream:
        while True:
            wanted = min(max(size, len(held)), MAX_DOCUMENT_BYTES + 1 - len(held))
            held += (block := stream.read(wanted))
            if len(block) < wanted:
                break
            if end := last_document(held):
                yield Text(file.path, whole := held[:end], line)
                line, held = line + count_lines(whole), held[end:]
            elif len(held) > MAX_DOCUMENT_BYTES:
                cause = f"this document is longer than {MAX_DOCUMENT_BYTES // 2**20} MB"
                hint = (
                    "a file is one document unless `# newdoc` or `#begin document` divides it:"
                    " add those, cut it into several files, or use the scope sentence"
                )
                raise LimitError(cause, Place(file.path, line), hint)
    if held:
        yield Text(file.path, held, line)


def after_empty_line(text: Text, stream: BinaryIO) -> Cut:
    """The `Boundary` of a format in which an empty line ends a sentence."""
    more, empty_line = _read_up_to(bytes.isspace, text, stream, "no empty line ends this sentence")
    return Cut(text.data + (more + empty_line))


def before_line(is_first: Callable[[bytes], object]) -> Boundary:
    """The `Boundary` of a format in which the first line of a sentence can be told by itself."""

    def boundary(text: Text, stream: BinaryIO) -> Cut:
        more, first_line = _read_up_to(is_first, text, stream, "this sentence does not end")
        return Cut(text.data + more, first_line)

    return boundary


between_lines = before_line(lambda _: True)
"""The `Boundary` of a format that has a sentence on each line."""


def _read_up_to(
    is_wanted: Callable[[bytes], object], text: Text, stream: BinaryIO, failure: str
) -> tuple[bytes, bytes]:
    """What stands between the text and the next line that is wanted, and that line."""
    more = bytearray(stream.readline(MAX_SENTENCE_BYTES))  # the text may end within a line
    while line := stream.readline(MAX_SENTENCE_BYTES):
        if len(more) + len(line) > MAX_SENTENCE_BYTES:
            place = Place(text.path, text.line + count_lines(text.data))
            raise LimitError(f"{failure} within {MAX_SENTENCE_BYTES // 2**20} MB", place)
        if is_wanted(line):
            break
        more += line
    return bytes(more), line


def count_lines(data: bytes) -> int:
    """The number of line ends, whether they are those of Unix, of Windows or of old Macs."""
    count = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
    return count + data.count(b"\r") - data.count(b"\r\n") if b"\r" in data else count


def cut_apart(
    format: str, files: Iterable[File], boundary: Boundary, size: int = SHARD_BYTES
) -> Iterator[Piece]:
    """A piece for each stretch of each file, so that no shard has graphs of two files."""
    return (Piece(format, [text]) for file in files for text in stretches(file, boundary, size))


def packed(format: str, documents: Iterable[Sequence[Text]], size: int) -> Iterator[Piece]:
    """Whole documents, each of one text or several, as pieces of about `size` bytes."""
    texts, held = list[Text](), 0
    for document in documents:
        texts += document
        held += sum(len(text.data) for text in document)
        if held >= size:
            yield Piece(format, texts)
            texts, held = [], 0
    if texts:
        yield Piece(format, texts)
