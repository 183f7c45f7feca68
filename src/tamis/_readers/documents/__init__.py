"""Readers for office files, PDF, and the structured text formats that documents come in."""
