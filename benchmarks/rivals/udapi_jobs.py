"""`count FILE` answers Q2, and `rewrite FILE OUT` applies R1.

Like Udapi's own command, it turns garbage collection off and exits without cleaning up. Plain loops
are faster than that command's `util.Eval`.
"""

import gc
import os
import sys

from udapi import Document


def count(path: str) -> None:
    nodes = Document(path).nodes
    found = sum(n.deprel == "nsubj" and n.upos == "NOUN" and n.parent.upos == "VERB" for n in nodes)
    print(found, flush=True)


def rewrite(path: str, output: str) -> None:
    document = Document(path)
    for node in document.nodes:
        if (
            node.deprel == "obl"
            and any(child.deprel == "case" and child.lemma == "by" for child in node.children)
            and any(sister.deprel == "aux:pass" for sister in node.parent.children)
        ):
            node.deprel = "obl:agent"
    document.store_conllu(output)


if __name__ == "__main__":
    gc.disable()
    {"count": count, "rewrite": rewrite}[sys.argv[1]](*sys.argv[2:])
    os._exit(0)
