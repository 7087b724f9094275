import json
import random
import subprocess
import warnings

import pytest

import logicgraph as lg
from logicgraph.auditing import parts
from logicgraph.formats.conllu import lines
from tests.support.commands import PROGRAM
from tests.support.corpora import conllu

pytestmark = pytest.mark.filterwarnings("ignore:with only")

COLUMNS = {"form": 1, "lemma": 2, "upos": 3, "xpos": 4, "feats": 5, "head": 6, "deprel": 7}
NOUNS, VERBS = ["owl", "goat", "king", "sailor", "baker"], ["see", "like", "call", "help"]
MISTAKES = [
    (2, "upos", "VERB"),
    (2, "xpos", "JJ"),
    (3, "lemma", "be"),
    (6, "feats", "Number=Dual"),
    (6, "feats", "_"),
    (1, "feats", "Definite=Def|Number=Sing"),
    (4, "head", "2"),
    (5, "head", "3"),
    (5, "deprel", "obj"),
    (2, "deprel", "nsubj:pass"),
]


def sentences(count=80, seed=0):
    """The cells of sentences like `the owls see the old goat`."""
    rng = random.Random(seed)

    def noun(id, label):
        lemma, (s, number) = rng.choice(NOUNS), rng.choice([("", "Sing"), ("s", "Plur")])
        return f"{id} {lemma}{s} {lemma} NOUN NN{s.upper()} Number={number} 3 {label}"

    def rows(verb):
        yield "1 the the DET DT Definite=Def 2 det"
        yield noun(2, "nsubj")
        yield f"3 {verb}s {verb} VERB VBZ Tense=Pres 0 root"
        yield "4 the the DET DT Definite=Def 6 det"
        yield "5 old old ADJ JJ Degree=Pos 6 amod"
        yield noun(6, "obj")

    return [[row.split() for row in rows(rng.choice(VERBS))] for _ in range(count)]


def text_of(sentences, ids=True):
    return "".join(
        conllu("\n".join([f"# sent_id = s{number}"] * ids + [" ".join(word) for word in words]))
        for number, words in enumerate(sentences)
    )


def spoil(sentences, number, id, field, value):
    """Returns the row that should tell of it."""
    word = sentences[number][id - 1]
    right, word[COLUMNS[field]] = word[COLUMNS[field]], value
    return f"s{number}", str(id), word[1], field, value, right


def without(sentences, *fields):
    blank = {COLUMNS[field] for field in fields}
    return [
        [["_" if n in blank else cell for n, cell in enumerate(word)] for word in words]
        for words in sentences
    ]


def found(sentences, *arguments, **options):
    table = lg.audit(lg.parse(text_of(sentences)), *arguments, **options).to_polars()
    return table[:, :6].fill_null("_").rows()


@pytest.fixture
def spoiled(save):
    corpus = sentences()
    spoil(corpus, 7, 5, "upos", "NOUN")
    spoil(corpus, 9, 4, "head", "2")
    return save("spoiled.conllu", text_of(corpus))


@pytest.mark.parametrize("mistake", MISTAKES, ids=str)
def test_a_mistake_comes_first_with_the_right_value(mistake):
    corpus = sentences()
    wanted = spoil(corpus, 7, *mistake)
    assert found(corpus, 1) == [wanted]


@pytest.mark.parametrize("seed", range(3))
def test_random_mistakes_are_found_with_examples_of_the_suggestion(seed):
    corpus, rng = sentences(200, seed), random.Random(seed)
    places = zip(rng.sample(range(200), 4), rng.sample(MISTAKES, 4), strict=True)
    wanted = {spoil(corpus, number, *mistake) for number, mistake in places}
    table = lg.audit(lg.parse(text_of(corpus))).to_polars()
    assert wanted <= set(table[:8, :6].fill_null("_").rows())
    assert table["confidence"].is_sorted(descending=True)
    assert table["confidence"].is_between(0.5, 1).all()
    for suspect in table.filter(table["field"].is_in(["upos", "xpos", "deprel"])).to_dicts():
        for example in suspect["examples"].split(" ‖ "):
            name, *shown = example.split()
            place = next(n for n, form in enumerate(shown) if form.startswith("["))
            assert corpus[int(name[1:])][place][COLUMNS[suspect["field"]]] == suspect["suggested"]


def test_a_consistent_corpus_has_no_suspects(run, save):
    path = save("a.conllu", text_of(sentences()))
    assert run("audit", path)[:2] == (0, "")
    assert run("audit", path, "--format", "json").out == "[]\n"
    assert run("audit", path, "--format", "tsv").out.startswith("sent_id\tid\t")


def test_a_repeated_phrase_overrules_what_its_word_usually_is():
    def phrase(before, tag):
        return [f"1 {before} _ X".split(), f"2 back _ {tag}".split(), ["3", "then", "_", "X"]]

    corpus = [phrase(before, "ADV") for before in ["go", "come", "look"] * 20]
    corpus += [phrase("my", "NOUN") for _ in range(12)]
    wanted = spoil(corpus, 65, 2, "upos", "ADV")
    assert found(corpus) == [wanted]


def test_the_lemma_of_a_new_word_is_suggested_by_its_ending():
    corpus = sentences()
    for number, words in enumerate(corpus):
        words[5][1:3] = (
            "abcdefghi"[number % 9] + "jklmnopqr"[number // 9] + cell for cell in words[5][1:3]
        )
    corpus[3][5][1:6] = "shoemakers", "shoemakers", "NOUN", "NNS", "Number=Plur"
    assert found(corpus) == [("s3", "6", "shoemakers", "lemma", "shoemakers", "shoemaker")]


@pytest.mark.parametrize(
    "absent",
    [["head", "deprel"], ["deprel"], ["lemma", "feats"], ["xpos"], ["upos"]],
    ids=str,
)
def test_without_some_columns(absent):
    corpus = sentences()
    wanted = spoil(corpus, 7, 5, *(("xpos", "NN") if "upos" in absent else ("upos", "NOUN")))
    assert found(without(corpus, *absent), 1) == [wanted]


def test_sentences_that_are_not_annotated_are_no_suspects():
    corpus = sentences()
    corpus[:2] = without(corpus[:2], "lemma", "upos", "xpos", "feats", "head", "deprel")
    corpus[2:4] = without(corpus[2:4], "feats", "head", "deprel")
    assert found(corpus) == []


def test_without_ids_a_sentence_goes_by_its_place(save):
    corpus = sentences()
    spoil(corpus, 2, 5, "upos", "NOUN")
    path = save("a.conllu", text_of(corpus, ids=False))
    assert lg.audit(path, 1).to_polars()["sent_id"].to_list() == [f"{path}:15"]


def test_phrase_trees():
    trees = ["(S (NP (DT the) (NN owl)) (VP (VBD slept)))\n"] * 30
    trees[4] = trees[4].replace("DT", "JJ")
    with pytest.warns(lg.AnnotationWarning, match="only the words' tags"):
        table = lg.audit(lg.parse("".join(trees), "penn")).to_polars()
    assert table[:, :6].rows() == [("<text>:5", "1", "the", "xpos", "JJ", "DT")]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("", [], "the corpus has no words"),
        (conllu("1 owls\n2 hoot"), [], "no word has lemma or upos or xpos"),
        (conllu("1 owls _ NOUN"), ["--field", "head"], "nothing to audit: no word has head\n"),
        (conllu("1 owls _ NOUN"), ["--field", "lema"], "did you mean lemma?"),
    ],
)
def test_refusals(text, options, message, run, save):
    status, out, err = run("audit", save("a.conllu", text), *options)
    assert (status, out) == (1, "")
    assert message in err


@pytest.mark.parametrize(
    "rows",
    [
        "1 owls owl NOUN NNS Number=Plur 0 root",
        "1 a a X X _ 2 dep\n2 b b X X _ 1 dep\n3 c c X X _ 3 dep",
        "1 a a X X _ 0 root\n1.1 b b X\n2-3 cd\n2 c _ X _ A=B 0 root\n3 d _ _ _ _ _ _",
    ],
    ids=["one word", "cycles", "odd lines"],
)
def test_a_tiny_corpus_gets_a_warning(rows):
    with pytest.warns(lg.AnnotationWarning, match=r"with only \d words"):
        assert len(lg.audit(lg.parse(conllu(rows)))) == 0


def test_a_field_that_is_named_and_absent_gets_a_warning():
    with warnings.catch_warnings(record=True, action="always") as given:
        found(without(sentences(), "xpos"), fields=["upos", "xpos"])
    assert str(given[0].message) == "no word has xpos"


def test_a_long_sentence_is_shown_around_the_word():
    words = [f"{n} w w X _ _ {n - 1} dep".split() for n in range(1, 10_001)]
    words[5000][3] = "Y"
    (text,) = lg.audit(lg.parse(text_of([words])), 1).to_polars()["text"]
    assert text == " ".join(["…", *"w" * 10, "[w]", *"w" * 10, "…"])


def test_fields_and_limit(spoiled):
    assert lg.audit(spoiled, fields="head").to_polars()["field"].unique().to_list() == ["head"]
    everything, first = lg.audit(spoiled), lg.audit(spoiled, 1)
    assert (len(first), first.total) == (1, len(everything))
    assert first.to_polars().equals(everything.to_polars().head(1))
    assert len(lg.audit(spoiled, 0)) == 0
    with pytest.raises(lg.LogicGraphError, match="0 or more"):
        lg.audit(spoiled, -1)


def test_a_head_as_text(run, spoiled):
    heading, sentence, evidence, example, *_ = run(
        "audit", spoiled, "--field", "head"
    ).out.splitlines()
    words = [word[1] for word in sentences()[9]]
    assert heading.startswith(f"s9  the/4  head {words[1]}/2 -> {words[5]}/6  (0.")
    assert sentence == f"  the {{{words[1]}}} {words[2]} [the] old {words[5]}"
    assert evidence.startswith("  as in ")
    assert "[the] old {" in example


def test_tables(run, spoiled, tmp_path):
    table = lg.audit(spoiled).to_polars()
    assert " ".join(table.columns[:7]) == "sent_id id form field has suggested confidence"
    assert json.loads(run("audit", spoiled, "--format", "json").out) == table.to_dicts()
    run("audit", spoiled, "-o", tmp_path / "a.tsv", "--limit", 1)
    header, row = (tmp_path / "a.tsv").read_text().splitlines()
    assert header.split("\t") == table.columns
    assert row.split("\t")[:6] == list(table.row(0)[:6])


def test_cells_and_terminals_are_guarded(run, save):
    corpus = sentences()
    for words in corpus:
        words[4][1:3] = ["=old()\x1b[2J"] * 2
    spoil(corpus, 7, 5, "upos", "N\x07")
    path = save("a.conllu", text_of(corpus))
    assert "\t'=old()" in run("audit", path, "--format", "tsv").out
    shown = run("audit", path).out
    assert "=old()\ufffd" in shown
    assert not {"\x1b", "\x07"} & set(shown)


def test_the_corpus_is_not_overwritten(run, spoiled):
    before = spoiled.read_bytes()
    assert run("audit", spoiled, "-o", spoiled).status == 1
    with pytest.raises(lg.FileError):
        lg.audit(spoiled).write(spoiled)
    assert spoiled.read_bytes() == before


def test_another_process_and_other_shards_give_the_same(run, spoiled, monkeypatch):
    other = subprocess.run([*PROGRAM, "audit", spoiled, "--format", "tsv"], capture_output=True)
    monkeypatch.setattr(lines, "SHARD_BYTES", 3000)
    assert run("audit", spoiled, "--format", "tsv").out == other.stdout.decode() != ""


def test_a_large_corpus_is_audited_in_parts(monkeypatch):
    monkeypatch.setattr(parts, "PART_WORDS", 300)
    monkeypatch.setattr(lines, "SHARD_BYTES", 3000)
    corpus = sentences(170)
    wanted = {spoil(corpus, number, 5, "upos", "NOUN") for number in (3, 60, 169)}
    sizes = [len(part.words) for part in parts.parts_of(lg.parse(text_of(corpus)).shards)]
    assert sizes == [300, 300, 420]
    assert set(found(corpus, 3)) == wanted


def test_a_real_treebank(shared_data):
    table = lg.audit(shared_data / "ewt-2.10/dev.conllu", 100).to_polars()
    assert set(table["field"]) == {"lemma", "upos", "xpos", "feats", "head", "deprel"}
    assert table.select("sent_id", "id").is_unique().all()
    assert table["has"].ne_missing(table["suggested"]).all()
