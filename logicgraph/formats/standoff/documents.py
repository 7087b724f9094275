"""A document: a text, and the annotations and the parse beside it."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from logicgraph.errors import FileError, Place
from logicgraph.files import File, format_suffix, stem
from logicgraph.formats import FORMATS
from logicgraph.formats.pieces import BYTE_ORDER_MARK, Piece, Text, packed
from logicgraph.formats.standoff import annotations
from logicgraph.formats.standoff.annotations import Annotation

SHARD_BYTES = 8 * 2**20
TEXT = ".txt"
ANNOTATIONS = FORMATS["standoff"].suffixes
PARSES = [suffix for suffix in FORMATS["standoff"].claims if suffix not in ANNOTATIONS]
"""The suffixes of parses. Of several that a document has, the first is read."""
SENTENCE_END = r"\n|(?<=[.!?])\s+(?=[A-Z])"
WORD = r"\w+|\S"


@dataclass(frozen=True)
class Document:
    """The files that share a name, with their annotations parsed."""

    name: str
    """Its path without a suffix, from the folder that holds all the documents."""
    files: Mapping[str, File]
    """By suffix, as are their `contents`."""
    contents: Mapping[str, str]
    annotations: Sequence[Annotation]
    text: str
    """The text as the offsets count it."""
    settings: Mapping[str, bytes]
    """By name, brat's .conf files in the folders of which this is the first document."""

    @property
    def parse_suffix(self) -> str | None:
        return _parse_suffix(self.files)

    def parse(self) -> File:
        """The file of the parse or, without one, the text as CoNLL-U sentences of bare words."""
        if self.parse_suffix:
            name, content = self.files[self.parse_suffix].name, self.contents[self.parse_suffix]
        else:
            name, content = self.files[TEXT].name, "\n".join(_unparsed(self.text))
        return File(name, io.BytesIO(content.encode()))


def cut(files: Iterable[File]) -> Iterator[Piece]:
    """The documents of a piece have parses of one kind.

    Its settings give, for the stem of each, its name in the corpus and its `.conf` files in hex.
    """
    stems = {stem(file.name): file for file in files}
    paths = [Path(os.path.abspath(name)) for name in stems]  # noqa: PTH100  (links stay as they are)
    top = os.path.commonpath([path.parent for path in paths]) if paths else ""
    about, seen = {}, set[Path]()
    for path_stem, name in zip(stems, (path.relative_to(top) for path in paths), strict=True):
        folders = sorted({*name.parents} - seen)
        seen.update(folders)
        found = (conf for folder in folders for conf in sorted(Path(top, folder).glob("*.conf")))
        settings = {str(c.relative_to(top)): c.read_bytes().hex() for c in found if c.is_file()}
        about[path_stem] = str(name), settings
    for _, alike in groupby(map(_files, stems.values()), _parse_suffix):
        texts = (list(map(Text.of, files.values())) for files in alike)
        for piece in packed("standoff", texts, SHARD_BYTES):
            stems_held = (stem(text.path) for text in piece.texts)
            held = {name: about[name] for name in stems_held}
            confs = [str(Path(top, conf)) for _, found in held.values() for conf in found]
            yield replace(piece, settings=held, settings_files=confs)


def _files(given: File) -> dict[str, File]:
    files = {s: file for s in (TEXT, *ANNOTATIONS, *PARSES) if (file := given.beside(s))}
    if TEXT not in files:
        missing = stem(given.name) + TEXT
        raise FileError(f"{given.path}: annotations need their text, and there is no {missing}")
    if not files.keys() & ANNOTATIONS:
        raise FileError(f"{given.path}: the suffix must be {', '.join(ANNOTATIONS)}, in lower case")
    return files


def _parse_suffix(files: Mapping[str, File]) -> str | None:
    return next((suffix for suffix in PARSES if suffix in files), None)


def documents(piece: Piece) -> list[Document]:
    return [
        _document(
            *piece.settings[path_stem], texts={format_suffix(text.path): text for text in texts}
        )
        for path_stem, texts in groupby(piece.texts, lambda text: stem(text.path))
    ]


def _document(name: str, settings: Mapping[str, str], *, texts: Mapping[str, Text]) -> Document:
    files = {suffix: File(text.path) for suffix, text in texts.items()}
    contents = {suffix: text.data.decode() for suffix, text in texts.items()}
    found = [
        annotation
        for suffix in ANNOTATIONS
        if suffix in files
        for annotation in annotations.parse(files[suffix].path, contents[suffix])
    ]
    annotations.check_references(found)
    confs = {conf: bytes.fromhex(content) for conf, content in settings.items()}
    return Document(name, files, contents, found, _as_counted(contents[TEXT], found), confs)


def _as_counted(text: str, found: Sequence[Annotation]) -> str:
    """The text that the offsets fit: some tools count a byte order mark and a CR, others not."""
    bare = text.removeprefix(BYTE_ORDER_MARK)
    errors = []
    for reading in dict.fromkeys([text, bare, bare.replace("\r\n", "\n")]):
        if not (error := annotations.misquoted(found, reading)):
            return reading
        errors.append(error)
    places: list[Place | None] = [annotation.place for annotation in found]
    raise max(errors, key=lambda error: places.index(error.place))


def _unparsed(text: str) -> Iterator[str]:
    for sentence in re.split(SENTENCE_END, text.removeprefix(BYTE_ORDER_MARK)):
        words = enumerate(re.findall(WORD, sentence), 1)
        yield "".join(f"{number}\t{word}" + "\t_" * 8 + "\n" for number, word in words)
