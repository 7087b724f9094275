"""T1 and T2 for pytregex. As a script, it counts T1 in the files that it is given."""

import gc
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

from pytregex.tree import Tree
from pytregex.tregex import TregexPattern

# Its labels keep their indices, and a word counts as a label: only a phrase has a first child.
NP, PP, VP = (f"/^{label}([-=][0-9]+)*$/" for label in ("NP", "PP", "VP"))
PATTERNS = {"T1": f"{NP} < {PP}", "T2": f"{VP} << ({NP} !< DT <, __)"}


def read(paths: Iterable[str | Path]) -> list[Tree]:
    return [tree for path in paths for tree in Tree.fromstring(Path(path).read_text("utf-8"))]


def count(name: str, trees: Sequence[Tree]) -> int:
    return len(TregexPattern(PATTERNS[name]).findall(trees))


if __name__ == "__main__":
    gc.disable()
    print(count("T1", read(sys.argv[1:])), flush=True)
    os._exit(0)
