"""The two jobs, assembled: read, detect, decide, record."""
