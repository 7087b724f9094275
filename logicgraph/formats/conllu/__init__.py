"""CoNLL-U and CoNLL-X."""
