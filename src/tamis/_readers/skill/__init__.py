"""Folders, archives and git repositories, read once into memory: what is judged is what gets installed."""
