"""Encoding: from the occurrences of rules to what a scorer reads."""
