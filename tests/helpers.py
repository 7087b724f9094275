"""Short ways to write corpora and to run rules on them."""

import io

from logicgraph.formats import FORMATS
from logicgraph.language.program import compile_program
from logicgraph.language.syntax import Source
from logicgraph.rewriting.rewriter import Rewriter


def conllu(table):
    """CoNLL-U from lines whose columns are separated by spaces. Missing columns are `_`."""
    lines = []
    for line in map(str.strip, table.strip().split("\n")):
        cells = line.split()
        is_token = line and not line.startswith("#")
        lines.append("\t".join(cells + ["_"] * (10 - len(cells))) if is_token else line)
    return "\n".join(lines) + "\n\n"


def read_shards(text, path="test.conllu"):
    data = text.encode() if isinstance(text, str) else text
    return list(FORMATS["conllu"].read(io.BytesIO(data), path))


def read_shard(text, path="test.conllu"):
    (shard,) = read_shards(text, path)
    return shard


def written(*shards):
    return b"".join(map(FORMATS["conllu"].write, shards)).decode()


def program(rules):
    return compile_program(Source("test.lg", rules))


def rewritten(rules, text):
    return written(Rewriter(program(rules)).rewrite(read_shard(text)))
