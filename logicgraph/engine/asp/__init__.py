"""Answer set programming: everything that runs on clingo."""
