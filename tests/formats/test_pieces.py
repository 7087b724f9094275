"""Cutting files between sentences."""

import io
import random

import pytest

from logicgraph.errors import CorpusError, LimitError
from logicgraph.files import File
from logicgraph.formats import pieces
from logicgraph.formats.pieces import Text, after_empty_line, before_line, between_lines

BOUNDARIES = {
    "an empty line": (after_empty_line, "first\nsecond line\n\n"),
    "a header": (before_line(lambda line: line.startswith(b"first")), "first\n\nsecond\n"),
    "a line": (between_lines, "first and last\n"),
}


def cut(data, boundary, size):
    return list(pieces.stretches(File("a", io.BytesIO(data)), boundary, size))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("name", BOUNDARIES)
def test_stretches_are_whole_sentences_and_know_their_lines(name, seed):
    rng, (boundary, sentence) = random.Random(seed), BOUNDARIES[name]
    data = (sentence * 30).replace("\n", rng.choice(["\n", "\r\n"])).encode()
    texts = cut(data, boundary, rng.randint(1, 100))
    assert len(texts) > 1
    before = b""
    for text in texts:
        assert text.data.startswith(b"first")
        assert text.line == before.count(b"\n") + 1
        before += text.data
    assert before == data


def test_an_empty_file_has_no_stretch():
    assert cut(b"", between_lines, 10) == []


def test_a_sentence_that_never_ends_is_refused_where_the_cut_was_due(monkeypatch):
    monkeypatch.setattr(pieces, "MAX_SENTENCE_BYTES", 100)
    with pytest.raises(LimitError, match="a:3: no empty line ends this sentence"):
        cut(b"word\n" * 100, after_empty_line, 10)


def test_documents_are_packed_whole():
    documents = [
        [Text(name, b"12345")] * count for name, count in zip("abc", (1, 3, 1), strict=True)
    ]
    packed = pieces.packed("penn", documents, 10)
    assert [piece.paths for piece in packed] == [["a", "b", "b", "b"], ["c"]]


def test_lines_come_without_what_editors_add():
    lines = Text("a", "\ufeffone \r\n\r\n\tb\u2028c".encode(), 7).lines()
    assert [(line.line, line.text) for line in lines] == [(7, "one"), (8, ""), (9, "b\u2028c")]
    with pytest.raises(CorpusError, match="a:8:1: the byte 0xe9 is not UTF-8"):
        list(Text("a", b"one\n\xe9", 7).lines())
