"""Parts of a corpus that have only some sentences of a document."""

import random
import warnings
from pathlib import Path

import pytest

import logicgraph as lg

JOIN = "scope document. rule j: W[form={}] => join before W."


def text_of(*sizes: int) -> str:
    """Documents a, b, … with so many sentences. The one word of each is a1, a2, …"""
    return "".join(
        f"# newdoc id = {name}\n" * (n == 1) + f"1\t{name}{n}\t_\tX\t_\t_\t0\troot\t_\t_\n\n"
        for name, size in zip("abcdef", sizes, strict=False)
        for n in range(1, size + 1)
    )


def numbers(corpus: lg.Corpus) -> list[str]:
    return [f"{m['W']['meta.document']}{m['W'].sentence}" for m in corpus.query("W[upos=X]")]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("suffix", ["conllu", "jsonl"])
def test_a_sentence_keeps_its_number(tmp_path: Path, stream: bool, suffix: str) -> None:
    lg.parse(text_of(50, 40, 60)).write(path := tmp_path / f"all.{suffix}")
    corpus, shuffled = lg.read(path, stream=stream), random.Random(0).sample(range(150), 140)
    parts = corpus[45:55], corpus[::7][2:], corpus[[9, 3, 3]], corpus.filter("_[form=/7/]")
    for part in (*parts, corpus[shuffled]):
        assert numbers(part) == [sentence.text for sentence in part]


def test_a_discard_in_a_part_counts_as_in_the_whole() -> None:
    discard = lg.parse_rules("rule d: W[form=a3] => discard W.")
    assert numbers(lg.parse(text_of(6, 2))[[1, 2, 5, 7]].rewrite(discard)) == ["a2", "a5", "b2"]


def test_only_neighbours_are_joined() -> None:
    part = lg.parse(text_of(6))[[0, 3, 4]]
    assert [s.text for s in part.rewrite(lg.parse_rules(JOIN.format("a5")))] == ["a1", "a4 a5"]
    with pytest.raises(lg.RewriteError, match="not its neighbour"):
        part.rewrite(lg.parse_rules(JOIN.format("a4")))
    with pytest.warns(lg.RefusalWarning):
        kept = part.rewrite(lg.parse_rules(JOIN.format("a4")), keep_going=True)
    assert (len(kept), len(kept.refusals)) == (3, 1)


@pytest.mark.parametrize("suffix", ["conllu", "jsonl"])
def test_a_write_counts_the_sentences_under_another_document(tmp_path: Path, suffix: str) -> None:
    corpus, chance = lg.parse(text_of(*[12] * 6)), random.Random(1)
    parts = [corpus[[1, 12, 13]], corpus[:2] + corpus[2:4], corpus[:2] + corpus[13:15]]
    parts += [corpus[[0, 1, 13, 14, 24, 30, 40]], corpus[chance.choices(range(72), k=150)]]
    for number, part in enumerate(parts):
        with warnings.catch_warnings(record=True, action="always") as given:
            part.write(path := tmp_path / f"part{number}.{suffix}")
        wrong = sum(s.document not in (s.text[0], path.stem) for s in lg.read(path))
        assert (wrong > 0) == (number > 1)
        assert [f"document: {wrong}," in str(w.message) for w in given] == [True] * (wrong > 0)


def test_documents_without_names_are_told_apart() -> None:
    corpus = lg.parse(text_of(2, 3).replace(" id = a", "").replace(" id = b", ""))
    with pytest.warns(lg.AnnotationWarning, match="document: 2, the first from <text>:9"):
        corpus[[0, 1, 3, 4]].to_text()
