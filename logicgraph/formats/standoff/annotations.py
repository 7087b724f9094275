"""The lines of brat and BioNLP annotation files."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from logicgraph.errors import CorpusError, Place
from logicgraph.formats.pieces import BYTE_ORDER_MARK

ENTITY, RELATION, EVENT, ATTRIBUTE, EQUIVALENCE, NOTE = "T", "R", "E", "A", "*", "#"
KINDS = {**{kind: kind for kind in "TREA*#"}, "M": ATTRIBUTE, "N": NOTE}
"""The kind of annotation, by the first character of its line."""
ATTRIBUTE_PREFIX, EQUIV, EQUIV_LABEL = "ann.", "equiv", "Equiv"
"""How the attributes are named that stand for lines of `ATTRIBUTE` and of `EQUIVALENCE`."""

_ROLE = r"[^\s:]+:\S+"
_SPAN = r"[0-9]{1,15} [0-9]{1,15}"
_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_SHAPES = {
    ENTITY: (rf"(\S+) ({_SPAN}(?: ?; ?{_SPAN})*)", "T1\tProtein 0 4\tIL-2"),
    RELATION: (rf"(\S+) ({_ROLE} {_ROLE})", "R1\tBinds Arg1:T1 Arg2:T2"),
    EVENT: (rf"([^\s:]+)(:\S+(?: {_ROLE})*)", "E1\tBinding:T3 Theme:T1"),
    ATTRIBUTE: (r"(\S+) (\S+.*)", "A1\tNegation E1"),
    EQUIVALENCE: (r"(\S+) (.+)", "*\tEquiv T1 T2"),
    NOTE: (r"(\S*) ?(.*)", ""),
}


@dataclass(frozen=True, eq=False)
class Annotation:
    """One line of an annotation file, taken apart."""

    place: Place
    id: str
    kind: str
    label: str
    value: str
    """An entity's offsets, or an attribute's value."""
    references: Sequence[tuple[str, str]]
    """Each is a role, which may be empty, and an id."""
    text: str


def equivalence_name(label: str) -> str:
    """The attribute whose value is the same in equivalent entities."""
    return EQUIV if label == EQUIV_LABEL else f"{EQUIV}.{label}"


def spans(offsets: str) -> list[tuple[int, int]]:
    """The start and the end of each stretch in offsets such as `0 4;9 12`."""
    numbers = [int(number) for number in re.findall("[0-9]+", offsets)]
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def quoted(text: str, offsets: str) -> str:
    """The text of an entity, on one line."""
    return re.sub(r"[\t\r\n]", " ", " ".join(text[start:end] for start, end in spans(offsets)))


def line_by_line(text: str, offsets: str) -> str:
    r"""The offsets as brat writes them: a stretch for each line, without the space at its ends.

    >>> line_by_line("New \n York", "0 10")
    '0 3;6 10'
    """
    parts = []
    for start, end in spans(offsets):
        lines = [line.span() for line in _LINE.finditer(text, start, end)]
        is_broken = "\n" in text[start:end] or "\r" in text[start:end]
        parts += lines if is_broken and lines else [(start, end)]
    return ";".join(f"{start} {end}" for start, end in parts)


def is_offsets(offsets: str, text: str) -> bool:
    return bool(re.fullmatch(rf"{_SPAN}(?:;{_SPAN})*", offsets)) and all(
        start <= end <= len(text) for start, end in spans(offsets)
    )


def lines_of(text: str) -> list[str]:
    """The lines with their ends. Unlike in `str.splitlines`, only CR and LF end a line."""
    return re.findall(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+", text.removeprefix(BYTE_ORDER_MARK))


def parse(path: str, text: str) -> Iterator[Annotation]:
    for number, line in enumerate(lines_of(text), 1):
        if line.strip():
            yield _annotation(Place(path, number, line.rstrip("\r\n")))


def _annotation(place: Place) -> Annotation:
    id, body, text = [*place.text.strip().split("\t", 2), "", ""][:3]
    id, kind = id.strip(), KINDS.get(id[0])
    if kind is None:
        raise CorpusError("an annotation begins with T, R, E, A, M, N, * or #", place)
    shape, example = _SHAPES[kind]
    match = re.fullmatch(shape, " ".join(body.split()))
    if not match:
        cause = "this annotation is not well formed" if body else "a tab must follow the id"
        raise CorpusError(cause, place, f"it should be like this:\n    {example}")
    label, rest = match.groups()
    value, items = "", rest.split()
    if kind == ENTITY:
        value, items = ";".join(f"{start} {end}" for start, end in spans(rest)), []
    elif kind == ATTRIBUTE:
        value, items = " ".join(items[1:]), items[:1]
    elif kind == NOTE:
        items = [item for item in items[:1] if re.fullmatch(r"(\w+:)?[TRE][0-9]\S*", item)]
    references = [(role, name) for role, _, name in (item.rpartition(":") for item in items)]
    if kind == RELATION and [role for role, _ in references] == ["Arg2", "Arg1"]:
        references.reverse()
    return Annotation(place, id, kind, label, value, references, text)


def check_references(annotations: Sequence[Annotation]) -> None:
    """Refuse an id that is defined twice or never, and a relation that is an argument."""
    known: dict[str, Annotation] = {}
    for line in annotations:
        if line.kind in (ENTITY, RELATION, EVENT) and known.setdefault(line.id, line) is not line:
            raise CorpusError(f"{line.id} is defined at {known[line.id].place} too", line.place)
    for line in annotations:
        for _, name in line.references:
            if name not in known:
                raise CorpusError(f"{name} is not defined in this document", line.place)
            if known[name].kind == RELATION and line.kind not in (ATTRIBUTE, NOTE):
                raise CorpusError(f"{name} is a relation, and cannot be an argument", line.place)


def unread(annotations: Sequence[Annotation]) -> Counter[str]:
    """The lines that give no facts, by noun. Of an attribute's values only the first is read."""
    notes = (line for line in annotations if line.kind == NOTE)
    counts = Counter("normalisation" if line.id.startswith("N") else "note" for line in notes)
    given = [(line.label, *line.references) for line in annotations if line.kind == ATTRIBUTE]
    return counts + Counter({"repeated attribute": len(given) - len(set(given))})


def misquoted(annotations: Sequence[Annotation], text: str) -> CorpusError | None:
    """The error of the first entity whose offsets do not give its text."""
    for line in annotations:
        if line.kind != ENTITY:
            continue
        if not is_offsets(line.value, text):
            cause = f"{line.value} is no stretch of the text, which has {len(text)} characters"
            return CorpusError(f"the offset {cause}", line.place)
        found = quoted(text, line.value)
        if line.text and found.split() != line.text.split():
            cause = f'the offsets {line.value} give "{found[:200]}", not "{line.text[:200]}"'
            return CorpusError(cause, line.place, "offsets count the characters of the .txt file")
    return None
