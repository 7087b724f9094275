"""A logic rule engine for linguistic graphs."""
