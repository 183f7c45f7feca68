"""Trains the embedded model. See README.md in this folder."""
