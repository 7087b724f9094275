"""The XML of a FrameNet document, with the place of each part, so that it can be edited there."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import count
from operator import itemgetter
from typing import NamedTuple
from xml.etree import ElementTree
from xml.parsers import expat
from xml.sax.saxutils import escape, quoteattr

from logicgraph.errors import CorpusError, Place

ABOUT_ELEMENTS = ("GF", "PT")
"""The layers that give the function and the phrase type of each frame element."""
OF_LEXICAL_UNIT = {"frameName": "frame", "luName": "name"}
"""The attributes of an annotation set that the file of a lexical unit states once, at its top."""
INDENT = "    "
OPENING = (
    b'<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
    b'<fullTextAnnotation xmlns="http://framenet.icsi.berkeley.edu">\n'
)
CLOSING = b"</fullTextAnnotation>\n"
NEW_SET = b'<annotationSet status="AUTO_APP" ID="%d"/>'
"""`AUTO_APP` is FrameNet's status for automatic annotation."""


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
    syntax: list[tuple[int, int]] = field(default_factory=list)
    """The spans of its labels in the layers `ABOUT_ELEMENTS`."""


@dataclass
class Sentence:
    """A `sentence` element, with those of its annotation sets that have a frame."""

    id: str | None
    place: Place
    start: int
    """The byte at which its opening tag begins."""
    text: str = ""
    end: int = 0
    """The byte at which its closing tag begins."""
    sets: list[AnnotationSet] = field(default_factory=list)
    other_labels: int = 0
    """How many of its labels are neither targets nor frame elements."""

    @cached_property
    def words(self) -> tuple[list[int], list[int]]:
        """The offset of the first character of each word, and that of the last."""
        found = list(re.finditer(r"\S+", self.text))
        return [word.start() for word in found], [word.end() - 1 for word in found]

    def stretch(self, span: tuple[int, int]) -> tuple[int, int]:
        """The start and the end, in words, of a span of characters."""
        starts, ends = self.words
        return bisect_left(ends, span[0]), bisect_right(starts, span[1])


class FullText:
    """One XML file, of a full text or of a lexical unit, and the sentences in it."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path, self.data, self.sentences = path, data, list[Sentence]()
        self.common: dict[str, str] = {}
        """The attributes that an annotation set has unless it states others."""
        self.highest_id = 0
        """Among its annotation sets."""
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
            elif self.sentences:
                self.sentences[-1].other_labels += 1
                if self._set and of_parent.get("name") in ABOUT_ELEMENTS:
                    self._set.syntax += filter(None, [_span(attributes)])
        elif not parent and tag == "lexUnit":
            named = ((key, attributes.get(name)) for key, name in OF_LEXICAL_UNIT.items())
            self.common = {key: value for key, value in named if value}
            if "frameName" not in self.common:
                raise CorpusError("a lexUnit has no frame", self._place())
        elif not parent and tag != "fullTextAnnotation":
            cause = f"expected a fullTextAnnotation or a lexUnit, not a {tag}"
            raise CorpusError(cause, self._place())
        elif tag == "sentence":
            start = self._parser.CurrentByteIndex
            self.sentences.append(Sentence(attributes.get("ID"), self._place(), start))
        elif parent == "sentence" and tag == "text":
            self._parser.CharacterDataHandler = self._add_text
        elif parent == "sentence" and tag == "annotationSet":
            if attributes.get("ID", "").isdecimal():
                self.highest_id = max(self.highest_id, int(attributes["ID"]))
            known = self.common | attributes
            if "frameName" in known:
                self._set = AnnotationSet(known, self._place(), self._parser.CurrentByteIndex)

    def _add_text(self, text: str) -> None:
        self.sentences[-1].text += text

    def _add_label(
        self, frame: AnnotationSet, label: dict[str, str], layer: dict[str, str]
    ) -> None:
        span, is_target = _span(label), layer["name"] == "Target"
        if not span and (label.get("start") or label.get("end")):
            raise CorpusError("a label needs whole numbers for start and end", self._place())
        if is_target and not span:  # it marks no word
            return
        if not label.get("name"):
            raise CorpusError("a label has no name", self._place())
        found = Label(
            label["name"], self._place(), span, label.get("itype"), layer.get("rank", "1")
        )
        (frame.targets if is_target else frame.elements).append(found)

    def _end(self, tag: str) -> None:
        _, attributes = self._open.pop()
        if tag == "text":
            self._parser.CharacterDataHandler = None
        elif tag == "sentence":
            self.sentences[-1].end = self._parser.CurrentByteIndex
        elif tag == "annotationSet" and self._set:
            self._set.end = self.data.find(b">", self._parser.CurrentByteIndex) + 1
            # In a lexical unit, the set that has the parts of speech names no frame either.
            if "frameName" in attributes or self._set.targets or self._set.elements:
                self.sentences[-1].sets.append(self._set)
            self._set = None


def _span(label: Mapping[str, str]) -> tuple[int, int] | None:
    start, end = label.get("start", ""), label.get("end", "")
    return (int(start), int(end)) if start.isdecimal() and end.isdecimal() else None


class Edit(NamedTuple):
    """An annotation set that replaces another. Either may be missing."""

    sentence: Sentence
    old: AnnotationSet | None
    new: AnnotationSet | None

    def exact(self, labels: Iterable[Label]) -> list[Label]:
        """The new labels. One that was widened to whole words gets back the span that it had."""
        stretch, old = self.sentence.stretch, self.old
        read = [label for label in (old.targets + old.elements if old else ()) if label.span]
        spans = {stretch(label.span): label.span for label in read if label.span}
        named = {(label.name, stretch(label.span)): label.span for label in read if label.span}

        def span(name: str, given: tuple[int, int]) -> tuple[int, int]:
            return named.get((name, stretch(given))) or spans.get(stretch(given), given)

        return [replace(new, span=new.span and span(new.name, new.span)) for new in labels]

    def moves(self) -> dict[tuple[int, int], tuple[int, int] | None]:
        """For each span that no element has any more, that to which its element went, if any."""
        if not (self.old and self.new):
            return {}
        old, new = (
            {label.span: label.name for label in labels if label.span}
            for labels in (self.old.elements, self.exact(self.new.elements))
        )
        added, moves = [span for span in new if span not in old], {}
        for span in (span for span in old if span not in new):
            heirs = (
                a for a in added if new[a] == old[span] and a[0] <= span[1] and span[0] <= a[1]
            )
            moves[span] = next(heirs, None)
        return moves

    def lost_syntax(self) -> int:
        """How many labels of GF and PT go, since what they describe is gone."""
        moves, spans = self.moves(), self.old.syntax if self.old else ()
        return sum(not self.new or moves.get(span, span) is None for span in spans)


def new_document(sentences: Iterable[Sentence]) -> bytes:
    """The full text of sentences that were not read from one."""
    lines, ids = [], count(1)
    for sentence in sentences:
        lines.append(f"<sentence ID={quoteattr(sentence.id)}>" if sentence.id else "<sentence>")
        lines.append(f"{INDENT}<text>{escape(sentence.text)}</text>")
        for frame in sentence.sets:
            element = _element(NEW_SET % next(ids), Edit(sentence, None, frame), {})
            lines += [INDENT + line for line in element.split("\n")]
        lines.append("</sentence>")
    return OPENING + "".join(f"{INDENT}{line}\n" for line in lines).encode() + CLOSING


def renumbered(data: bytes, ids: Iterator[int]) -> bytes:
    """A `new_document` whose annotation sets have the next ids."""
    pattern = rb'(<annotationSet status="[^"]*" ID=")\d+'
    return re.sub(pattern, lambda found: b"%s%d" % (found[1], next(ids)), data)


def rewritten(document: FullText, edits: Iterable[Edit], discarded: Iterable[Sentence]) -> bytes:
    """The document with the edits made, and without the discarded sentences."""
    data, pieces, done = document.data, [], 0
    ids = count(document.highest_id + 1)
    splices = [_splice(document, edit, ids) for edit in edits]
    splices += [(*_extent(data, sentence), "") for sentence in discarded]
    line_end = b"\r\n" if b"\r\n" in data else b"\n"
    for start, end, text in sorted(splices, key=itemgetter(0)):
        pieces += [data[done:start], text.encode().replace(b"\n", line_end)]
        done = end
    return b"".join([*pieces, data[done:]])


def _splice(document: FullText, edit: Edit, ids: Iterator[int]) -> tuple[int, int, str]:
    """Where the bytes that an edit replaces begin and end, and the text that replaces them."""
    data, (sentence, old, new) = document.data, edit
    start, end = (old.start, old.end) if old else (sentence.end, sentence.end)
    if not new:
        return _before_space(data, start), end, ""
    text = _element(data[start:end] or NEW_SET % next(ids), edit, document.common)
    margin = _margin(data, start)
    text = text.replace("\n", f"\n{margin}" + INDENT * (not old))
    return start, end, text if old else f"{INDENT}{text}\n{margin}"


def _extent(data: bytes, sentence: Sentence) -> tuple[int, int]:
    """Where a sentence's element begins and ends, with the white space before it."""
    is_closed = data.startswith(b"</sentence", sentence.end)
    end = data.index(b">", sentence.end) + 1 if is_closed else sentence.end
    return _before_space(data, sentence.start), end


def _before_space(data: bytes, place: int) -> int:
    """Where the white space before a byte begins."""
    while data[place - 1 : place].isspace():
        place -= 1
    return place


def _margin(data: bytes, place: int) -> str:
    """The white space with which the line of a byte begins."""
    line = data[data.rfind(b"\n", 0, place) + 1 : place]
    return line[: len(line) - len(line.lstrip(b" \t"))].decode()


def _element(text: bytes, edit: Edit, common: Mapping[str, str]) -> str:
    _, old, new = edit
    assert new
    element = ElementTree.fromstring(text)
    for name, number in ("frameName", "frameID"), ("luName", "luID"):
        if element.get(name) != new.attributes.get(name):
            element.attrib.pop(number, None)
    for name, value in new.attributes.items():
        if name in element.attrib or value != common.get(name):
            element.set(name, value)
    keys = [(layer.get("name"), layer.get("rank", "1")) for layer in element]
    made: dict[tuple[str | None, str], ElementTree.Element] = {}
    targets, elements = edit.exact(new.targets), edit.exact(new.elements)
    if not old or {label.span for label in old.targets} != {label.span for label in targets}:
        made["Target", "1"] = _layer("Target", "1", targets, element)
    _move_syntax(element, edit.moves())
    ranks = {"1", *(label.rank for label in elements), *(r for name, r in keys if name == "FE")}
    made |= {("FE", rank): _layer("FE", rank, elements, element) for rank in sorted(ranks)}
    # A layer that is made anew stays in its place.
    element[:] = list(dict.fromkeys([*map(made.get, keys, element), *made.values()]))
    ElementTree.indent(element, INDENT)
    return ElementTree.tostring(element, "unicode").replace(" />", "/>")


def _move_syntax(
    element: ElementTree.Element, moves: Mapping[tuple[int, int], tuple[int, int] | None]
) -> None:
    """The labels of GF and PT follow their frame elements."""
    for layer in (layer for layer in element if layer.get("name") in ABOUT_ELEMENTS):
        for label in list(layer):
            if (span := _span(label.attrib)) and span in moves:
                if moved := moves[span]:
                    label.attrib.update(start=str(moved[0]), end=str(moved[1]))
                else:
                    layer.remove(label)


def _layer(
    name: str, rank: str, labels: Iterable[Label], old: ElementTree.Element
) -> ElementTree.Element:
    """A label takes its number and its colours from one of the same name in the old set."""
    read = [label.attrib for label in old.iterfind(f"layer[@name='{name}']/label")]
    layer = ElementTree.Element("layer", rank=rank, name=name)
    for label in (label for label in labels if label.rank == rank):
        namesakes = [items for items in read if items.get("name") == label.name]
        model = min(namesakes, key=lambda items: _span(items) != label.span, default={})
        start, end = map(str, label.span) if label.span else (None, None)
        items = {**model, "itype": label.kind, "end": end, "start": start, "name": label.name}
        ElementTree.SubElement(layer, "label", {key: v for key, v in items.items() if v})
    return layer
