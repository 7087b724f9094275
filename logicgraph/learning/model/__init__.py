"""A learned model: what it holds, how it is stored, and how it is applied."""
