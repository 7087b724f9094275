"""Merges and mismatches, from the API and the command line."""

import json
import random
import re
from collections import Counter

import pytest

import logicgraph as lg
from logicgraph import diff
from logicgraph.api import comparing
from logicgraph.formats.conllu import lines
from logicgraph.view.text.terminal import Palette
from tests.support.commands import COLOUR
from tests.support.corpora import conllu, random_corpus

BEFORE = conllu("""
    # sent_id = same
    1 Hush hush INTJ _ _ 0 root

    # sent_id = geese
    1 Geese  goose  NOUN _ Number=Plur 3 nsubj
    2 cannot cannot AUX  _ _           3 aux
    3 honk   honk   VERB _ _           0 root 0:root
    4 loud   loud   ADJ  _ _           3 xcomp
    5 !      !      PUNCT _ _          4 punct
""")
AFTER = conllu("""
    # sent_id = same
    # note = comments are not compared
    1 Hush hush INTJ _ _ 0 root

    # sent_id = geese
    1 Geese goose NOUN _ _ 4 nsubj
    2 can   can   AUX  _ _ 4 aux
    3 not   not   PART _ _ 4 advmod
    4 honk  honk  VERB _ _ 0 root 0:root
    5 loud  loud  ADV  _ _ 4 advmod
    5.1 _   _     _    _ _ _ _    4:conj
    6 !     !     PUNCT _ _ 4 punct
""")
MERGE = """\
@@ geese
~     1  Geese    dep=3/4:nsubj  Number=[-Plur-]{+_+}
-   2/-  cannot   [-dep=3/4:aux-]
+   -/2  can      {+dep=3/4:aux+}
+   -/3  not      {+dep=3/4:advmod+}
    3/4  honk     dep=0:root  enhanced=0:root
~   4/5  loud     dep=3/4:[-xcomp-]{+advmod+}  upos=[-ADJ-]{+ADV+}
+ -/5.1  <empty>  {+enhanced=3/4:conj+}
~   5/6  !        [-dep=4/5:punct-]  {+dep=3/4:punct+}

"""


def compare(left=BEFORE, right=AFTER, **options):
    return diff(lg.parse(left), lg.parse(right), **options)


@pytest.fixture
def files(save):
    return save("before.conllu", BEFORE), save("after.conllu", AFTER)


def test_a_merge_shows_what_is_kept_removed_and_added():
    assert compare().to_text() == MERGE


def test_each_difference_is_a_row():
    assert Counter(row[1:] for row in compare().to_polars().rows()) == Counter(
        [
            ("4->5", "4->6", "moved", "dep", "punct", "punct"),
            ("2", None, "removed", "word", "cannot", None),
            ("3->2", None, "removed", "dep", "aux", None),
            (None, "2", "added", "word", None, "can"),
            (None, "3", "added", "word", None, "not"),
            (None, "5.1", "added", "empty", None, None),
            (None, "4->2", "added", "dep", None, "aux"),
            (None, "4->3", "added", "dep", None, "advmod"),
            (None, "4->5.1", "added", "enhanced", None, "conj"),
            ("1", "1", "changed", "Number", "Plur", None),
            ("3->4", "4->5", "changed", "dep", "xcomp", "advmod"),
            ("4", "5", "changed", "upos", "ADJ", "ADV"),
        ]
    )


def test_sentences_are_counted():
    counts = {"sentences": 2, "differing": 1, "retokenised": 1, "searched": 0, "fallbacks": 0}
    assert compare().counts == counts
    assert repr(compare()) == "<Comparison: 1 of 2 sentences differ>"


@pytest.mark.parametrize("text", [BEFORE, ""])
def test_equal_corpora_have_no_differences(text):
    same = compare(text, text)
    assert same.to_text() == ""
    assert same.mismatches().schema == compare().mismatches().schema
    assert same.mismatches().is_empty() and same.to_polars().is_empty()


@pytest.mark.parametrize(
    ("options", "layers"),
    [
        ({"only": "dep"}, {"dep"}),
        ({"only": ["e*", "upos"], "ignore": "empty"}, {"enhanced", "upos"}),
        ({"ignore": ["dep", "word", "Number"]}, {"enhanced", "empty", "upos"}),
    ],
)
def test_layers_can_be_picked(options, layers):
    comparison = compare(**options)
    assert set(comparison.mismatches()["layer"]) == layers
    assert set(re.findall(r"(\w+)=", comparison.to_text())) == layers - {"empty"}


def test_a_layer_may_have_brackets_in_its_name():
    left, right = (conllu(f"1 its _ _ _ Number[psor]={value}") for value in ("Sing", "Plur"))
    assert compare(left, right, only="Number[psor]").counts["differing"] == 1


def test_a_misspelt_layer_gets_a_warning():
    with pytest.warns(lg.SpellingWarning, match="neither corpus has upso; did you mean upos"):
        assert compare(only="upso").counts["differing"] == 0


def test_a_corpus_cannot_command_the_terminal():
    left, right = (
        conllu(f"# sent_id = \x1b\n1 a\x1b \x1b{x} _ _ \x1b={x} 0 \x1b{x}") for x in "bc"
    )
    text = compare(left, right).to_text()
    assert "\x1b" not in text and "\ufffdb" in text


def read_off(merges, side):
    """The ID of each node on one side, with the heads and labels of its edges."""
    kept, dropped = (r"\[-(.*?)-\]", r"\{\+(.*?)\+\}")[:: 1 - 2 * side]
    for line in re.sub(kept, r"\1", re.sub(dropped, "", merges)).split("\n"):
        if line and line[0] not in "@" + "+-"[side] and "<root>" not in line:
            line = re.sub(r"([-\d.]+)/([-\d.]+)", rf"\{side + 1}", line[1:])
            yield line.split()[0], set(re.findall(r"(dep|enhanced)=(\S+)", line))


def as_written(corpus):
    for id, *_, head, label, deps, _ in (n.split("\t") for n in corpus.split("\n") if "\t" in n):
        edges = {("dep", f"{head}:{label}"), *(("enhanced", item) for item in deps.split("|"))}
        yield id, {edge for edge in edges if "_" not in edge[1]}


@pytest.mark.parametrize("seed", range(6))
def test_both_sides_can_be_read_off_a_merge(seed, monkeypatch):
    monkeypatch.setattr("logicgraph.compare.positions.LEAST_SIMILARITY", 0)
    rng = random.Random(seed)
    corpora = random_corpus(rng), random_corpus(rng)
    merges = compare(*corpora).to_text()
    for side, corpus in enumerate(corpora):
        assert list(read_off(merges, side)) == list(as_written(corpus))


def test_the_command_prints_merges_then_mismatches_and_counts(run, files):
    result = run("diff", *files, "--top", 1)
    assert result.status == 0
    assert result.out.removeprefix(MERGE).split() == [
        *["count", "change", "layer", "left", "right", "example"],
        *["1", "added", "dep", "_", "advmod", "geese"],
    ]
    assert result.err.splitlines() == [
        "1 of 2 sentences differ",
        "1 with different words, aligned as far as they can be",
    ]


def test_colour_adds_nothing_but_colour(run, files, monkeypatch):
    plain = run("diff", *files).out
    monkeypatch.setattr(comparing, "palette_for", lambda _: Palette(True))
    painted = run("diff", *files).out
    assert painted != plain == COLOUR.sub("", painted)


def test_results_do_not_depend_on_shards(run, save, monkeypatch):
    files = save("a.conllu", BEFORE * 30), save("b.conllu", AFTER * 30)
    whole = run("diff", *files, "--limit", 7)
    assert whole.out.count("@@") == 7
    monkeypatch.setattr(lines, "SHARD_BYTES", 700)
    assert run("diff", *files, "--limit", 7) == whole
    assert json.loads(run("diff", *files, "--only", "upos,lemma", "--format", "json").out) == [
        {"change": "changed", "layer": "upos", "left": "ADJ", "right": "ADV"}
        | {"example": "geese", "count": 30}
    ]


def test_bad_input_gives_a_message_and_no_output(run, files, save):
    for arguments, cause in (
        ([files[0], save("long.conllu", AFTER * 2)], "one ends after 2 sentences"),
        ([files[0], "nowhere.conllu"], "nowhere.conllu"),
        ([*files, "--schema", "nowhere.lg"], "nowhere.lg: cannot be read"),
        ([*files, "-o", files[1]], "would replace the corpus"),
        (["-", "-"], "only one of the corpora"),
    ):
        result = run("diff", *arguments)
        assert (result.status, result.out) == (1, "")
        assert cause in result.err
    assert files[1].read_text() == AFTER


def test_multiword_tokens_are_compared():
    left = lg.parse(
        "1-2\tdu" + "\t_" * 8 + "\n" + conllu("1 de _ X _ _ 0 root\n2 le _ X _ _ 1 det")
    )
    for action, found in ("delete T", ("removed", "token")), ('T.form = "Du"', ("changed", "form")):
        right = left.rewrite(lg.parse_rules(f"rule r: T[type=token] => {action}."))
        assert lg.diff(left, right).mismatches().select("change", "layer").rows() == [found]
