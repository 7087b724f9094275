"""Alignments, merges and scores."""
