"""A corpus cut into pieces: the bytes of one shard each, which can be parsed anywhere.

Cutting is quick and goes through the files in order. Parsing is slow, and needs only the piece.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, BinaryIO, NamedTuple, Protocol

from logicgraph.errors import LimitError, Place
from logicgraph.files import File
from logicgraph.formats import format_named
from logicgraph.graph.shard import Shard
from logicgraph.parallel import map_ahead
from logicgraph.report import Report

MAX_SENTENCE_BYTES = 16 * 2**20


class Text(NamedTuple):
    """A stretch of a file, with the numbers of its first line and its first tree."""

    path: str
    data: bytes
    line: int = 1
    tree: int = 1

    @classmethod
    def of(cls, file: File) -> "Text":
        return cls(file.path, file.text().encode())


class Unread(Protocol):
    """A piece of some files, or of an index."""

    @property
    def size(self) -> int:
        """The bytes that there are to parse."""

    def shard(self, report: Report) -> Shard | None:
        """None if it holds no graph."""


@dataclass(frozen=True)
class Piece:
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
        return shard if shard and shard.graph_count else None


def shards_of(pieces: Iterable[Unread]) -> Iterator[Shard]:
    def parsed(piece: Unread) -> tuple[Shard | None, Report]:
        return piece.shard(report := Report()), report

    total = Report()
    for shard, report in map_ahead(parsed, pieces):
        total.merge(report)
        if shard:
            yield shard
    total.issue_warnings()


def packed(format: str, documents: Iterable[Sequence[Text]], size: int) -> Iterator[Piece]:
    """Whole documents, each of some files, as pieces of about `size` bytes."""
    texts, held = list[Text](), 0
    for document in documents:
        texts += document
        held += sum(len(text.data) for text in document)
        if held >= size:
            yield Piece(format, texts)
            texts, held = [], 0
    if texts:
        yield Piece(format, texts)


def stretches(file: File, size: int, cut_in: Callable[[bytes], int | None]) -> Iterator[Text]:
    """Whole sentences. `cut_in` tells where in a line a sentence ends, if one does."""
    line, carried = 1, b""
    with file.open() as stream:
        while data := carried + stream.read(size):
            place = Place(file.path, line + data.count(b"\n"))
            rest, carried = _rest_of_sentence(stream, cut_in, place)
            yield Text(file.path, data + rest, line)
            line = place.line + rest.count(b"\n")


def _rest_of_sentence(
    stream: BinaryIO, cut_in: Callable[[bytes], int | None], place: Place
) -> tuple[bytes, bytes]:
    rest = bytearray(stream.readline(MAX_SENTENCE_BYTES))
    while line := stream.readline(MAX_SENTENCE_BYTES):
        if len(rest) + len(line) > MAX_SENTENCE_BYTES:
            cause = f"this sentence does not end within {MAX_SENTENCE_BYTES // 2**20} MB"
            raise LimitError(cause, place)
        if (cut := cut_in(line)) is not None:
            return bytes(rest) + line[:cut], line[cut:]
        rest += line
    return bytes(rest), b""
