"""Coreference, as CorefUD and CoNLL-2012 write it: a bracket at either end of each mention.

The brackets are the attribute `misc.Entity` of words. `unfolded` makes a node of each mention, for
the programs that ask for them. `followed` writes the brackets anew after a rewrite.
"""

from logicgraph.formats.coreference.following import faults, followed, losses
from logicgraph.formats.coreference.nodes import unfolded

__all__ = ["faults", "followed", "losses", "unfolded"]
