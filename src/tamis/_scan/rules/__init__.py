"""The declarations of the scan rules, by subject."""
