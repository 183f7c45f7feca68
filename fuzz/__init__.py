"""Fuzzing of the readers, views, decoders and the store parser."""
