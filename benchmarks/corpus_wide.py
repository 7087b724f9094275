"""The time and memory of `all` on ten million words, and of shortest paths on 100,000 edges."""

import json
import random
import tempfile
import time
from pathlib import Path

import networkx as nx
from harness import LOGICGRAPH, options, process

import logicgraph as lg

COPIES = 50
PATTERNS = {
    "no all": "V[upos=VERB]",
    "never passive": 'V[upos=VERB], not all { _[Voice=Pass, lemma="{V.lemma}"] }',
    "a million keys": 'X[], K = "{X.meta.file} {X.form}", '
    'count all { W[], K = "{W.meta.file} {W.form}" } = 1',
}
SHORTEST = """
    dist(A, 0) :- A[form="0", type=city].
    dist(B, min(D + E.km)) :- dist(A, D), edge(E, A, B).
"""
EDGES, NODES = 100_000, 25_000


def corpus_wide(train: Path, folder: Path) -> None:
    for copy in range(COPIES):
        (folder / f"{copy}.conllu").symlink_to(train.absolute())
    for name, pattern in PATTERNS.items():
        run = process(1, *LOGICGRAPH, "query", pattern, folder, "--count")
        print(f"{name}: {run.output.strip()} matches, {run.seconds:.1f} s, {run.megabytes:.0f} MB")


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
