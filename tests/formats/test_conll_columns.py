"""CoNLL files whose columns are not the ten of CoNLL-U."""

import random
from collections import defaultdict

import pytest

import logicgraph as lg
from logicgraph.errors import CorpusError, FileError, LogicGraphError
from logicgraph.formats.conllu import lines
from logicgraph.formats.conllu.fields import FIELDS
from logicgraph.formats.conllu.headers import OneHeader
from tests.support.corpora import facts, random_corpus


def table(text):
    """A file from lines whose columns are separated by spaces."""
    rows = (line.strip() for line in text.strip().split("\n"))
    return "\n".join(r if r.startswith("# ") else "\t".join(r.split()) for r in rows) + "\n\n"


def rewritten(path, rules):
    return lg.read(path).rewrite(lg.parse_rules(rules)).to_text()


def counts(corpus, *patterns):
    return [len(corpus.query(pattern)) for pattern in patterns]


WIDE = table("""
    # global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC X:NE
    1 Bo bo PROPN _ _ 2 nsubj _ _ PER
    2 ran run VERB _ _ 0 root _ _ *
""")
NARROW = table("""
    # global.columns = ID FORM UPOS HEAD DEPREL X:NE
    1 Bo PROPN 2 nsubj PER
    2 ran VERB 0 root *
""")
CONLL_2009 = table("""
    1 Dogs dog dogs NNS NN _ _ 2 2 SBJ OBJ _ _ A0
    2 bark bark bark VBP VBP _ _ 0 0 ROOT ROOT Y bark.01 _
""")
GERMAN = table("""
    1 Ja ja INTJ _ _ 0 root _ _

    1 Geh gehen VERB _ _ 0 root Y go.01 _
    2-3 zum _ _ _ _ _ _ _ _ _
    2 zu zu ADP _ _ 4 case _ _ _
    3 dem der DET _ _ 4 det _ _ _
    4 Tor Tor NOUN _ _ 1 obl _ _ A4
""")
ROLES = "P[type=predicate]", "P[type=predicate] -[type=role]-> A"


@pytest.mark.parametrize("name", ["a.conllup", "a.cupt", "a.conllu", "a.txt"])
@pytest.mark.parametrize("text", [WIDE, NARROW], ids=["wide", "narrow"])
def test_each_declared_column_is_an_attribute(name, text, save):
    corpus = lg.read(save(name, text))
    (match,) = corpus.query('V[upos=VERB] -[nsubj]-> S["X:NE"=PER]')
    assert (match["S"].form, corpus.to_text()) == ("Bo", text)


def test_a_new_word_has_a_cell_in_every_column(save):
    rule = "rule r: V[form=ran] => add V -[advmod]-> N[form=off, lemma=off, upos=ADV] after V."
    row = table("3 off off ADV _ _ 2 advmod _ _ _")
    assert rewritten(save("a.conllup", WIDE), rule) == WIDE[:-1] + row
    unnamed = WIDE.partition("\n")[2]
    assert rewritten(save("a.conllu", unnamed), rule) == unnamed[:-1] + row


def test_a_rule_writes_to_a_declared_column(save):
    rule = 'rule r: V -> S => V."X:NE" = "a|b", unset S."X:NE".'
    expected = NARROW.replace("*", "a|b").replace("PER", "_")
    assert rewritten(save("a.conllup", NARROW), rule) == expected


@pytest.mark.parametrize(("name", "column"), [("lemma", "LEMMA"), ("Case", "FEATS")])
def test_an_attribute_without_a_column_is_refused(name, column, save):
    with pytest.raises(LogicGraphError, match=f"the file has no column {column}"):
        rewritten(save("a.conllup", NARROW), f"rule r: X[] => X.{name} = x.")


def test_a_file_without_ids_may_have_a_hash_for_a_word(save):
    text = table("# global.columns = FORM NE\n# a comment\nNo O")[:-1] + "#\tO\n1\tNUM\n\n"
    path = save("a.conllup", text)
    assert [match["X"].form for match in lg.read(path).query("X[NE=O]")] == ["No", "#"]
    assert rewritten(path, "rule r: X[NE=NUM] => X.NE = n.") == text.replace("NUM", "n")


def test_a_column_and_a_feature_of_one_name_stay_apart(save):
    text = table("# global.columns = ID FEATS Case type\n1 Case=Nom big odd")
    pattern = 'X[Case=big, "feats.Case"=Nom, "column.type"=odd]'
    assert counts(lg.read(save("a.conllup", text)), pattern) == [1]


@pytest.mark.parametrize("seed", range(4))
def test_columns_in_any_order_and_any_pieces_give_the_same_facts(seed, monkeypatch):
    chance = random.Random(seed)
    text, order = random_corpus(chance, 6), chance.sample(range(10), 10)

    def shuffled(text):
        rows = (line.split("\t") for line in text.split("\n"))
        body = ("\t".join(row[n] for n in order) if len(row) > 1 else row[0] for row in rows)
        return f"# global.columns = {' '.join(FIELDS[n] for n in order)}\n" + "\n".join(body)

    monkeypatch.setattr(lines, "SHARD_BYTES", 300)
    plain, plus = lg.parse(text), lg.parse(shuffled(text))
    assert len(plus.shards) > 1
    expected, found = ([g for shard in c.shards for g in facts(shard)] for c in (plain, plus))
    assert found == expected
    rules = lg.parse_rules("rule r: X[], not Y << X => add X -[dep]-> N[form=n, A=b] before X.")
    assert plus.rewrite(rules).to_text() == shuffled(plain.rewrite(rules).to_text())


def test_files_joined_by_cat_are_written_with_one_header(save):
    assert lg.read(save("a.cupt", WIDE + WIDE)).to_text() == WIDE + WIDE.partition("\n")[2]
    assert counts(lg.read(save("b.cupt", WIDE + NARROW)), 'S[upos=PROPN, "X:NE"=PER]') == [2]


def test_later_stretches_of_an_output_take_the_columns_of_the_first():
    fit, body = OneHeader(), NARROW.partition("\n")[2]
    stretches = [(WIDE, "a"), (NARROW, "b"), (body, "b")]
    fitted = table("1 Bo _ PROPN _ _ 2 nsubj _ _ PER\n2 ran _ VERB _ _ 0 root _ _ *")
    assert [fit(text.encode(), path).decode() for text, path in stretches] == [WIDE, fitted, fitted]
    with pytest.raises(FileError, match="c has columns that the output began without: X:POS"):
        fit(WIDE.replace("X:NE", "X:POS").encode(), "c")
    with pytest.raises(FileError, match="began without: unnamed ones"):
        fit(WIDE.partition("\n")[2].encode(), "d")


def test_further_columns_become_items_in_conllu(save):
    expected = table("1 Bo _ PROPN _ _ 2 nsubj _ X:NE=PER\n2 ran _ VERB _ _ 0 root _ X:NE=*")
    assert lg.read(save("a.conllup", NARROW)).to_text("conllu") == expected


def test_columns_that_name_words_follow_their_ids(save):
    header = "# global.columns = ID FORM UP:ARGHEADS UP:ARGSPANS\n"
    path = save("a.conllup", table(header + "1 Oh _ _\n2 Bo _ _\n3 ran X:1|A0:2 X:1-1|A0:1-2"))
    expected = table(header + "1 Bo _ _\n2 ran A0:1 A0:1-1")
    assert rewritten(path, "rule r: X[form=Oh] => delete X.") == expected


@pytest.mark.parametrize("name", ["a.conll", "a.txt", "a.conll09"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_conll_2009_is_recognised(name, end, save):
    corpus = lg.read(save(name, CONLL_2009.replace("\n", end).encode()))
    word = "B[lemma=dog, xpos=NNS, PLEMMA=dogs, PPOS=NN, PHEAD=2, PDEPREL=OBJ]"
    pattern = f'A -[SBJ]-> {word}, P[type=predicate, roleset="bark.01"] -[type=role, label=A0]-> B'
    assert counts(corpus, pattern) == [1]
    assert corpus.to_text() == CONLL_2009


def test_conll_2009_is_written_anew_where_it_changed(save):
    rules = """rule r: V -[SBJ]-> S, P[type=predicate] =>
        add S -[NMOD]-> N[form=Big, xpos=JJ] before S, add P -[type=role, label=A1]-> N."""
    assert rewritten(save("a.conll", CONLL_2009), rules) == table("""
        1 Big _ _ JJ _ _ _ 2 _ NMOD _ _ _ A1
        2 Dogs dog dogs NNS NN _ _ 3 3 SBJ OBJ _ _ A0
        3 bark bark bark VBP VBP _ _ 0 0 ROOT ROOT Y bark.01 _
    """)


@pytest.mark.parametrize("heads", ["_ 0 _ ROOT", "_ _ _ _"])
def test_the_test_data_of_conll_2009_has_predicates_without_rolesets(heads, save):
    text = table(f"1 Go _ go _ VB _ _ {heads} Y _")
    corpus = lg.read(save("a.txt", text))
    assert (counts(corpus, ROLES[0], "X[PPOS=VB]"), corpus.to_text()) == ([1, 1], text)


def test_a_mark_that_is_not_y_is_an_error(save):
    with pytest.raises(CorpusError, match=r'a.conll:1.*"N" for Y or _'):
        lg.read(save("a.conll", CONLL_2009.replace("\tY\t", "\tN\t")))


def test_universal_propositions_of_other_languages(save):
    path = save("de.conllu", GERMAN)
    assert (counts(lg.read(path), *ROLES), lg.read(path).to_text()) == ([1, 1], GERMAN)
    rule = "rule r: P[type=predicate] -[type=role, label=A4]-> A => delete P."
    bare = GERMAN.replace("Y\tgo.01", "_\t_").replace("\tA4", "\t_").partition("\n\n")
    assert rewritten(path, rule) == bare[0] + "\n\n" + bare[2].replace("\t_\n", "\n")


def test_roles_go_from_universal_propositions_to_conll_2009(save):
    with pytest.warns(UserWarning, match="1 multiword token"):
        text = lg.read(save("de.conllu", GERMAN)).to_text("conll2009")
    assert text.endswith(table("4 Tor Tor _ _ _ _ _ 1 _ obl _ _ _ A4"))
    assert counts(lg.read(save("a.txt", text)), *ROLES) == [1, 1]


@pytest.mark.parametrize(
    ("name", "text"), [("conllup", NARROW), ("conll2009", CONLL_2009), ("up", GERMAN)]
)
def test_the_columns_come_back_from_json_lines(name, text):
    assert lg.parse(lg.parse(text, name).to_text("jsonl"), "jsonl").to_text(name) == text


def summary(corpus):
    """The numbers of sentences, words and multiword tokens."""
    layouts = (getattr(shard.layout, "base", shard.layout) for shard in corpus.shards)
    return [len(corpus), *counts(corpus, "X[]"), sum(len(x.multiword.first) for x in layouts)]


def test_the_counts_of_real_conll_2009(shared_data):
    corpus = lg.read(shared_data / "formats/conll2009/CoNLL2009-ST-English-trial.txt")
    assert summary(corpus) + counts(corpus, "A[] -> B", *ROLES) == [18, 488, 0, 470, 101, 206]


def test_the_counts_of_real_universal_propositions(shared_data):
    corpus = lg.read(shared_data / "formats/up1/de-up-dev.conllu")
    assert summary(corpus) == [799, 12348, 164]
    assert counts(corpus, "A[] -> B", *ROLES) == [11549, 1180, 2844]


def test_the_counts_of_real_universal_propositions_2(shared_data):
    corpus = lg.read(shared_data / "formats/conllup/fr_gsd-up-test.conllup")
    (shard,) = corpus.shards
    cells = (shard.strings(f"UP:{n}", shard.words) for n in ("PRED", "ARGHEADS", "ARGSPANS"))
    assert summary(corpus) == [416, 10013, 280]
    assert [column.str.split("|").list.len().sum() for column in cells] == [691, 1582, 1582]


def test_the_counts_of_real_parseme(shared_data):
    corpus = lg.read(shared_data / "formats/conllup/pt.cupt")
    assert summary(corpus) + counts(corpus, "A[] -> B") == [164, 4039, 0, 3875]
    (shard,) = corpus.shards
    members, cells = defaultdict(list), shard.strings("PARSEME:MWE", shard.words).fill_null("*")
    for word, cell in zip(shard.words, cells, strict=True):
        for item in cell.split(";") if cell != "*" else ():
            members[shard.graph[word], item.partition(":")[0]].append(word)
    gapped = [words for words in members.values() if words[-1] - words[0] >= len(words)]
    assert (len(members), len(gapped), sum(map(len, members.values()))) == (53, 22, 119)
    assert cells.str.count_matches("NotMWE").sum() == 14


@pytest.mark.filterwarnings("error")
def test_json_lines_is_not_said_to_lose_repeated_comments():
    assert lg.parse("#\n# note = a\n# note = b\n" + NARROW).to_text("jsonl")


def test_an_output_has_one_header_from_several_files_and_pieces(save, tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "SHARD_BYTES", 40)
    header, _, body = WIDE.partition("\n")
    paths = save("a.cupt", WIDE + body), save("b.cupt", WIDE)
    assert lg.read(*paths).to_text() == WIDE + body * 2
    plain = table("1 Bo bo PROPN _ _ 0 root _ _") * 5
    lg.read(save("c.conllu", plain)).write(f"{tmp_path}/out/", "conllup")
    assert (tmp_path / "out/c.conllup").read_text() == header.removesuffix(" X:NE") + "\n" + plain


def test_a_string_is_recognised_as_standard_input_is():
    rows = [
        "1 Owls owl owl NNS NNS _ _ 2 2 SBJ SBJ _ _ A0",
        "2 hoot hoot hoot VB VB _ _ 0 0 ROOT ROOT Y hoot.01 _",
    ]
    text = "\n".join(rows).replace(" ", "\t") + "\n\n"
    assert len(lg.parse(text).query("V[xpos=VB] -[SBJ]-> S[lemma=owl]")) == 1
    assert len(lg.parse("(S (NN owls))").query("X[xpos=NN]")) == 1


@pytest.mark.parametrize("start", ["Dogs dog dog", "Dogs _ dog", "IBM IBM IBM"])
@pytest.mark.parametrize("features", ["_ _", "Num=Pl Num=Pl"])
def test_conll_2009_needs_neither_heads_nor_predicates(start, features, save):
    text = table(f"1 {start} NNS NNS {features} _ _ _ _ _ _")
    corpus = lg.read(save("a.conll", text))
    assert counts(corpus, f'X[PLEMMA="{start.split()[2]}", PPOS=NNS]') == [1]
    assert corpus.to_text() == text


def test_unparsed_conllu_with_further_columns_keeps_its_tags(save):
    text = table("1 Dogs dog NOUN NNS _ _ _ _ _ _ _ _ _")
    assert counts(lg.read(save("a.conll", text)), "X[upos=NOUN]") == [1]


def test_a_comment_may_have_as_many_tabs_as_a_word(save):
    text = "# global.columns = FORM NE\n# note = a\tb\n#\tO\n#tag\tO\n\n"
    corpus = lg.read(save("a.conllup", text))
    assert [match["X"].form for match in corpus.query("X[]")] == ["#", "#tag"]
    assert corpus.to_text() == text


def test_an_empty_line_may_follow_the_header(save):
    assert lg.read(save("a.conllup", NARROW.replace("\n", "\n\n", 1))).to_text() == NARROW


def test_unnamed_columns_may_follow_the_ten_under_a_header(save):
    text = WIDE.replace(" X:NE", "")
    assert lg.read(save("a.conllu", text)).to_text() == text


def test_an_expression_keeps_its_category_without_its_first_word(save):
    header = "# global.columns = ID FORM PARSEME:MWE\n"
    path = save("a.cupt", table(header + "1 a 1:VID\n2 b *\n3 c 1;2:IRV\n4 d 1;2"))
    expected = table(header + "1 b *\n2 c 1:VID;2:IRV\n3 d 1;2")
    assert rewritten(path, "rule r: X[form=a] => delete X.") == expected


def test_the_first_predicate_may_come_late(save):
    text = table("1 Ja ja INTJ _ _ 0 root _ _") * 4000 + GERMAN
    corpus = lg.read(save("a.conllu", text))
    assert (counts(corpus, *ROLES), corpus.to_text()) == ([1, 1], text)
