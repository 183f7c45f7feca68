"""Adapters for agent hosts and frameworks."""
