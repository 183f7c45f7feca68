"""Results written out for people and programs."""
