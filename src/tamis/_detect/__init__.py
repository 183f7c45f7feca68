"""Detectors: rules, the embedded model and the LLM pass."""
