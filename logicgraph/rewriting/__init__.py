"""Applies rules."""
