"""The XML of a FrameNet document, with the place of each part, so that it can be edited there."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from xml.etree import ElementTree
from xml.parsers import expat

from logicgraph.errors import CorpusError, Place

ABOUT_ELEMENTS = ("FE", "GF", "PT")
"""The layers that go when the frame elements are written anew."""
INDENT = "    "


@dataclass(frozen=True)
class Label:
    """A target or a frame element. One that is not in the text has a `kind` and no `span`."""

    name: str
    place: Place
    span: tuple[int, int] | None
    """The first and the last character."""
    kind: str | None = None
    rank: str = "1"


@dataclass
class AnnotationSet:
    """One use of a frame: the words that evoke it, and its elements."""

    attributes: Mapping[str, str]
    place: Place
    start: int = 0
    end: int = 0
    """Where the element lies in the bytes of the file."""
    targets: list[Label] = field(default_factory=list)
    elements: list[Label] = field(default_factory=list)


@dataclass
class Sentence:
    """A `sentence` element, with those of its annotation sets that have a frame."""

    id: str | None
    place: Place
    text: str = ""
    end: int = 0
    """The byte at which its closing tag begins."""
    sets: list[AnnotationSet] = field(default_factory=list)

    @cached_property
    def words(self) -> tuple[list[int], list[int]]:
        """The offset of the first character of each word, and that of the last."""
        found = list(re.finditer(r"\S+", self.text))
        return [word.start() for word in found], [word.end() - 1 for word in found]


class FullText:
    """One XML file, and the sentences in it."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path, self.data, self.sentences = path, data, list[Sentence]()
        self._open: list[tuple[str, dict[str, str]]] = []
        self._set: AnnotationSet | None = None
        self._parser = parser = expat.ParserCreate("utf-8")
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        try:
            parser.Parse(data, True)
        except expat.ExpatError as error:
            cause = f"this is not well-formed XML: {expat.ErrorString(error.code)}"
            line = b"".join(data.splitlines()[error.lineno - 1 : error.lineno]).decode()
            raise CorpusError(cause, Place(path, error.lineno, line, error.offset + 1)) from None
        del self._parser

    def _place(self) -> Place:
        return Place(self.path, self._parser.CurrentLineNumber)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        parent, of_parent = self._open[-1] if self._open else ("", {})
        self._open.append((tag, attributes))
        if tag == "label":
            if self._set and of_parent.get("name") in ("Target", "FE"):
                self._add_label(self._set, attributes, of_parent)
        elif not parent and tag != "fullTextAnnotation":
            raise CorpusError(f"expected a fullTextAnnotation, not a {tag}", self._place())
        elif tag == "sentence":
            self.sentences.append(Sentence(attributes.get("ID"), self._place()))
        elif parent == "sentence" and tag == "text":
            self._parser.CharacterDataHandler = self._add_text
        elif parent == "sentence" and tag == "annotationSet" and "frameName" in attributes:
            self._set = AnnotationSet(attributes, self._place(), self._parser.CurrentByteIndex)
            self.sentences[-1].sets.append(self._set)

    def _add_text(self, text: str) -> None:
        self.sentences[-1].text += text

    def _add_label(
        self, frame: AnnotationSet, label: dict[str, str], layer: dict[str, str]
    ) -> None:
        ends = label.get("start", ""), label.get("end", "")
        is_target, is_spanned = layer["name"] == "Target", all(map(str.isdecimal, ends))
        if not is_spanned and (is_target or any(ends)):
            raise CorpusError("a label needs whole numbers for start and end", self._place())
        if not label.get("name"):
            raise CorpusError("a label has no name", self._place())
        span = (int(ends[0]), int(ends[1])) if is_spanned else None
        found = Label(
            label["name"], self._place(), span, label.get("itype"), layer.get("rank", "1")
        )
        (frame.targets if is_target else frame.elements).append(found)

    def _end(self, tag: str) -> None:
        self._open.pop()
        if tag == "text":
            self._parser.CharacterDataHandler = None
        elif tag == "sentence":
            self.sentences[-1].end = self._parser.CurrentByteIndex
        elif tag == "annotationSet" and self._set:
            self._set.end = self.data.find(b">", self._parser.CurrentByteIndex) + 1
            self._set = None


def rewritten(
    document: FullText, edits: Iterable[tuple[Sentence, AnnotationSet | None, AnnotationSet | None]]
) -> bytes:
    """The document with each old set replaced by its new one. Either may be missing."""
    data, pieces, done = document.data, [], 0
    line_end = b"\r\n" if b"\r\n" in data else b"\n"
    for sentence, old, new in sorted(edits, key=lambda e: e[1].start if e[1] else e[0].end):
        start, end = (old.start, old.end) if old else (sentence.end, sentence.end)
        text = _element(data[start:end] or b"<annotationSet/>", old, new) if new else ""
        text = text if old else f"{INDENT}{text}\n{INDENT}"
        pieces += [data[done:start], text.encode().replace(b"\n", line_end)]
        done = end
    return b"".join([*pieces, data[done:]])


def _element(text: bytes, old: AnnotationSet | None, new: AnnotationSet) -> str:
    element = ElementTree.fromstring(text)
    for name, number in ("frameName", "frameID"), ("luName", "luID"):
        if element.get(name) != new.attributes.get(name):
            element.attrib.pop(number, None)
    element.attrib.update(new.attributes)
    layers = {layer.get("name"): layer for layer in element}
    new_spans = [label.span for label in new.targets]
    if not old or sorted(label.span or () for label in old.targets) != new_spans:
        layers["Target"] = _layer("Target", "1", new.targets)
    ranks = sorted({"1", *(label.rank for label in new.elements)})
    element[:] = [
        layers["Target"],
        *(_layer("FE", rank, new.elements) for rank in ranks),
        *(layer for layer in element if layer.get("name") not in ("Target", *ABOUT_ELEMENTS)),
    ]
    ElementTree.indent(element, INDENT, level=2)
    return ElementTree.tostring(element, "unicode").replace(" />", "/>")


def _layer(name: str, rank: str, labels: Iterable[Label]) -> ElementTree.Element:
    layer = ElementTree.Element("layer", rank=rank, name=name)
    for label in (label for label in labels if label.rank == rank):
        start, end = map(str, label.span) if label.span else (None, None)
        items = {"itype": label.kind, "end": end, "start": start}
        known = {key: value for key, value in items.items() if value}
        ElementTree.SubElement(layer, "label", known, name=label.name)
    return layer
