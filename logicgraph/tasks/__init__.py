"""Task files and model folders."""
