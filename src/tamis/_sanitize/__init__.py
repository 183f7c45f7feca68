"""The policy of the sanitize job, as pure functions."""
