"""The three studies of the manual as plain loops over lines, to check the figures by."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from math import log
from pathlib import Path
from typing import NamedTuple

ID, FORM, LEMMA, UPOS, HEAD, DEPREL, MISC = 0, 1, 2, 3, 6, 7, 9
SAYING = ("said", "announced")
SIGNIFICANT = 3.84


class Word(NamedTuple):
    form: str
    entity: str
    """Such as `B-DATE`, or empty."""
    sent_id: str
    sentence_begins_document: bool
    position: int


def sentences(path: str) -> Iterator[tuple[dict[str, str], list[list[str]]]]:
    """The comments of each sentence, and the cells of its words."""
    for block in Path(path).read_text(encoding="utf-8").strip("\n").split("\n\n"):
        lines = block.split("\n")
        comments = dict(line[2:].partition(" = ")[::2] for line in lines if line[0] == "#")
        yield comments, [line.split("\t") for line in lines if line.partition("\t")[0].isdigit()]


def word_order(paths: Sequence[str]) -> list[tuple]:
    counts = Counter(
        (path, int(word[ID]) < int(word[HEAD]))
        for path in paths
        for _, words in sentences(path)
        for word in words
        if word[DEPREL] == "obj" and words[int(word[HEAD]) - 1][UPOS] == "VERB"
    )
    return shares(counts)


def shares(counts: Counter) -> list[tuple]:
    return [
        (path, count, count / (count + counts[path, False]))
        for (path, is_before), count in counts.items()
        if is_before
    ]


def collostructions(paths: Sequence[str]) -> list[tuple]:
    counts = Counter()
    for _, words in (sentence for path in paths for sentence in sentences(path)):
        edges = {(word[HEAD], word[DEPREL]) for word in words}
        for verb in (word for word in words if word[UPOS] == "VERB"):
            counts[verb[LEMMA], {(verb[ID], "iobj"), (verb[ID], "obj")} <= edges] += 1
    return attracted(counts)


def attracted(counts: Counter) -> list[tuple]:
    """The verbs that are significantly frequent in the construction, with their log-likelihood."""
    total, inside = counts.total(), sum(n for (_, is_inside), n in counts.items() if is_inside)
    rows = []
    for lemma in [lemma for lemma, is_inside in counts if is_inside]:
        both, uses = counts[lemma, True], counts[lemma, True] + counts[lemma, False]
        observed = both, uses - both, inside - both, total - uses - inside + both
        expected = [a * b / total for a in (uses, total - uses) for b in (inside, total - inside)]
        score = 2 * sum(o * log(o / e) for o, e in zip(observed, expected, strict=True) if o)
        if both > expected[0] and score > SIGNIFICANT:
            rows.append((lemma, both, expected[0], score))
    return rows


def events(paths: Sequence[str]) -> list[tuple]:
    def entity(cell: str) -> str:
        return next((item[3:] for item in cell.split("|") if item.startswith("NE=")), "")

    return statements(
        Word(word[FORM], entity(word[MISC]), meta["sent_id"], "newdoc id" in meta, int(word[ID]))
        for path in paths
        for meta, words in sentences(path)
        for word in words
    )


def statements(words: Iterable[Word]) -> list[tuple]:
    """Each verb of saying after a person's name, with the last date of its document before it."""
    rows, sentence, name, date, date_sentence = [], 0, [], [], 0
    for word in words:
        if word.position == 1:
            sentence += 1
            if word.sentence_begins_document:
                name, date = [], []
        if word.form in SAYING and name and date and word.entity != "I-PERSON":
            rows.append((" ".join(name), word.form, " ".join(date), sentence - date_sentence))
        if word.entity == "B-DATE":
            date, date_sentence = [], sentence
        if word.entity.endswith("-DATE"):
            date.append(word.form)
        name = [*name, word.form] if word.entity == "I-PERSON" else []
        if word.entity == "B-PERSON":
            name = [word.form]
    return rows
