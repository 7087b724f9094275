"""Names that change places in a model's rules are refused, and ordinary edits are not."""

import re
import shutil

import pytest

import logicgraph as lg
from tests.support.paths import TESTS

FORMATS = ["format-1", "format-2", "format-3"]


def load_edited(name, folder, change):
    shutil.copytree(TESTS / "models" / name, folder / "m")
    rules = folder / "m/rules.lg"
    text = rules.read_text(encoding="utf-8")
    assert change(text) != text
    rules.write_text(change(text), encoding="utf-8")
    return lg.load_model(folder / "m")


def swapped(text, first, second):
    return re.sub(rf"\b({first}|{second})\b", lambda m: second if m[0] == first else first, text)


def narrowed(text):
    return re.sub(r"\n +=>", ', "a" != "b"\n =>', text)


@pytest.mark.parametrize(
    ("name", "pair"),
    [
        *((name, ("H", "D")) for name in FORMATS),
        ("format-1", ("delete_1", "delete_2")),
        ("format-2", ("delete_2", "delete_3")),
        ("format-3", ("delete_1", "delete_2")),
    ],
)
@pytest.mark.parametrize("edit", [str, narrowed])
def test_a_swap_is_refused(name, pair, edit, tmp_path):
    with pytest.raises(lg.ModelError, match=r"rename them back|name it \w+ again"):
        load_edited(name, tmp_path, lambda text: edit(swapped(text, *pair)))


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize(
    ("old", "new"),
    [
        (r"\n +=>", ', "a" != "b"\n =>'),
        (r"% count.*", ""),
        (r"(?s)rule \w+_1 .*?(?=rule delete_2)", ""),
        (r"(?m)^ +([A-Z]\w*:? [^\n]*?-> \w), (\w -\[[^\n]*?-> \w)", r"\2, \1"),
    ],
    ids=["a test added", "no comments", "a comment left behind", "edges reordered"],
)
def test_an_ordinary_edit_is_not(name, old, new, tmp_path):
    assert load_edited(name, tmp_path, lambda text: re.sub(old, new, text)).inspect()


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("pair", [("P", "Q"), ("Q", "R"), ("P", "R")])
def test_nodes_away_from_an_edited_edge_cannot_swap_unnoticed(name, pair, tmp_path):
    with pytest.raises(lg.ModelError, match="has weights for the variables P, Q, R, and now has"):
        load_edited(name, tmp_path, lambda text: narrowed(swapped(text, *pair)))


def with_deletions(change):
    """An edit of the two rules that delete an edge, each with its comment."""
    pattern = r"(?s)( +% count[^\n]*\n +rule delete_\d).*?E1\.\n\n"

    def edit(text):
        first, second = re.finditer(pattern, text)
        return text.replace(first[0] + second[0], change(first, second))

    return edit


@pytest.mark.parametrize("name", FORMATS)
@pytest.mark.parametrize("edit", [str, narrowed])
def test_names_cannot_swap_along_with_their_comments_but_rules_can_move(name, edit, tmp_path):
    moved = with_deletions(lambda a, b: b[0] + a[0])
    assert load_edited(name, tmp_path / "moved", lambda text: edit(moved(text))).inspect()
    renamed = with_deletions(lambda a, b: a[0].replace(a[1], b[1]) + b[0].replace(b[1], a[1]))
    with pytest.raises(lg.ModelError, match=r"name it delete_\d again"):
        load_edited(name, tmp_path, lambda text: edit(renamed(text)))
