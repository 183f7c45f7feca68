"""The tamis command: a module for each subcommand."""
