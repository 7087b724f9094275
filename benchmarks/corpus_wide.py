"""The time and memory of `all` and `--sample` on ten million words, and of shortest paths."""

import json
import random
import tempfile
import time
from pathlib import Path

import networkx as nx
from harness import LOGICGRAPH, duration, options, print_table
from large import watched

import logicgraph as lg

COPIES = 50
MAX_MEGABYTES = 500
SEARCHES = {
    "a plain count": ["V[upos=VERB]", "--count"],
    "verbs that are never passive": [
        'V[upos=VERB], not all { _[Voice=Pass, lemma="{V.lemma}"] }',
        "--count",
    ],
    "words whose lemma has two numbers": [
        "X[], count all { Y[], Y.lemma = X.lemma, Y.Number != X.Number } > 0",
        "--count",
    ],
    "hapaxes of each file, a million keys": [
        "X[], count all { Y[], Y.form = X.form, Y.meta.file = X.meta.file } = 1",
        "--count",
    ],
    "a sample of 100 words": ["X[]", "--sample", "100", "--format", "csv"],
    "a sample of 100 frequent words": [
        "X[], count all { Y[], Y.lemma = X.lemma } > 1000",
        *["--sample", "100", "--format", "csv"],
    ],
}
SHORTEST = """
    dist(A, 0) :- A[form="0", type=city].
    dist(B, min(D + E.km)) :- dist(A, D), edge(E, A, B).
"""
EDGES, NODES = 100_000, 25_000


def corpus_wide(train: Path, folder: Path) -> None:
    for copy in range(COPIES):
        (folder / f"{copy}.conllu").symlink_to(train.absolute())
    rows = []
    for name, (pattern, *arguments) in SEARCHES.items():
        run = watched(*LOGICGRAPH, "query", pattern, folder, *arguments)
        lines = run.output.splitlines()
        matches = int(lines[0]) if "--count" in arguments else len(lines) - 1
        verdict = "yes" if run.megabytes < MAX_MEGABYTES else "NO"
        rows.append([name, f"{matches:,}", duration(run.seconds), f"{run.megabytes:.0f}", verdict])
    header = ["search", "matches", "time", "MB, all processes", f"under {MAX_MEGABYTES} MB"]
    print_table(f"{COPIES} copies of EWT train:", header, rows)


def shortest_paths() -> None:
    rng, graph = random.Random(0), nx.gnm_random_graph(NODES, EDGES, seed=0, directed=True)
    nx.set_edge_attributes(graph, {edge: rng.randint(1, 1000) for edge in graph.edges}, "km")
    record = {
        "nodes": [{"id": node, "type": "city", "form": str(node)} for node in graph],
        "edges": [
            {"source": a, "target": b, "type": "road", "km": km}
            for a, b, km in graph.edges(data="km")
        ],
    }
    corpus, start = lg.parse(json.dumps(record), "jsonl"), time.process_time()
    matches = corpus.query("dist(B, D)", lg.parse_rules(SHORTEST))
    seconds = time.process_time() - start
    found = {int(match["B"].form): int(match["D"]) for match in matches}
    assert found == nx.single_source_dijkstra_path_length(graph, 0, weight="km")
    print(f"shortest paths to {len(found):,} nodes: {seconds:.1f} CPU seconds")


if __name__ == "__main__":
    data = options(__doc__, repeated=False).parse_args().data
    shortest_paths()
    with tempfile.TemporaryDirectory() as temporary:
        corpus_wide(data / "ud-ewt/train.conllu", Path(temporary))
