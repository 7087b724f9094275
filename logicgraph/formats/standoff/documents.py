"""A document: a text, and the annotations and the parse beside it."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from logicgraph.errors import FileError, Place
from logicgraph.formats import FORMATS
from logicgraph.formats.files import File, stem
from logicgraph.formats.standoff import annotations
from logicgraph.formats.standoff.annotations import BYTE_ORDER_MARK, Annotation

TEXT = ".txt"
ANNOTATIONS = FORMATS["standoff"].suffixes
PARSES = [suffix for suffix in FORMATS["standoff"].claims if suffix not in ANNOTATIONS]
"""Of several, the first is read."""
SENTENCE_END = r"\n|(?<=[.!?])\s+(?=[A-Z])"
WORD = r"\w+|\S"


@dataclass(frozen=True)
class Document:
    name: str
    """Its path without a suffix, from the folder that holds all the documents."""
    files: Mapping[str, File]
    """By suffix."""
    contents: Mapping[str, str]
    annotations: Sequence[Annotation]
    text: str
    """As the offsets count it."""
    settings: Mapping[str, File]
    """By name, brat's .conf files in the folders of which this is the first document."""

    @property
    def parse_suffix(self) -> str | None:
        return next((suffix for suffix in PARSES if suffix in self.files), None)

    def parse(self) -> File:
        """Without one, the text as sentences of words."""
        if self.parse_suffix:
            name, content = self.files[self.parse_suffix].name, self.contents[self.parse_suffix]
        else:
            name, content = self.files[TEXT].name, "\n".join(_unparsed(self.text))
        return File(name, io.BytesIO(content.encode()))


def documents(files: Iterable[File]) -> Iterator[Document]:
    stems = {stem(file.name): file for file in files}
    paths = [Path(os.path.abspath(name)) for name in stems]  # noqa: PTH100  (links stay as they are)
    top = os.path.commonpath([path.parent for path in paths]) if paths else ""
    seen: set[Path] = set()
    for path, file in zip(paths, stems.values(), strict=True):
        name = path.relative_to(top)
        found = (conf for new in {*name.parents} - seen for conf in Path(top, new).glob("*.conf"))
        settings = {str(conf.relative_to(top)): File(str(conf)) for conf in found if conf.is_file()}
        seen.update(name.parents)
        yield _document(str(name), file, settings)


def _document(name: str, given: File, settings: Mapping[str, File]) -> Document:
    files = {s: file for s in (TEXT, *ANNOTATIONS, *PARSES) if (file := given.beside(s))}
    if TEXT not in files:
        missing = stem(given.name) + TEXT
        raise FileError(f"{given.path}: annotations need their text, and there is no {missing}")
    if not files.keys() & ANNOTATIONS:
        raise FileError(f"{given.path}: the suffix must be {', '.join(ANNOTATIONS)}, in lower case")
    contents = {suffix: file.text() for suffix, file in files.items()}
    found = [
        annotation
        for suffix in ANNOTATIONS
        if suffix in files
        for annotation in annotations.parse(files[suffix].path, contents[suffix])
    ]
    annotations.check_references(found)
    return Document(name, files, contents, found, _as_counted(contents[TEXT], found), settings)


def _as_counted(text: str, found: Sequence[Annotation]) -> str:
    """Some tools count a byte order mark and a carriage return, and some do not."""
    bare = text.removeprefix(BYTE_ORDER_MARK)
    errors = []
    for reading in dict.fromkeys([text, bare, bare.replace("\r\n", "\n")]):
        if not (error := annotations.misquoted(found, reading)):
            return reading
        errors.append(error)
    places: list[Place | None] = [some.place for some in found]
    raise max(errors, key=lambda error: places.index(error.place))


def _unparsed(text: str) -> Iterator[str]:
    for sentence in re.split(SENTENCE_END, text.removeprefix(BYTE_ORDER_MARK)):
        words = enumerate(re.findall(WORD, sentence), 1)
        yield "".join(f"{number}\t{word}" + "\t_" * 8 + "\n" for number, word in words)
