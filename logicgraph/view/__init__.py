"""Matches and changes, shown to people."""
