"""The policy of the scan job, as pure functions."""
