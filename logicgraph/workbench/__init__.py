"""The workbench: a web server for one corpus, and its page."""
