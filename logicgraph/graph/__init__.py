"""The fact store, and edits to it."""
