"""The one way to write: whole or not at all, and never over what the run has read."""
