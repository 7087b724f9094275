"""Runs core Datalog."""
