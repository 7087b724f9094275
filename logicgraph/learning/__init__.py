"""Learns rules from pairs of graphs."""
