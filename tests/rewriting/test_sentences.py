"""Comments, splits and discards in CoNLL files."""

import json
import random
import re

import numpy as np
import pytest

import logicgraph as lg
from logicgraph.errors import RewriteError
from logicgraph.formats import jsonl
from logicgraph.formats.conllu import lines
from logicgraph.graph.slicing import select
from tests.support.corpora import conllu
from tests.support.editing import valid_treebank, validator_errors

pytestmark = pytest.mark.filterwarnings("ignore::logicgraph.SpellingWarning")

GO = "1 Go go VERB _ _ 0 root"
TWO_CLAUSES = """
    1 Rain rain NOUN _ _ 2 nsubj
    2 fell fall VERB _ _ 0 root
    3 Bo Bo PROPN _ _ 4 nsubj
    4 left leave VERB _ _ 2 parataxis
    5 . . PUNCT _ _ 2 punct
"""


def changed(rules, text, format=None):
    corpus = lg.parse(text, format) if isinstance(text, str) else text
    return corpus.rewrite(lg.parse_rules(rules))


def comments(text):
    """The comment lines of each sentence."""
    return [re.findall("(?m)^#.*", block) for block in text.strip().split("\n\n")]


def sentences(*headings):
    """Sentences of one word, with comments that `;` parts."""
    blocks = ("".join(f"# {line}\n" for line in heading.split("; ")) for heading in headings)
    return "".join(conllu(block + GO) for block in blocks)


def columns(corpus, *numbers):
    """Some cells of each line, with `|` for the end of a sentence."""
    rows = (line.split("\t") for line in corpus.to_text().split("\n")[:-2] if line[:1] != "#")
    return ", ".join(" ".join(row[n] for n in numbers) if row[0] else "|" for row in rows)


def values(corpus, name, engine=None):
    pattern = f"R[type=root], meta(R, {name}, V)"
    return corpus.query(pattern, engine=engine).to_polars()["V"].to_list()


@pytest.mark.parametrize(
    ("actions", "expected"),
    [
        ('X.meta.s_type = "imp"', ["#sent_id=s1", "#a =  1", "# free", "# s_type = imp"]),
        ('X.meta.a = "2"', ["#sent_id=s1", "# a = 2", "# free"]),
        ('X.meta.a = "1"', ["#sent_id=s1", "#a =  1", "# free"]),
        ("unset X.meta.a, unset X.meta.free, unset X.meta.b", ["#sent_id=s1"]),
        ('X.meta.text = "Go"', ["#sent_id=s1", "# text = Go", "#a =  1", "# free"]),
        (
            'X.meta.newpar = "", X.meta.newdoc = ""',
            ["# newdoc", "# newpar", "#sent_id=s1", "#a =  1", "# free"],
        ),
    ],
)
def test_a_comment_keeps_its_place_and_a_new_one_gets_the_usual(actions, expected):
    text = conllu(f"#sent_id=s1\n#a =  1\n# free\n{GO}")
    assert comments(changed(f"rule r: X[] => {actions}.", text).to_text()) == [expected]


def test_later_rules_see_a_comment_and_one_that_is_set_back_is_untouched():
    text = conllu(f"#a=1\n{GO}")
    rules = """rule r: X[] => X.meta.a = "2".
        rule s: X[], X.meta.a = "2" => X.lemma = X.meta.a, X.meta.a = "1"."""
    assert changed(rules, text).to_text() == text.replace("\tgo", "\t2")


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (r'X.meta.a = "x\ny"', "the comment a holds a line break"),
        ('X.meta.a = " x"', "has space at an end"),
        ('X.meta.text = "Go "', "has space at an end"),
        ('X.meta.sent_id = "a b"', "the comment sent_id is empty, or holds a space"),
        ('X.meta.global.columns = "ID"', "it names the columns"),
        ('X.meta.sent_id = "x/y/z"', "more than one slash"),
        ("X.meta.sent_id = s", "two sentences have one sent_id"),
        ('X.meta.newdoc = ""', "both newdoc and newdoc id"),
    ],
)
def test_what_a_comment_line_cannot_hold_is_refused(action, cause):
    with pytest.raises(RewriteError, match=cause):
        rules = f"rule r: X[form=Go] => {action}. rule s: W[form=Bo] => split before W."
        changed(rules, sentences("newdoc id = d", "a = 2") + conllu(TWO_CLAUSES))


@pytest.mark.parametrize("name", ["sent_id", "text"])
def test_an_id_or_a_text_is_taken_from_all_sentences_or_from_none(name):
    text = sentences(f"{name} = Go; a = 1", f"{name} = Go2; a = 2")
    some = f"rule r: X[meta.a=1] => unset X.meta.{name}."
    with pytest.raises(RewriteError, match=f"{name} is unset, but not in all sentences"):
        changed(some, text)
    every = f"rule r: X[] => unset X.meta.{name}."
    assert changed(every, text).to_text() == sentences("a = 1", "a = 2")
    all_that_stay = f"{some} rule s: X[meta.a=2] => discard X."
    assert changed(all_that_stay, text).to_text() == sentences("a = 1")


def test_the_letters_of_parts_go_on_after_z():
    text = conllu("# sent_id = s\n" + "\n".join(f"{number} w" for number in range(1, 29)))
    result = changed("rule r: W[] => split before W.", text + sentences("sent_id = saa"))
    assert values(result, "sent_id")[24:] == ["sy", "sz", "sab", "sac", "saa"]


def test_ids_that_were_wrong_before_do_not_stand_in_the_way_of_a_split():
    text = sentences("sent_id = s", "sent_id = s") + conllu("# sent_id = t 1" + TWO_CLAUSES)
    result = changed("rule r: W[form=Bo] => split before W.", text)
    assert values(result, "sent_id") == ["s", "s", "t 1a", "t 1b"]


@pytest.mark.parametrize("name", ["file", "document"])
def test_file_and_document_cannot_be_set(name):
    with pytest.raises(lg.LogicGraphError, match=f"{name} cannot be set"):
        changed(f'rule r: X[] => X.meta.{name} = "x".', conllu(GO))


@pytest.mark.parametrize("engine", ["columnar", "clingo", "pydatalog"])
def test_every_sentence_has_a_file_and_a_document(save, engine):
    path = save("tale.conllu", sentences("a = 1", "newdoc id = d", "a = 3", "newdoc"))
    corpus = lg.read(path)
    assert values(corpus, "document", engine) == ["tale", "d", "d", "tale"]
    assert values(corpus, "file", engine) == [str(path)] * 4
    assert set(corpus.query("X[], meta(X, K, _)").to_polars()["K"]) == {"a", "newdoc id", "newdoc"}
    assert "tale" not in corpus.to_text("jsonl")


@pytest.fixture(params=["conllu", "jsonl"])
def in_pieces(request, save, monkeypatch):
    """Saves sentences in a format in which each is a piece of its own."""

    def in_pieces(text, name="a"):
        path = save(f"{name}.{request.param}", lg.parse(text).to_text(request.param))
        monkeypatch.setattr(lines, "SHARD_BYTES", 2)
        monkeypatch.setattr(jsonl, "SHARD_BYTES", 2)
        return path

    return in_pieces


def test_a_document_goes_on_in_later_pieces_and_in_an_index(in_pieces, tmp_path):
    first = sentences("a = 1", "newdoc id = d", "a = 3", "a = 4", "newdoc id = e", "a = 6")
    paths = [in_pieces(first), in_pieces(sentences("a = 7"), "b")]
    assert len(list(lg.read(paths).shards)) > 4
    lg.index(paths, tmp_path / "all.lgi")
    for corpus in lg.read(paths), lg.read(tmp_path / "all.lgi"):
        assert values(corpus, "document") == list("adddeeb")
        marked = changed("rule r: X[] => X.meta.d = X.meta.document.", corpus)
        assert values(marked, "d") == list("adddeeb")


DISCARDS = [
    (
        ["newdoc id = d; global.Entity = eid; meta::by = Jo; newpar; drop; note = x", "a = 2"],
        ["newdoc id = d; global.Entity = eid; meta::by = Jo; newpar; a = 2"],
    ),
    (
        ["a = 1", "newdoc id = d; newpar id = p; drop", "newpar id = q; drop", "a = 4"],
        ["a = 1", "newdoc id = d; newpar id = q; a = 4"],
    ),
    (
        ["newdoc id = d; global.Entity = eid; meta::by = Jo; newpar; drop", "newdoc id = e"],
        ["global.Entity = eid; newdoc id = e"],
    ),
    (["a = 1", "newdoc id = d; drop"], ["a = 1"]),
    (["newdoc id = d; drop", "drop"], []),
]
DROP = 'rule r: X[], meta(X, drop, "") => discard X.'


@pytest.mark.parametrize(("given", "expected"), DISCARDS)
def test_what_a_discarded_sentence_opened_goes_to_the_next(given, expected):
    assert changed(DROP, sentences(*given)).to_text() == sentences(*expected)


@pytest.mark.parametrize(("given", "expected"), DISCARDS)
def test_what_a_discarded_sentence_opened_reaches_the_next_piece(in_pieces, given, expected):
    result = changed(DROP, lg.read(in_pieces(sentences(*given))))
    assert result.to_text("conllu") == sentences(*expected)
    assert result.to_text("jsonl") == lg.parse(sentences(*expected)).to_text("jsonl")
    assert len(result) == len(result.query("X[]")) == len(expected)


@pytest.mark.parametrize("size", [2, 100, 10**6])
def test_a_space_stays_before_a_paragraph_in_the_next_piece(save, monkeypatch, size):
    monkeypatch.setattr(lines, "SHARD_BYTES", size)
    path = save("a.conllu", sentences("a = 1", "a = 2", "newpar", "a = 4; newdoc id = d", "a = 5"))
    glued = changed('rule r: W[] => W.misc.SpaceAfter = "No".', lg.read(path))
    assert columns(glued, 9).split(", |, ") == ["SpaceAfter=No", "_", "_", *["SpaceAfter=No"] * 2]


@pytest.mark.parametrize("left", [[], ["a = 2"]])
def test_a_file_is_rewritten_in_place_however_little_is_left(in_pieces, left):
    path = in_pieces(sentences("drop", *left, "drop"))
    changed(DROP, lg.read(path)).write(path)
    assert lg.read(path).to_text("conllu") == sentences(*left)


def test_nothing_is_inherited_from_another_file(in_pieces, tmp_path):
    paths = [in_pieces(sentences("newdoc id = d; drop")), in_pieces(sentences("a = 2"), "b")]
    result = changed(DROP, lg.read(paths))
    assert result.to_text("conllu") == sentences("a = 2")
    result.write(f"{tmp_path}/out/")
    assert [(tmp_path / "out" / path.name).read_text() for path in paths] == [
        "",
        paths[1].read_text(),
    ]


@pytest.mark.parametrize("size", [2, 1000])
def test_the_header_of_columns_outlives_its_sentence(save, monkeypatch, size):
    monkeypatch.setattr(lines, "SHARD_BYTES", size)
    header = "# global.columns = ID FORM\n"
    corpus = lg.read(save("a.conllup", f"{header}1\ta\n\n1\tb\n2\tc\n\n"))
    result = changed("rule r: X[form=a] => discard X. rule s: X[form=c] => split before X.", corpus)
    assert result.to_text() == f"{header}1\tb\n\n1\tc\n\n"


def test_each_part_gets_an_id_a_text_and_a_root():
    heading = "# newpar\n# sent_id = s1\n# text = Rain fell Bo left .\n# text_de = Regen\n# by = Jo"
    result = changed("rule r: W[form=Bo] => split before W.", conllu(heading + TWO_CLAUSES))
    assert comments(result.to_text()) == [
        ["# newpar", "# sent_id = s1a", "# text = Rain fell", "# text_de = Regen", "# by = Jo"],
        ["# sent_id = s1b", "# text = Bo left .", "# by = Jo"],
    ]
    assert columns(result, 0, 6, 7) == "1 2 nsubj, 2 0 root, |, 1 2 nsubj, 2 0 root, 3 2 punct"


@pytest.mark.parametrize(
    "rules",
    [
        "rule r: W[form=fell|Bo|left] => split before W.",
        "rule r: W[form=Bo] => split before W. rule s: W[form=fell|left] => split before W.",
        'repeat { rule r: W[], position(W) = 2, not W[form="."] => split before W. }',
    ],
)
def test_parts_are_lettered_in_order_and_take_no_id_that_is_there(rules):
    result = changed(rules, conllu("# sent_id = s" + TWO_CLAUSES) + sentences("sent_id = sb"))
    assert values(result, "sent_id") == ["sa", "sc", "sd", "se", "sb"]
    assert columns(result, 1, 6) == "Rain 0, |, fell 0, |, Bo 0, |, left 0, . 1, |, Go 0"


def test_the_parts_of_a_parallel_sentence_are_numbered():
    text = conllu("# parallel_id = pud/n1" + TWO_CLAUSES)
    rules = "rule r: W[form=left] => split before W. rule s: W[form=fell] => split before W."
    expected = [f"pud/n1/part{number}" for number in (1, 2, 3)]
    assert values(changed(rules, text), "parallel_id") == expected


def test_a_split_before_the_first_word_is_no_change():
    text = conllu("# sent_id = s" + TWO_CLAUSES)
    assert changed("repeat { rule r: W[form=Rain] => split before W. }", text).to_text() == text


def test_an_elided_predicate_goes_with_its_dependents_and_is_their_root():
    text = conllu("""
        1 Al Al PROPN _ _ 2 nsubj 2:nsubj
        2 won win VERB _ _ 0 root 0:root
        2.1 won win VERB _ _ _ _ 2:conj
        3 Bo Bo PROPN _ _ 2 conj 2.1:nsubj
        4 too too ADV _ _ 3 orphan 2.1:advmod
        5 . . PUNCT _ _ 2 punct 2:punct
    """)
    assert columns(changed("rule r: W[form=Bo] => split before W.", text), 0, 6, 8) == (
        "1 2 2:nsubj, 2 0 0:root, |, 0.1 _ 0:root, 1 0 0.1:nsubj, 2 1 0.1:advmod, 3 1 0.1:punct"
    )


def test_an_enhanced_edge_that_is_moved_onto_its_like_is_there_once():
    text = conllu("""
        1 Go go VERB _ _ 0 root 0:root
        2 sit sit VERB _ _ 1 conj 1:conj
        3 now now ADV _ _ 1 advmod 1:advmod|2:advmod
    """)
    result = changed("rule r: W[form=sit] => split before W.", text)
    assert len(result.query("E: _ -[advmod, type=enhanced]-> _")) == 1


@pytest.mark.parametrize("pattern", ["W[form=fell]", "_[type=token] -[type=member]-> W[form=fell]"])
def test_a_split_inside_a_multiword_token_is_refused(pattern):
    with pytest.raises(RewriteError, match=r'(?s)divide a multiword token.*word 2 "fell"'):
        changed(f"rule r: {pattern} => split before W.", conllu("1-2 Rainfell" + TWO_CLAUSES))


def test_projective_heads_are_split_too():
    rows = [(1, 2, "a"), (2, 0, "ROOT"), (3, 2, "b"), (4, 2, "c")]
    text = "".join(
        f"{n}\tw\t_\tX\tX\t_" + f"\t{head}\t{label}" * 2 + "\n" for n, head, label in rows
    )
    result = changed("rule r: W[], position(W) = 3 => split before W.", text, "conllx")
    assert columns(result, 6, 7, 8) == "2 a 2, 0 ROOT 0, |, 0 ROOT 0, 1 c 1"


def test_a_json_graph_takes_comments_and_keeps_its_other_keys():
    nodes = [{"id": "a"}, {"id": "b", "n": 1}]
    graph = {"graph": {"sent_id": "g", "year": 1}, "x": 0, "nodes": nodes}
    rules = """rule r: X[form=a] => X.meta.year = 2, X.meta.by = "Jo".
        rule s: X[form=b] => split before X."""
    parts = changed(rules, json.dumps(graph), "jsonl").to_text().splitlines()
    assert list(map(json.loads, parts)) == [
        {"graph": {"sent_id": f"g{node['id']}", "year": 2, "by": "Jo"}, "x": 0, "nodes": [node]}
        for node in nodes
    ]


def items(text):
    """The cells of each line, with the items of each in any order."""
    return [[set(cell.split("|")) for cell in line.split("\t")] for line in text.split("\n")]


def random_edits(rng):
    actions = ["split before W"] * 3 + ["discard W", "W.meta.genre = W.form", "unset W.meta.genre"]
    return "\n".join(
        f"rule r{number}: W[], position(W) = {rng.randint(2, 6)},"
        f" not {{ _[type=token] -[type=member]-> W }} => {rng.choice(actions)}."
        for number in range(rng.randint(1, 3))
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_regrouped_corpus_is_valid_and_as_good_as_one_that_is_read_anew(seed):
    rng = random.Random(seed)
    text, first, second = valid_treebank(rng, 12), random_edits(rng), random_edits(rng)
    once = changed(first, text)
    twice = changed(second, once).to_text()
    assert not validator_errors(twice)
    assert twice == changed(second, once.to_text()).to_text()
    (shard,) = lg.parse(text).shards
    excerpt = lg.Corpus([select(shard, np.arange(shard.graph_count))])
    assert items(changed(second, changed(first, excerpt)).to_text()) == items(twice)
    as_json = changed(second, changed(first, lg.parse(text).to_text("jsonl"), "jsonl"))
    assert as_json.to_text("conllu") == lg.parse(as_json.to_text(), "jsonl").to_text("conllu")
    assert items(as_json.to_text("conllu")) == items(twice)


def test_a_corpus_that_has_lost_every_sentence_is_like_an_empty_one():
    nothing = changed("rule r: X[] => discard X.", valid_treebank(random.Random(0), 20))
    assert len(nothing.query("X[] << Y[]")) == lg.diff(nothing, nothing).counts["sentences"] == 0
    assert changed("rule r: X[] => X.lemma = a.", nothing).to_text("jsonl") == ""


def test_the_clauses_of_a_real_treebank_are_parted(shared_data):
    corpus = lg.read(shared_data / "ud-ewt" / "dev.conllu")
    pattern = "_ -[parataxis]-> W, position(W) > 1, not { _[type=token] -[type=member]-> W }"
    result = changed(f"rule r: {pattern} => split before W.", corpus)
    ids = values(result, "sent_id")
    assert len(set(ids)) == len(ids) == len(corpus) + len(corpus.query(pattern))
    assert len(result.query("R[type=root] -[type=dep]-> W")) == len(ids)
    assert set(values(result, "document")) == set(values(corpus, '"newdoc id"'))
