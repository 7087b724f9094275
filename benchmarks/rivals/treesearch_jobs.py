"""The reference queries in treesearch's language. With files as arguments, it answers Q2."""

import sys
from collections.abc import Iterator

import treesearch

QUERIES = {
    "Q1": 'V [lemma="give"]; O []; I []; V -[obj]-> O; V -[iobj]-> I;',
    "Q2": 'V [upos="VERB"]; S [upos="NOUN"]; V -[nsubj]-> S;',
    "Q3": 'V [upos="VERB"]; S []; V -[nsubj]-> S; V !-[obj]-> _;',
    "Q4": 'V [upos="VERB"]; W []; O []; S [];'
    " V -[xcomp]-> W; W -[obj]-> O; V -[nsubj]-> S; S << V;",
    "Q5": 'N [upos="NOUN"]; M []; C [lemma="of"]; N -/obl|nmod/-> M; M -[case]-> C;',
    "Q6": 'N [lemma="not"];',
    "Q7": 'A [upos="ADJ"]; N [upos="NOUN"]; A < N;',
}


def pattern(name: str) -> treesearch.Pattern:
    return treesearch.compile_query(f"MATCH {{ {QUERIES[name]} }}")


def count(name: str, matches: Iterator[tuple[treesearch.Tree, dict[str, int]]]) -> int:
    if name != "Q6":
        return sum(1 for _ in matches)
    # It has no transitive arrow, so Python climbs from each match.
    verbs = 0
    for tree, match in matches:
        word = tree.word(match["N"])
        while word.head is not None:
            word = tree.word(word.head)
            verbs += word.upos == "VERB"
    return verbs


if __name__ == "__main__":
    print(count("Q2", treesearch.search(sys.argv[1:], pattern("Q2"), ordered=False)))
