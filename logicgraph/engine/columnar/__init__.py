"""The default engine: a whole shard at a time."""
