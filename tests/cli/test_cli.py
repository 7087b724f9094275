import csv
import gzip
import io
import json
import os
import pty
import re
import subprocess
import sys
from pathlib import Path

import pytest

from logicgraph.view.text import sentences
from tests.support.commands import AGENT, COLOUR, DEV, PROGRAM, TRAIN, snapshot

pytestmark = pytest.mark.usefixtures("among_examples_in_small_shards")

BROKEN = "1\tbroken\n"


def words(*forms):
    """An unparsed sentence."""
    return "".join(f"{n}\t{form}" + "\t_" * 8 + "\n" for n, form in enumerate(forms, 1)) + "\n"


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", *PROGRAM[1:], *arguments]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.split("|")[-1].strip() for line in report.splitlines()}


def test_version(run):
    assert re.fullmatch(r"logicgraph \d+\.\d+\S*\n", run("--version").out)


def test_help_and_counting_import_little():
    assert not imported_by("--help") & {"numpy", "polars", "sklearn", "lark"}
    counting = imported_by("query", "X[]", DEV, "--count")
    assert not counting & {"rich", "scipy", "sklearn", "logicgraph.rewriting"}


def test_count(run):
    assert run("query", "V -[iobj]-> I", TRAIN, DEV, "--count") == (0, "7\n", "")


def test_matches_are_marked_in_their_sentences(run):
    pattern = "E: R -[root]-> V[lemma=draw], L = V.lemma, optional { V -[obj]-> O }"
    assert run("query", pattern, TRAIN, DEV).out.splitlines() == [
        "train-12  [R <root>] Ada [V drew] a [O map] of the harbour .  E=root  L=draw",
        "dev-13  [R <root>] The map was [V drawn] by a sailor .  E=root  L=draw",
    ]


def test_two_names_of_one_node_share_a_mark(run, save):
    save("a.conllu", words("Hush") + words("Rain", "fell"))
    out = run("query", "A[form=fell], attr(B, form, fell)", "a.conllu").out
    assert out == "a.conllu:3  Rain [A,B fell]\n"


def test_matches_are_shown_alike_in_batches(run, monkeypatch):
    at_once = run("query", "H -> D", DEV)
    monkeypatch.setattr(sentences, "WORDS_AT_ONCE", 100)
    assert run("query", "H -> D", DEV) == at_once


def test_words_stay_text(run, save):
    save("a.conllu", words("[red]", ":cat:", "\x1b[2J", "{}"))
    out = run("query", 'X[form="[red]"]', "a.conllu").out
    assert out == "a.conllu:1  [X [red]] :cat: \ufffd[2J {}\n"


@pytest.mark.parametrize(
    "arguments",
    [
        ["query", "E: V -[obj]-> O", DEV],
        ["query", "V -[obj]-> O", DEV, "--group-by", "V"],
        ["rewrite", AGENT, DEV, "--diff"],
    ],
)
def test_colour_only_adds_to_the_text(arguments, run, monkeypatch):
    plain = run(*arguments).out
    monkeypatch.setenv("FORCE_COLOR", "1")
    coloured = run(*arguments).out
    assert COLOUR.sub("", coloured) == plain != coloured
    monkeypatch.setenv("NO_COLOR", "1")
    assert run(*arguments).out == plain


def test_no_matches(run, save):
    save("empty.conllu", "")
    for corpus in DEV, "empty.conllu":
        query = ["query", "X[upos=DET] -> _", corpus]
        assert run(*query) == (0, "", "no matches\n")
        assert run(*query, "--format", "json").out == "[]\n"
        assert run(*query, "--format", "tsv").out == "sent_id\tX\tX.id\ttext\tfile\tline\n"
        assert run(*query, "--group-by", "X").out == "count  X\n"


@pytest.mark.parametrize("options", [[], ["--group-by", "V.lemma,O"]])
def test_tsv_and_json_hold_the_same_rows(options, run):
    query = ["query", "V -[obj]-> O", TRAIN, *options, "--format"]
    objects = json.loads(run(*query, "json").out)
    rows = list(csv.DictReader(io.StringIO(run(*query, "tsv").out), delimiter="\t"))
    assert len(rows) > 20
    assert rows == [{name: str(value) for name, value in row.items()} for row in objects]


@pytest.mark.parametrize("options", [[], ["--group-by", "X"]])
def test_tsv_cells_are_no_formulas(options, run, save):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", '="-"', " =A1"]
    ordinary = ["-", "--", "+", "=", "@", "-5", "+1.5", "-LRB-", "=)", '"', '"=1+1"', "a=b"]
    save("a.conllu", words(*formulas, *ordinary))
    out = run("query", "X[]", "a.conllu", *options, "--format", "tsv").out
    cells = {row["X"] for row in csv.DictReader(io.StringIO(out), delimiter="\t")}
    assert cells == {*ordinary, *("'" + formula for formula in formulas)}


def test_group_by_splits_only_at_outer_commas(run):
    keys = ["distance(V, I)", '"{V.lemma},("', "I.upos"]
    query = ["query", "V[lemma=give] -[iobj]-> I", DEV, "--format", "json"]
    out = run(*query, "--group-by", f"{keys[0]}, {keys[1]}", "--group-by", keys[2]).out
    assert json.loads(out) == [{keys[0]: 2, keys[1]: "give,(", keys[2]: "NOUN", "count": 1}]


def test_limit_stops_before_a_later_fault(run, save):
    save("a.conllu", Path(TRAIN).read_text() + BROKEN)
    assert run("query", "X[]", "a.conllu", "--count").status == 1
    assert run("query", "X[]", "a.conllu", "--count", "--limit", 3) == (0, "3\n", "")
    assert len(run("query", "X[]", "a.conllu", "--limit", 3).out.splitlines()) == 3


def test_query_writes_a_file_without_colour(run, monkeypatch):
    shown = run("query", "X[]", DEV).out
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert run("query", "X[]", DEV, "-o", "found.txt") == (0, "", "")
    assert Path("found.txt").read_text() == shown


def test_a_misspelling_in_rules_is_told_once_for_all_files(run, save):
    save("r.lg", "rule r: X[upos=VREB|ADV] => X.A = b.")
    assert run("rewrite", "r.lg", TRAIN, DEV, "-o", "out/").err.splitlines() == [
        "warning: upos=VREB occurs nowhere in the corpus; did you mean VERB?",
        "r: 2 applied",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["query", "V[upos=", DEV], "<pattern>:1:8"),
        (["query", "X[]", "dve.conllu"], "did you mean dev.conllu?"),
        (["query", "X[]", DEV, "--rules", "absent.lg"], "absent.lg: cannot be read"),
        (["query", "X[]", DEV, "--group-by", "lemma"], "did you mean X.lemma?"),
        (["query", "X[]", DEV, "-o", DEV], "would replace the corpus"),
        (["query", "X[]", "bad.conllu", "-o", "out.txt"], "expected 10 columns"),
        (["convert", DEV, "--to", "conlu"], "did you mean conllu?"),
        (["convert", DEV, "--to", "conllu", "-o", "absent/a.conllu"], "cannot be written"),
        (["convert", "bad.conllu", "--to", "conllu"], "expected 10 columns"),
        (["rewrite", AGENT, "bad.conllu"], "expected 10 columns"),
        (["rewrite", AGENT, "bad.conllu", "--diff"], "expected 10 columns"),
        (["rewrite", AGENT, "bad.conllu", "-o", "bad.conllu"], "expected 10 columns"),
        (["rewrite", AGENT, DEV, "bad.conllu", "-o", "."], "expected 10 columns"),
        (["rewrite", AGENT, DEV, "bad.conllu", "-o", "new/folder/"], "expected 10 columns"),
        (["rewrite", AGENT, DEV, f"copy/{DEV}", "-o", "out/"], "would both be written"),
        (["rewrite", AGENT, "-", "-o", "out/"], "has no name"),
        (["rewrite", AGENT, DEV, "-o", f"{TRAIN}/"], "cannot be written"),
        (["rewrite", "behead.lg", DEV, "-o", DEV], "after rule behead"),
    ],
)
def test_a_failed_run_says_why_and_leaves_no_output(arguments, message, run, save):
    save("bad.conllu", Path(TRAIN).read_text() * 2 + BROKEN)
    save(f"copy/{DEV}", words("Hush"))
    save("behead.lg", "rule behead: E: _ -[obj]-> _ => delete E.")
    before = snapshot()
    status, out, err = run(*arguments)
    assert (status, out, snapshot()) == (1, "", before)
    assert message in err


def test_rewrite_to_standard_output_and_in_place(run):
    printed = run("rewrite", AGENT, TRAIN)
    assert (printed.out.count("\tobl:agent"), printed.err) == (4, "agent: 4 applied\n")
    assert run("rewrite", AGENT, TRAIN, "-o", TRAIN).out == ""
    assert Path(TRAIN).read_text() == printed.out


def test_tallies_tell_of_dropped_and_skipped_matches(run, save):
    save("a.conllu", words("a", "b", "c"))
    save("r.lg", "rule one: X[form=a] << Y => X.A = Y.form. rule two: X[] => X.B = X.A.")
    assert run("rewrite", "r.lg", "a.conllu").err.splitlines() == [
        "one: 1 applied, 1 dropped in a conflict",
        "two: 1 applied, 2 skipped for an absent value",
    ]


def test_a_rule_file_without_rules_gets_a_warning(run):
    assert "holds no rule" in run("rewrite", "subjects.lg", DEV).err


def test_files_keep_their_names_and_subfolders_in_a_folder(run, save):
    text = Path(DEV).read_bytes()
    save("in/a/x.conllu", text)
    save("in/b/x.conllu.gz", gzip.compress(text))
    assert run("rewrite", AGENT, "in", DEV, "-o", "out/") == (0, "", "agent: 3 applied\n")
    expected = run("rewrite", AGENT, DEV).out.encode()
    assert Path("out", DEV).read_bytes() == Path("out/a/x.conllu").read_bytes() == expected
    assert gzip.decompress(Path("out/b/x.conllu.gz").read_bytes()) == expected
    run("convert", "in", "--to", "conllx", "-o", "x/")
    assert sorted(map(str, Path("x").glob("*/*"))) == ["x/a/x.conllx", "x/b/x.conllx.gz"]


@pytest.mark.parametrize(
    "rule",
    [
        "X[upos=PUNCT] => X.A = b",
        "X[] => X.A = b",
        "V[upos=VERB] => add N[form=so] before V, add V -[advmod]-> N",
        "V[upos=VERB] => add N[type=empty] after V",
        "X[upos=DET] => delete X",
        "X[upos=PUNCT] => delete X",
    ],
)
def test_a_diff_turns_the_input_into_the_output(rule, run, save):
    save("r.lg", f"rule r: {rule}.")
    save(DEV, Path(DEV).read_text().replace("# text", "# again\n# again\n# text"))
    diff = run("rewrite", "r.lg", TRAIN, DEV, "--diff", "-o", "out/").out
    _, *parts = re.split(r"(?m)^--- (.*)\n\+\+\+ \1\n", diff)
    assert parts[::2] == [TRAIN, DEV]
    for name, hunks in zip(parts[::2], parts[1::2], strict=True):
        assert patched(Path(name).read_text(), hunks) == Path("out", name).read_text()


def patched(text, hunks):
    """Applies hunks, and insists on every line number and line of context."""
    old, new, done = text.splitlines(), [], 0
    for *numbers, body in re.findall(
        r"(?m)^@@ -(\d+),(\d+) \+(\d+),(\d+) @@.*\n((?:[-+ ].*\n)+)", hunks
    ):
        before, after = ([x[1:] for x in body.splitlines() if x[0] != sign] for sign in "+-")
        start = int(numbers[0]) - 1
        new += old[done:start]
        done = start + len(before)
        assert old[start:done] == before
        assert list(map(int, numbers[1:])) == [len(before), len(new) + 1, len(after)]
        new += after
    return "\n".join([*new, *old[done:], ""])


def test_changes_that_cancel_out_give_no_diff(run, save):
    save("r.lg", "rule do: X[] => X.A = b. rule undo: X[] => unset X.A.")
    assert run("rewrite", "r.lg", DEV, "--diff")[:2] == (0, "")


def test_a_compressed_pipe_is_converted():
    text = Path(DEV).read_bytes()
    command = [*PROGRAM, "convert", "-", "--to", "conllu"]
    assert subprocess.check_output(command, input=gzip.compress(text)) == text


@pytest.mark.parametrize("arguments", [["query", "X[]", DEV], ["rewrite", AGENT, DEV]])
def test_a_closed_pipe_is_quiet(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*PROGRAM, *arguments], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (result.returncode, result.stderr) == (1, b"")


def test_progress_is_shown_on_a_terminal():
    screen, terminal = pty.openpty()
    out = subprocess.check_output([*PROGRAM, "query", "_[]", DEV, "--count"], stderr=terminal)
    shown = os.read(screen, 100_000)
    os.close(terminal)
    os.close(screen)
    assert out == b"15\n"
    assert b"searching" in shown


def test_a_syntax_error_in_asp_is_told_once(run, save):
    assert run("solve", save("a.lp", "p :- q"), DEV).err.count("syntax error") == 1
