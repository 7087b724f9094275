"""What people are shown: `text` for terminals and tables, and `pictures`."""
