"""Applies rules to a shard.

`rewriter` runs the steps of a program. `proposals` turns each match into a bundle of edits, and
`conflicts` says which bundles stand. Among scored ones, `choose` takes the best legal set.
"""
