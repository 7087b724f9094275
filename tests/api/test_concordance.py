import random

import pytest

import logicgraph as lg
from logicgraph.formats.conllu import lines
from tests.support.paths import EXAMPLES


def sentence(text, *comments):
    words = (f"{n}\t{w}\t_\t_\t_\t_\t_\t_\t_\t_" for n, w in enumerate(text.split(), 1))
    return "\n".join([*comments, *words]) + "\n\n"


def corpus(*texts):
    return lg.parse("".join(sentence(t, f"# sent_id = s{n}") for n, t in enumerate(texts, 1)))


def parts(concordance):
    return concordance.to_polars()["left", "keyword", "right"].rows()


def test_keywords_stand_one_below_the_other():
    found = corpus("黑 猫 sleeps here", "e\u0301 sleep", "sleeps").query("X[form=/^sleep/]")
    assert str(found.concordance()).splitlines() == [
        "s1  黑 猫  sleeps  here",
        "s2      e\u0301  sleep",
        "s3         sleeps",
    ]


def test_the_sides_are_cut_between_words():
    found = corpus("one two 猫猫 X three four five", "Next").query("K[form=X]")
    assert parts(found.concordance(width=8)) == [("…two 猫猫", "X", "three…")]
    assert parts(found.concordance(width=7)) == [("…猫猫", "X", "three…")]
    assert str(found.concordance(width=10, context=1)).splitlines() == [
        "  one",
        "s1  …two 猫猫  X  three four…",
        "  five Next",
    ]


@pytest.mark.parametrize(
    ("sort", "order"),
    [("left", "s3 s2 s1"), ("right", "s2 s1 s3"), (["keyword", "position(K)"], "s1 s2 s3")],
)
def test_lines_are_sorted_before_the_limit(sort, order, tmp_path):
    found = corpus("a Z x B", "z b X a", "a y c").query("K[form=x|X|y]")
    concordance = found.concordance(sort=sort)
    assert concordance.to_polars()["sent_id"].to_list() == order.split()
    assert concordance.write(tmp_path / "c.txt", limit=1) == 1
    assert (tmp_path / "c.txt").read_text().startswith(order[:2])


def test_a_keyword_is_any_node():
    tree = lg.parse("(S (NP (DT the) (NN cat)) (VP (VBD left) (NP (-NONE- *))))", "penn")
    found = tree.query("E: P[NP] -> W, node(W)")
    assert parts(found.concordance())[0] == ("", "the cat", "left")
    assert parts(found.concordance(keyword="W"))[1:] == [
        ("the", "cat", "left"),
        ("the cat left", "*", ""),
    ]
    with pytest.raises(lg.RuleError, match="E is none"):
        found.concordance(keyword="E")


def test_a_stand_off_document_has_sentences():
    document = lg.read(EXAMPLES / "bio/dev")
    sentences = document.query('X[type=word, sentence="1"]').to_polars()["X"]
    found = document.query('X[type=word, sentence="2"]').head(1)
    row = found.concordance("X.sentence", context=1).to_polars().row(0, named=True)
    assert (row["before"], row["left"], row["X.sentence"]) == (" ".join(sentences), "", 2)


def test_context_stays_in_its_document_wherever_the_file_is_cut(save, monkeypatch):
    chance, count, paths, expected = random.Random(1), 3, [], []
    for file, sizes in {"a": [1, 6], "b": [2, 2]}.items():
        text = ""
        for number, size in enumerate(sizes):
            texts = [f"{file}{number}{n} {chance.choice('xxy')}" for n in range(size)]
            opening = [chance.choice(["# newdoc", "# newdoc id = same"])] if number else []
            text += sentence(texts[0], *opening) + "".join(map(sentence, texts[1:]))
            for n in (n for n in range(size) if texts[n].endswith("x")):
                around = texts[max(n - count, 0) : n], texts[n + 1 : n + 1 + count]
                expected.append(tuple(map(" ".join, around)))
        paths.append(save(f"{file}.conllu", text))

    def around(matches):
        return matches.concordance(context=count).to_polars()["before", "after"].rows()

    loaded = lg.read(paths).query("K[form=x]")
    assert around(loaded) == expected
    drawn = around(loaded.sample(3))
    monkeypatch.setattr(lines, "SHARD_BYTES", 100)
    streamed = lg.read(paths, stream=True).query("K[form=x]")
    assert around(streamed) == expected
    assert around(streamed.head(2)) == expected[:2]
    assert around(streamed.sample(3)) == drawn


def test_words_stay_text_in_a_notebook_and_on_a_terminal():
    concordance = corpus("<b> \x1b[2J x").query("K[form=x]").concordance()
    assert "&lt;b&gt; \ufffd[2J" in concordance._repr_html_()
