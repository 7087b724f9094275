"""Short ways to write corpora and to run rules on them."""

import io
import re

import numpy as np

from logicgraph.files import File
from logicgraph.formats import FORMATS
from logicgraph.language.program import compile_program
from logicgraph.language.syntax import Source
from logicgraph.rewriting.rewriter import Rewriter
from tests.support.paths import TESTS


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
    return list(FORMATS["conllu"].read([File(path, io.BytesIO(data))]))


def read_shard(text, path="test.conllu"):
    (shard,) = read_shards(text, path)
    return shard


def written(*shards):
    return b"".join(map(FORMATS["conllu"].codec.write, shards)).decode()


def program(rules):
    return compile_program(Source("test.lg", rules))


def rewritten(rules, text):
    return written(Rewriter(program(rules)).rewrite(read_shard(text)))


def cases(name):
    """The titled cases of a file in `cases/`, as `title: sections`.

    A line `== title` starts a case, and a line `--` its next section.
    """
    text = (TESTS / "cases" / name).read_text(encoding="utf-8")
    found = {}
    for case in re.split(r"^== ", text, flags=re.MULTILINE)[1:]:
        title, _, rest = case.partition("\n")
        assert title not in found
        found[title] = [part.strip() for part in re.split(r"^--$", rest, flags=re.MULTILINE)]
    return found


def facts(shard):
    """Per graph, the attributes of its nodes in order and its set of edges between their places."""
    columns = {n: shard.strings(n, np.arange(shard.size)).to_list() for n in shard.attributes}

    def attributes(number):
        return {n: column[number] for n, column in columns.items() if column[number] is not None}

    graphs, places = [([], set()) for _ in range(shard.graph_count)], {}
    for node in shard.nodes:
        nodes, _ = graphs[shard.graph[node]]
        places[node] = len(nodes)
        nodes.append(attributes(node))
    for edge in shard.adjacency().edges:
        ends, values = (places[shard.source[edge]], places[shard.target[edge]]), attributes(edge)
        graphs[shard.graph[edge]][1].add((*ends, values["type"], values.get("label")))
    return graphs


FORMS = ["a", "b", "A", "#", '"', "_", "{x}", "é\\", "2", "10"]
LABELS = ["obj", "obj:x", "conj"]


def random_sentence(rng, name="s", most_words=5):
    """A tree with empty nodes, odd strings, and enhanced edges that may form cycles."""
    count = rng.randint(1, most_words)
    attached, heads = rng.sample(range(1, count + 1), count), {}
    for place, word in enumerate(attached):
        heads[word] = rng.choice(attached[:place] or [0])
    ids = []
    for word in range(count + 1):
        ids += [str(word), *(f"{word}.{n + 1}" for n in range(rng.choice([0] * 8 + [1, 2])))]
    lines = [f"# sent_id = {name}"]
    for id in ids[1:]:
        tree = ["_", "_"] if "." in id else [str(heads[int(id)]), rng.choice(LABELS)]
        sources = rng.sample(ids, rng.randint(0, 2))
        deps = "|".join(f"{source}:{rng.choice(LABELS)}" for source in sources) or "_"
        feats = rng.choice(["_", "N=1", "N=2", "Z=z|N=10"])
        misc = rng.choice(["_", "Seen", "B=1|A=2|B=3"])
        cells = [id, rng.choice(FORMS), rng.choice(FORMS), rng.choice("VN"), "_", feats]
        lines.append("\t".join([*cells, *tree, deps, misc]))
    return "\n".join(lines) + "\n\n"


def random_corpus(rng, sentences=4):
    return "".join(random_sentence(rng, f"s{number}") for number in range(sentences))


def sentence_of(table):
    """From lines of ID, FORM, HEAD, DEPREL, DEPS and, optionally, FEATS."""
    rows = [[*line.split(), "_"] for line in table.splitlines()]
    return conllu("\n".join(f"{r[0]} {r[1]} {r[1]} X _ {r[5]} {r[2]} {r[3]} {r[4]}" for r in rows))
