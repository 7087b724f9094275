"""Scorers: the classifiers behind trained constraints."""
