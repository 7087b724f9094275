"""From text to checked core Datalog."""
