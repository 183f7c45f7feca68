"""The rule catalogue, and the search for its patterns."""
