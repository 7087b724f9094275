"""Every kind of file, as editors save it: the result is that of the clean file."""

import re

import pytest

import logicgraph as lg
from logicgraph.formats import FORMATS
from tests.support.paths import EXAMPLES

WAYS = {
    "Windows line ends": lambda data: data.replace(b"\n", b"\r\n"),
    "byte order mark": lambda data: b"\xef\xbb\xbf" + data,
    "no final line end": lambda data: data.rstrip(b"\n"),
    "several blank lines": lambda data: data.replace(b"\n\n", b"\n\n\n\n") + b"\n\n",
    "blank lines first": lambda data: data if data.startswith(b"<?xml") else b"\n\n" + data,
    "spaces in blank lines": lambda data: data.replace(b"\n\n", b"\n \t\n") + b"  \n",
}
SOURCES = {
    "conllu": "dev.conllu",
    "conllup": "dev.conllu",
    "conllx": "dev.conllu",
    "conll2009": "dev.conllu",
    "penn": "dev.mrg",
    "jsonl": "dev.mrg",
    "propbank": "roles/dev.gold_conll",
    "columns": "roles/dev.gold_conll",
    "up": "roles/dev.gold_conll",
    "framenet": "roles/frames/dev.xml",
    "spinal": "dev.mrg",
    "standoff": "bio/dev",
    "amr": "graphs/dev.amr",
    "mrp": "graphs/dev.amr",
    "sdp": "graphs/dev.sdp",
    "csv": "graphs/animals.csv",
    "tsv": "graphs/animals.csv",
}
ON_WORDS = """
rule lower: E: P -[type=role]-> A[type=phrase], W[type=word], A ->> W, end(W) = end(A)
 => delete E, add P -["{E.label}", type=role]-> W.
format jsonl.
"""
PREPARATIONS = {"spinal": 'import "ltag/derive.lg".\nformat spinal.', "up": ON_WORDS}


def test_every_format_is_here():
    assert set(SOURCES) == set(FORMATS) - {"asp"}


@pytest.fixture(scope="module", params=SOURCES)
def sample(request, tmp_path_factory):
    """The clean files of a format, by name, and their facts."""
    name, folder = request.param, tmp_path_factory.mktemp("clean")
    corpus = lg.read(EXAMPLES / SOURCES[name])
    if name in PREPARATIONS:
        corpus = corpus.rewrite(lg.parse_rules(PREPARATIONS[name]))
    suffix = (*FORMATS[name].suffixes, ".conllu")[0]
    corpus.write(folder if FORMATS[name].is_folder else folder / f"dev{suffix}", name)
    return {file.name: file.read_bytes() for file in folder.iterdir()}, facts(folder)


def facts(folder):
    return lg.read(folder).to_text("jsonl")


@pytest.mark.parametrize("way", WAYS)
def test_corpus(sample, way, save, tmp_path):
    files, expected = sample
    for name, data in files.items():
        # Offsets count the characters of a stand-off text, so it may not be saved anew.
        save(name, data if name.endswith(".txt") else WAYS[way](data))
    assert facts(tmp_path) == expected


def test_old_mac_line_ends_are_read_or_refused_but_never_misread(sample, save, tmp_path):
    files, expected = sample
    for name, data in files.items():
        save(name, data if name.endswith(".txt") else data.replace(b"\n", b"\r"))
    try:
        found = facts(tmp_path)
    except lg.CorpusError as error:
        assert error.place
    else:
        assert found == expected


def test_bytes_that_are_not_utf8_are_named_with_their_line(sample, save, tmp_path):
    files, _ = sample
    for damaged in files:
        for name, data in files.items():
            save(name, data.replace(b"\n", b"\n\xe9", 1) if name == damaged else data)
        with pytest.raises(lg.CorpusError, match=rf"{re.escape(damaged)}:2\b.*not UTF-8"):
            facts(tmp_path)


@pytest.mark.parametrize("header", ["#" * 80 + "\n", "# note \r\n" * 80], ids=["banner", "notes"])
def test_a_long_header_does_not_hold_up_the_reader(header, save):
    assert len(lg.read(save("a.conllu", header + "1\tgo" + "\t_" * 8))) == 1


RULES = b"""% Marks verbs.

lexicon class(Lemma, Class) from "verbs.tsv".

rule mark:
    V[upos=VERB], class(V.lemma, C) => V.misc.Class = C.
% The end.
"""
LEXICON = b"sleep\trest\n\ndraw\tmake\n"


@pytest.mark.parametrize("way", WAYS)
def test_rule_file_and_lexicon(way, save):
    save("verbs.tsv", WAYS[way](LEXICON))
    marked = lg.read(EXAMPLES / "dev.conllu").rewrite(save("mark.lg", WAYS[way](RULES)))
    found = marked.query("V[misc.Class=*]").group_by("V.lemma", "V.misc.Class")
    assert {row[:2] for row in found.rows()} == {("sleep", "rest"), ("draw", "make")}


@pytest.mark.parametrize(
    ("rules", "lexicon", "message"),
    [
        (RULES + b"% caf\xe9", LEXICON, "mark.lg:8.*not UTF-8"),
        (RULES, LEXICON + b"caf\xe9\tx", "verbs.tsv:4.*not UTF-8"),
        (RULES, LEXICON + b"run go", "verbs.tsv:4.*separated by tabs"),
    ],
    ids=["bytes in rules", "bytes in a lexicon", "spaces for tabs"],
)
def test_mistake_in_a_rule_file_or_lexicon(rules, lexicon, message, save):
    save("verbs.tsv", lexicon)
    with pytest.raises(lg.RuleError, match=message):
        lg.load_rules(save("mark.lg", rules))
