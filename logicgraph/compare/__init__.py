"""Compares two analyses of the same sentences, called *left* and *right* throughout.

`pairing` walks two corpora side by side, `alignment` finds the `Merge` of two shards, and
`differences` and `metrics` read it. A variable `right_of` is an alignment in the making: it holds
for each left object its right partner, or 0.
"""
