"""The rule library and the task files."""
