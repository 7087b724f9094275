"""The example corpora that a model is learned from, and ways to edit and apply its folder."""

import re
from pathlib import Path

import logicgraph as lg
from tests.support.learning import applied
from tests.support.paths import EXAMPLES

TRAIN, DEV = EXAMPLES / "train.conllu", EXAMPLES / "dev.conllu"
GOLD = DEV.read_text(encoding="utf-8")
RULE = re.compile(r"rule (\w+) trained[^=]*?:\n.*\n *=> .*\n")


def edit(name, change):
    """Change the text of a file in the folder `m`."""
    file = Path("m", name)
    file.write_text(change(file.read_text(encoding="utf-8")), encoding="utf-8")


def output(folder="m", text=GOLD):
    return applied(lg.load_model(folder), text)
