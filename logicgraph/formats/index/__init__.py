"""An index: a copy of a corpus that is queried without being parsed."""
