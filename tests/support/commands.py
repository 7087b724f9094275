"""What the tests of commands share."""

import re
import sys
from pathlib import Path

TRAIN, DEV, AGENT = "train.conllu", "dev.conllu", "agent.lg"
PROGRAM = [sys.executable, "-m", "logicgraph"]
COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}
