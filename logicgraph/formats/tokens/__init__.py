"""The tokens of a CoNLL sentence: multiword tokens as nodes, the spaces between them, the text."""
