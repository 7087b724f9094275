"""Edge lists in CSV and TSV."""

import csv
import io
import random

import pytest

import logicgraph as lg
from logicgraph.formats.edge_lists import reader
from tests.support.graphs import edges, rewritten, rows
from tests.support.paths import EXAMPLES

ANIMALS = "source,target,label\ndog,mammal,is_a\nmammal,animal,is_a\n"
EDGES = [("dog", "is_a", "mammal"), ("mammal", "is_a", "animal")]
SAVED = {
    "Excel": "\ufeffSource;Target;Label\r\ndog;mammal;is_a\r\n;;\r\nmammal;animal;is_a",
    "quotes": '"from","to","relation"\n"dog","mammal","is_a"\n"mammal","animal","is_a"\n',
    "tabs": "\nsrc\tdst\ttype\ndog\tmammal\tis_a\n\nmammal\tanimal\tis_a\n\n",
    "old Mac": ANIMALS.replace("\n", "\r"),
    "spaces": 'source, target, label\ndog , mammal, is_a\nmammal, "animal", is_a\n',
    "another order": "label,target_id,source_id\nis_a,mammal,dog\nis_a,animal,mammal\n",
    "a title": "Animals,,\nmade in May, by us\n\n" + ANIMALS,
    "sep": "sep=;\n" + ANIMALS.replace(",", ";"),
    "empty columns": ",source,target,label,,\n,dog,mammal,is_a,,\n,mammal,animal,is_a,,\n",
    "joined": "source,target,label\ndog,mammal,is_a\nsource,target,label\nmammal,animal,is_a\n",
    "no header": "# from a book\ndog,mammal,is_a\nmammal,animal,is_a\n",
    "a title and no header": "Animals,,\n,,\ndog,mammal,is_a\nmammal,animal,is_a\n",
    "triples": "dog\tis_a\tmammal\nmammal\tis_a\tanimal\n",
    "kin": "child,parent,rel\ndog,mammal,is_a\nmammal,animal,is_a\n",
    "other names": "word,class,relation\ndog,mammal,is_a\nmammal,animal,is_a\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_as_spreadsheets_save_it(way):
    corpus = lg.parse(SAVED[way], "csv")
    assert edges(corpus) == EDGES
    assert corpus.to_text() == SAVED[way]


def test_plain_patterns_work(save):
    corpus = lg.read(save("a.tsv", "from\tto\nb\tc\na\tb\nc\tb\nlone\t\n"))
    assert rows(corpus, "X[]", "X.form") == [("a",), ("b",), ("c",), ("lone",)]
    assert rows(corpus, "A[form=a] ->> B", "B.form") == [("b",), ("c",)]


def test_an_edge_between_the_words_of_the_header_is_no_header():
    assert edges(lg.parse("from,to,label\nfrom,to,x\n")) == [("from", "x", "to")]


def test_a_name_is_one_node_however_its_accents_are_written():
    assert lg.parse("from,to\ncaf\xe9,a\nb,cafe\u0301\n").query("X[]").count() == 3


def test_size_is_limited(monkeypatch, save):
    monkeypatch.setattr(reader, "MOST_BYTES", 20)
    with pytest.raises(lg.LimitError, match=r"a\.csv: an edge list is held in memory"):
        lg.read(save("a.csv", ANIMALS))


def test_further_columns_are_attributes_of_the_edge():
    text = 'source;target;label;type;weight;note\na;b;x;Directed;0,5;"two\nlines; ""so"""\n'
    names = "E.label", 'E."column.type"', "E.weight", "E.note"
    assert rows(lg.parse(text), "E: A -> B", *names) == [
        ("x", "Directed", "0.5", 'two\nlines; "so"')
    ]


@pytest.mark.parametrize("separator", ";\t")
def test_numbers_without_a_header_are_weights(separator):
    corpus = lg.parse("1;2;0,5\n2;3;2\n".replace(";", separator), "csv")
    assert rows(corpus, "E: A -> B", "B.form", "E.weight") == [("2", "0.5"), ("3", "2")]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"source,target\ncaf\xe9,b\n", "a.csv:2:4: the byte 0xe9 is not UTF-8"),
        ("source,target\n".encode("utf-16-le"), "a.csv:1: the byte 0x00"),
        ('source,target\n"a\nb",c\n"d,e\n', "a.csv:4: a cell begins with a quote"),
        ("source,target\na,b,c\n", "a.csv:2: this row has more cells than the first"),
        ("source,target\na,b\nc;d\n", "a.csv:3: this row has too few cells"),
        ("source,target,label\n,,x\n", "a.csv:2: this row has neither"),
        ("source,target,w,w\na,b,1,2\n", 'a.csv:1: two columns are named "w"'),
        ("dog mammal\n", "a.csv:1: an edge list needs two columns"),
        ("who,whom\nAda,Bo\nBo,Cy\n", "a.csv:1: this row could be a header or an edge"),
        ("a,b;c\nd,e;f\n", "both commas and semicolons"),
        ("a,r,b\nc,r,d\n", "the second or the third column"),
        ("id,name,town\n1,Ada,Rye\n", "not clear which columns"),
    ],
)
def test_mistake(data, message, save):
    with pytest.raises(lg.CorpusError, match=message):
        lg.read(save("a.csv", data))


def test_what_may_be_misread_gets_a_warning():
    with pytest.warns(lg.JoinWarning, match="may be a header"):
        assert lg.parse("a,b\nc,d\n", "csv").query("A -> B").count() == 2
    with pytest.warns(lg.JoinWarning, match="only one end.*<text>:2"):
        assert lg.parse("source,target,label\na,,x\n").query("X[]").count() == 1


@pytest.mark.parametrize(
    ("before", "rule", "after"),
    [
        (
            '\ufeffto;from;w\r\n"b";a;0,5\r\n\r\nc;b;1',
            "E: A[form=a] -> B => E.w = E.w * 3, add B -[w=2]-> A",
            '\ufeffto;from;w\r\n"b";a;1,5\r\n\r\nc;b;1\r\na;b;2\r\n',
        ),
        ("from,to\na,b\nb,c\n", 'X[form=b] => X.form = "x, y"', 'from,to\na,"x, y"\n"x, y",c\n'),
        ("from,to\na,b\nb,c\n", "E: _[form=a] -> _ => delete E", "from,to\nb,c\na,\n"),
        ("from,to\na,b\n,c\n", "X[form=c] => X.form = d", "from,to\na,b\nd,\n"),
        ("a,b\nb,c\n", "E: _[form=a] -> _ => E.n = 1", "source,target,n\na,b,1\nb,c,\n"),
        ("a,b\nb,c\n", "A -> _ -> C => add A -> C", "a,b\nb,c\na,c\n"),
        (
            '"from","to"\n"a","b"\n',
            "E: _ -> _ => E.label = x",
            '"from","to","label"\n"a","b","x"\n',
        ),
        ("from,to\n=a,b\n", 'X[form=b] => X.form = "=1+1"', "from,to\n=a,'=1+1\n"),
        ("from,to\na,b\n", "X[form=a] => discard X", "from,to\n"),
    ],
)
def test_an_edit_keeps_the_style(before, rule, after):
    assert rewritten(before, f"rule r: {rule}.", "csv") == after


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("X.form = mammal", "two nodes have one form"),
        ("X.legs = 4", "no place for this legs"),
        ("unset X.form", "needs a form"),
        ("X.meta.note = a", "no comments"),
    ],
)
def test_what_it_cannot_hold_is_refused(action, message):
    with pytest.raises(lg.RewriteError, match=message):
        rewritten(ANIMALS, f"rule r: X[form=dog] => {action}.")


def test_files_are_joined_under_the_first_header(save):
    first, second = save("a.csv", ANIMALS.rstrip()), save("b.tsv", "to\tfrom\nb,c\ta\n")
    assert lg.read(first, second).to_text() == ANIMALS + 'a,"b,c",\n'
    with pytest.raises(lg.FileError, match="has no column label"):
        lg.read(second, first).to_text()


def test_conversions():
    assert lg.parse(ANIMALS).to_text("tsv") == ANIMALS.replace(",", "\t")
    assert lg.parse(lg.parse(ANIMALS).to_text("jsonl")).to_text("csv") == ANIMALS
    with pytest.warns(lg.ConversionWarning):
        text = lg.parse("# ::id s\n(a / and :op1 (d / dog) :op2 (e / dog))").to_text("csv")
    assert text == "source,target,label\ns:1 and,s:2 dog,op1\ns:1 and,s:3 dog,op2\n"


def test_tables_beside_a_treebank_are_no_corpus(run, save, tmp_path, recwarn):
    treebank = save("dev.conllu", (EXAMPLES / "dev.conllu").read_bytes())
    save("verbs.csv", "sleep,rest\n")
    lg.index(tmp_path, tmp_path / "dev.lgi")
    for _ in range(2):
        assert run("query", "_ -[root]-> V", tmp_path, "-o", tmp_path / "out.tsv").status == 0
    assert len(lg.read(tmp_path)) == len(lg.read(tmp_path / "dev.lgi")) == len(lg.read(treebank))
    assert not recwarn


def test_conll_in_a_tsv_file_stays_conll(tmp_path):
    corpus = lg.read(EXAMPLES / "dev.conllu")
    corpus.write(tmp_path / "dev.tsv")
    assert lg.read(tmp_path / "dev.tsv").to_text("conllu") == corpus.to_text()


def test_random_cells_agree_with_the_csv_module():
    rng = random.Random(0)
    for separator in ",;\t":
        names = ["n" + "".join(rng.choices(',;"\t\n\r é=', k=3)) + str(n) for n in range(12)]
        table = [(rng.choice(names), rng.choice(names), rng.choice(names)) for _ in range(30)]
        csv.writer(file := io.StringIO(), delimiter=separator).writerows(
            [("source", "label", "target"), *table]
        )
        text = rewritten(file.getvalue(), 'rule r: X[] => X.form = "={X.form}".', "csv")
        cells = list(csv.reader(io.StringIO(text, newline=""), delimiter=separator))
        assert cells[1:] == [[f"'={a}", label, f"'={b}"] for a, label, b in table]
        expected = [(f"={a}", label, f"={b}") for a, label, b in table]
        assert edges(lg.parse(text, "csv")) == sorted(expected, key=str)


def test_a_proof_names_a_node_once():
    assert "X=dog, Y=mammal" in str(lg.why(lg.parse(ANIMALS, "csv"), "X[form=dog] -> Y")[0])


@pytest.mark.parametrize(
    ("pattern", "lines"),
    [
        ("E: A -> B", [2, 4, 5]),
        ("A -[y]-> B", [4]),
        ("A -> _[form=c]", [5]),
        ("A -[z]-> B, C -[x]-> A", [5]),
        ("A[form=c|d]", [5, 7]),
    ],
)
def test_a_match_has_its_own_line(pattern, lines):
    text = 'source,target,label,note\na,b,x,"two\nlines"\na,b,y,\nb,c,z,\n\nd,,,\n'
    matches = lg.parse(text).query(pattern)
    assert sorted(matches.to_polars()["line"]) == sorted(m.place.line for m in matches) == lines
